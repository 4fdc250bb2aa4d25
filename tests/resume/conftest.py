from functools import partial

import pytest

from tests.resume.service import Service


@pytest.fixture
def service(hird):
    """`service(script)` copies a program of `programs/` into the test's folder."""
    return partial(Service, hird)
