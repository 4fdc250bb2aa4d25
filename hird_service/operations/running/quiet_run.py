"""Running a built program to its end, unseen: only its status and its last words are kept."""

from __future__ import annotations

import os
import subprocess
import threading
from contextlib import suppress
from signal import SIGKILL
from typing import Final

from hird_service.operations.running.background import exit_status, start_in_background

_KEPT_BYTES: Final = 1 << 16


class QuietRun:
    """`run` blocks. Any thread may `cancel`, before it or during it."""

    def __init__(self, erl: str, out_dir: str) -> None:
        self._erl, self._out_dir = erl, out_dir
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.cancelled = False

    def run(self, arguments: list[str]) -> tuple[int, str]:
        """Return the exit status and the end of standard error. Raises `OSError`."""
        with self._lock:
            if self.cancelled:
                return 128 + SIGKILL, ""
            process, relay = start_in_background(
                self._erl, self._out_dir, arguments, stdout=subprocess.DEVNULL
            )
            self._process = process
        try:
            assert process.stderr is not None
            said = b""
            with process.stderr:
                while chunk := os.read(process.stderr.fileno(), _KEPT_BYTES):
                    said = (said + chunk)[-_KEPT_BYTES:]
            return exit_status(process), said.decode("utf-8", "replace")
        finally:
            os.close(relay)

    def cancel(self) -> None:
        """Kill the program. Records that it has not yet written are lost."""
        with self._lock:
            self.cancelled = True
            if self._process is not None and self._process.returncode is None:
                with suppress(OSError):
                    os.killpg(self._process.pid, SIGKILL)
