"""Work that no request waits for."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Hashable

from hird_service.base.deep_stack import run_deep


class Background:
    """Runs jobs one at a time, on a thread that lives while there are any."""

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._jobs: dict[Hashable, Callable[[], None]] = {}
        self._running = False

    def submit(self, key: Hashable, job: Callable[[], None]) -> None:
        """Queue `job`, in place of one with the same key that has not begun."""
        with self._lock:
            self._jobs[key] = job
            if self._running:
                return
            self._running = True
        threading.Thread(target=run_deep, args=[self._work], daemon=True).start()

    def wait(self, seconds: float) -> None:
        """Until no job is left, or the time is up."""
        with self._lock:
            self._lock.wait_for(lambda: not self._running, seconds)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._running = False
                    self._lock.notify_all()
                    return
                job = self._jobs.pop(next(iter(self._jobs)))
            try:
                job()
            except BaseException:
                logging.getLogger("hird").exception("a background job failed")
