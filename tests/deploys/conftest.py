import pytest

from tests.deploys.shop import Shop


@pytest.fixture
def shop(hird):
    return Shop(hird)
