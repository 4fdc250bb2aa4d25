"""What the tests of several areas share. `tests/conftest.py` offers most of it as fixtures."""

import os
from pathlib import Path

from tests.support.command import Hird
from tests.support.waiting import wait_until

REPO = Path(__file__).resolve().parents[2]

# Set by hand, for the repetitions that take minutes.
THOROUGH = bool(os.environ.get("HIRD_TEST_THOROUGH"))

__all__ = ["REPO", "THOROUGH", "Hird", "wait_until"]
