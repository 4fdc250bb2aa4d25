"""What the tests of several areas share. `tests/conftest.py` offers most of it as fixtures."""

from pathlib import Path

from tests.support.command import Hird
from tests.support.waiting import wait_until

REPO = Path(__file__).resolve().parents[2]

__all__ = ["REPO", "Hird", "wait_until"]
