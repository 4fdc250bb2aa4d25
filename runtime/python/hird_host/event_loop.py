"""The event loop that all coroutines share, so that a client made in one call suits the next."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Awaitable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_loop = asyncio.new_event_loop()
# The default executor has a handful of threads, and calls that use `to_thread` would queue.
_loop.set_default_executor(ThreadPoolExecutor(max_workers=sys.maxsize))
_tasks: set[asyncio.Task[None]] = set()


def wait_for(awaitable: Awaitable[T]) -> T:
    """Block the calling thread until the loop has the result."""
    outcome: Future[T] = Future()

    async def settle() -> None:
        try:
            outcome.set_result(await awaitable)
        except BaseException as failure:
            outcome.set_exception(failure)

    def start() -> None:
        task = _loop.create_task(settle())
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)

    _loop.call_soon_threadsafe(start)
    return outcome.result()


def _run() -> None:
    while True:
        with suppress(SystemExit, KeyboardInterrupt):  # a task's own, which its awaiter hears of
            _loop.run_forever()


threading.Thread(target=_run, name="hird-event-loop", daemon=True).start()
