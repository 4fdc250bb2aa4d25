import pytest

from tests.replay.stage import Stage


@pytest.fixture
def stage(hird):
    """`stage(name)` copies a program of `programs/` into the test's folder."""
    return lambda name: Stage(hird, name)
