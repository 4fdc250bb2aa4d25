"""Room to recurse for the compiler when a test calls it in-process, as the command gives it."""

import sys
import threading
from contextlib import contextmanager

RECURSION_LIMIT = 200_000
STACK_BYTES = 512 * 1024 * 1024


@contextmanager
def deep_recursion():
    """Raise the recursion limit. Needed again inside Hypothesis tests, which lower it."""
    outer = sys.getrecursionlimit()
    sys.setrecursionlimit(RECURSION_LIMIT)
    try:
        yield
    finally:
        sys.setrecursionlimit(outer)


def call_on_deep_stack(function, /, *args, **kwargs):
    """Call `function` on a thread of its own, since a process's stack limit is inherited."""
    outcome = {}

    def call():
        try:
            with deep_recursion():
                outcome["value"] = function(*args, **kwargs)
        except BaseException as error:
            outcome["error"] = error

    thread = threading.Thread(target=call, daemon=True)
    outer = threading.stack_size(STACK_BYTES)
    try:
        thread.start()
    finally:
        threading.stack_size(outer)
    thread.join()
    if "error" in outcome:
        raise outcome["error"]
    return outcome["value"]
