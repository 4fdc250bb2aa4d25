"""Waiting for a condition rather than for a number of seconds."""

import time

PATIENCE_SECONDS = 60


def wait_until(condition, what="the condition", timeout=PATIENCE_SECONDS):
    """Poll `condition()` and return its first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what} after {timeout} s")
        time.sleep(0.01)
    return value
