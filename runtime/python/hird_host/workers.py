"""Threads for the calls of a `def`, as many as run at once.

The main thread, which imported the tools, is always the first choice. So while calls do not
overlap, whatever is tied to one thread (a SQLite connection, a signal handler) works.

Waking a thread costs more than a quick call does. So jobs queue, a thread that finishes one takes
the next, and spare threads are woken one at a time for as long as the queue has a job.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Optional

Job = Callable[[], Optional[bytearray]]
"""Returns the reply to deliver, if there is one."""


class Workers:
    def __init__(self, deliver: Callable[[bytearray], None]) -> None:
        self._deliver = deliver
        self._main: SimpleQueue[Job | None] = SimpleQueue()
        self._wake_ups: SimpleQueue[None] = SimpleQueue()
        self._lock = threading.Lock()
        self._queued: deque[Job] = deque()
        self._main_busy = False
        self._spares = self._busy_spares = 0
        self._waking = False

    def submit(self, job: Job) -> None:
        """Raises `RuntimeError` if the system has no thread left."""
        with self._lock:
            if not self._main_busy:
                self._main_busy = True
                self._main.put(job)
                return
            if self._busy_spares + len(self._queued) >= self._spares:
                threading.Thread(target=self._serve_as_spare, daemon=True).start()
                self._spares += 1
            self._queued.append(job)
            self._wake_a_spare()

    def lend_main_thread(self) -> None:
        """Work until `release_main_thread` succeeds."""
        while job := self._main.get():
            self._work(job, on_main=True)

    def release_main_thread(self) -> bool:
        """Succeeds only if no job is running."""
        with self._lock:
            if self._main_busy or self._busy_spares:
                return False
        self._main.put(None)
        return True

    def _serve_as_spare(self) -> None:
        while True:
            self._wake_ups.get()
            with self._lock:
                self._waking = False
                self._busy_spares += 1
                job = self._next(on_main=False)
            self._work(job, on_main=False)

    def _work(self, job: Job | None, *, on_main: bool) -> None:
        while job:
            reply = job()
            with self._lock:  # before the reply, which may bring the next call at once
                job = self._next(on_main=on_main)
            if reply:
                self._deliver(reply)

    def _next(self, *, on_main: bool) -> Job | None:
        """Take a queued job, or else count this thread as idle. The caller holds the lock."""
        if self._queued:
            job = self._queued.popleft()
            self._wake_a_spare()
            return job
        if on_main:
            self._main_busy = False
        else:
            self._busy_spares -= 1
        return None

    def _wake_a_spare(self) -> None:
        if self._queued and not self._waking:
            self._waking = True
            self._wake_ups.put(None)
