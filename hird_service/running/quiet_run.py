"""Running a built program to its end, unseen: only its status and its last words are kept."""

from __future__ import annotations

import os
import subprocess
import threading
from contextlib import suppress
from signal import SIGKILL
from typing import Final

from hird_service.running.launcher import emulator_command, emulator_environment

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
        control, relay = os.pipe()  # should this process die, the emulator sees it close
        try:
            with self._lock:
                if self.cancelled:
                    return 128 + SIGKILL, ""
                self._process = process = subprocess.Popen(
                    emulator_command(self._erl, self._out_dir, control, arguments),
                    env=emulator_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    pass_fds=[control],
                    start_new_session=True,
                )
            assert process.stderr is not None
            said = b""
            with process.stderr:
                while chunk := os.read(process.stderr.fileno(), _KEPT_BYTES):
                    said = (said + chunk)[-_KEPT_BYTES:]
            status = process.wait()
        finally:
            os.close(control)
            os.close(relay)
        return status if status >= 0 else 128 - status, said.decode("utf-8", "replace")

    def cancel(self) -> None:
        """Kill the program. Records that it has not yet written are lost."""
        with self._lock:
            self.cancelled = True
            if self._process is not None and self._process.returncode is None:
                with suppress(OSError):
                    os.killpg(self._process.pid, SIGKILL)
