"""A session's way to its relay."""

from __future__ import annotations

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from hird_service.link.framing import Framing


class Outlet:
    """Sends whole messages, from any thread. The end of the connection is for its reader to see."""

    PULSE_SECONDS: Final = 1.0

    def __init__(self, connection: socket.socket, framing: Framing) -> None:
        self.broken = False
        """Whether a write has found that nobody listens any more."""
        self._connection = connection
        self._framing = framing
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._connection.sendall(self._framing.frame(data))
            except OSError:
                self.broken = True

    def close(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def pulsing(self) -> Iterator[None]:
        """Send an empty message each second, so that a quiet daemon is not taken for hung."""
        done = threading.Event()

        def pulse() -> None:
            while not done.wait(self.PULSE_SECONDS):
                self.write(b"")

        threading.Thread(target=pulse, name="hird-pulse", daemon=True).start()
        try:
            yield
        finally:
            done.set()
