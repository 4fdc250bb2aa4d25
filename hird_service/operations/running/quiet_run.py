"""Running a built program to its end, unseen: only its status and its last words are kept."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from signal import SIGKILL
from typing import Final

from hird_service.operations.running.background import exit_status, start_in_background
from hird_service.operations.running.launcher import DEBUG_FLAG

_KEPT_BYTES: Final = 1 << 16


class QuietRun:
    """`run` blocks. Any thread may `cancel`, before it or during it."""

    def __init__(
        self, erl: str, out_dir: str, debug: Callable[[bytes], None] | None = None
    ) -> None:
        """With `debug`, the program's calls of `debug` are on, and it gets each line at once."""
        self._erl, self._out_dir, self._debug = erl, out_dir, debug
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.cancelled = False

    def run(
        self, arguments: list[str], takes: Callable[[bytes], bool] = lambda _: False
    ) -> tuple[int, str]:
        """Return the exit status and the end of standard error. Raises `OSError`.

        `takes` sees each line as it comes, and says whether it has dealt with it.
        """
        arguments = [DEBUG_FLAG, *arguments] if self._debug else arguments
        with self._lock:
            if self.cancelled:
                return 128 + SIGKILL, ""
            process, relay = start_in_background(
                self._erl, self._out_dir, arguments, stdout=subprocess.DEVNULL
            )
            self._process = process
        try:
            assert process.stderr is not None
            said = bytearray()
            with process.stderr:
                for line in process.stderr:
                    if self._debug and line.startswith(b"debug: "):
                        self._debug(line)
                    elif not takes(line):
                        said += line
                        del said[:-_KEPT_BYTES]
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
