"""A thread for every call in flight.

The main thread, which imported the tools, is always the first choice. So while calls do not
overlap, whatever is tied to one thread (a SQLite connection, a signal handler) works.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Optional

Job = Callable[[], bytearray]
_Inbox = SimpleQueue[Optional[Job]]


class Workers:
    def __init__(self, deliver: Callable[[bytearray], None]) -> None:
        self._deliver = deliver
        self._main: _Inbox = SimpleQueue()
        self._idle = [self._main]
        self._count = 1
        self._lock = threading.Lock()

    def submit(self, job: Job) -> None:
        """Raises `RuntimeError` if the system has no thread left."""
        with self._lock:
            if self._idle:
                inbox = self._idle.pop()
            else:
                inbox = SimpleQueue()
                threading.Thread(target=self._work, args=[inbox], daemon=True).start()
                self._count += 1
        inbox.put(job)

    def lend_main_thread(self) -> None:
        """Work until `release_main_thread` succeeds."""
        self._work(self._main)

    def release_main_thread(self) -> bool:
        """Succeeds only if no job is running."""
        with self._lock:
            if len(self._idle) < self._count:
                return False
        self._main.put(None)
        return True

    def _work(self, inbox: _Inbox) -> None:
        while job := inbox.get():
            reply = job()
            with self._lock:  # before the reply, which may bring the next call at once
                self._idle.insert(len(self._idle) if inbox is self._main else 0, inbox)
            self._deliver(reply)
