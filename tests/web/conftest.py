import pytest

from tests.web.running import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site
