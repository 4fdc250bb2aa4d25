"""A step that runs a temporary build on a thread, so that it never holds up a check."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from hird_service.dev.compiler import Compiler
from hird_service.dev.display import Display
from hird_service.dev.session import Step


class BackgroundStep(Step):
    def __init__(self, event: str, compiler: Compiler, display: Display) -> None:
        self._event, self._compiler, self._display = event, compiler, display
        self._staging = Path(tempfile.mkdtemp(prefix="hird-dev-"))
        self._running: tuple[Callable[[], None], threading.Thread] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def outdate(self) -> None:
        self._cancel()
        self._display.withdraw(self._event)

    def close(self) -> None:
        self._closed = True
        self._cancel()
        shutil.rmtree(self._staging, ignore_errors=True)

    def _start(self, work: Callable[[], None], cancel: Callable[[], None]) -> None:
        thread = threading.Thread(target=work, daemon=True)
        with self._lock:
            if not self._closed:
                self._running = cancel, thread
                thread.start()

    def _cancel(self) -> None:
        """Once this returns, no emulator reads the staging folder and no event is on its way."""
        with self._lock:
            if self._running is not None:
                cancel, thread = self._running
                cancel()
                thread.join()
                self._running = None
