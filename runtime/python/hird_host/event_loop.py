"""The event loop that all coroutines share, so that a client made in one call suits the next."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Final, TypeVar

T = TypeVar("T")

LOOP: Final = asyncio.new_event_loop()
# The default executor has a handful of threads, and calls that use `to_thread` would queue.
LOOP.set_default_executor(ThreadPoolExecutor(max_workers=sys.maxsize))


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    """Block the calling thread until the loop has the result."""
    return asyncio.run_coroutine_threadsafe(coroutine, LOOP).result()


def _run() -> None:
    while True:
        with suppress(SystemExit, KeyboardInterrupt):  # a task's own, which its awaiter hears of
            LOOP.run_forever()


threading.Thread(target=_run, name="hird-event-loop", daemon=True).start()
