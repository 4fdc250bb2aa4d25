"""One run of a program in the background, with its output passed on in whole lines."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Final

import psutil

from hird_service.operations.running.background import exit_status, start_in_background

# How long the first Ctrl-C may take, and the second, before the emulator is killed.
_GRACE_SECONDS: Final = (5.0, 2.0)
_CHUNK_BYTES: Final = 1 << 16

Sink = Callable[[bytes], None]


class ProgramRun:
    def __init__(
        self, erl: str, out_dir: str, arguments: list[str], log_lock: int | None = None
    ) -> None:
        """It takes over `log_lock`, the descriptor from `log_guard.claim`."""
        self._held = [] if log_lock is None else [log_lock]
        try:
            self._process, self._relay = start_in_background(
                erl, out_dir, arguments, stdout=subprocess.PIPE, inherited=self._held
            )
        except OSError:
            self._release()
            raise
        self._held.append(self._relay)
        self.pid = self._process.pid
        self.asked_to_stop = False
        self._lock = threading.Lock()
        self._exited = threading.Event()
        self.finished = threading.Event()
        """Set once the program has ended and all its records have been passed on."""

    def follow(self, records: Sink, messages: Sink, ended: Callable[[int], None]) -> None:
        """Pass on the program's output and at last its exit status, from other threads."""
        audit = _spawn(_pass_lines, self._process.stdout, records)
        console = _spawn(_pass_lines, self._process.stderr, messages)

        def wait() -> None:
            status = exit_status(self._process)
            with self._lock:
                self._exited.set()
                self._release()
            audit.join()
            console.join(1)  # a process that an extern started may still hold this pipe
            ended(status)
            self.finished.set()

        _spawn(wait)

    def interrupt(self) -> None:
        """Do what one Ctrl-C does to `hird run`."""
        with self._lock, suppress(OSError):
            if not self._exited.is_set():
                self.asked_to_stop = True
                os.write(self._relay, bytes([signal.SIGINT]))

    def stop(self) -> None:
        """End the program, by force if need be, and the processes that it started."""
        family = []
        if not self._exited.is_set():
            with suppress(psutil.Error):
                family = psutil.Process(self.pid).children(recursive=True)
        for patience in _GRACE_SECONDS:
            self.interrupt()
            if self._exited.wait(patience):
                break
        else:
            self._process.kill()
            self._exited.wait()
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def _release(self) -> None:
        for descriptor in self._held:
            os.close(descriptor)


def _spawn(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _pass_lines(pipe: IO[bytes], sink: Sink) -> None:
    held = bytearray()
    with pipe:
        while chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
            lines, newline, rest = chunk.rpartition(b"\n")
            if newline:
                sink(bytes(held + lines + newline))
                held.clear()
            held += rest
    if held:
        sink(bytes(held + b"\n"))
