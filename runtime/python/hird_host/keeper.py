"""Making sure that neither a host nor what it started outlives the run.

A tool can hold the interpreter's lock for ever, so no thread of the host could promise that. The
process that the emulator started stays behind as the host's parent, and only watches.
"""

from __future__ import annotations

import os
import select
import signal
from contextlib import suppress

REQUESTS, REPLIES = 3, 4
"""The descriptors of an Erlang port that leaves the standard streams alone."""

_GRACE_MS = 1000


def fork_host() -> None:
    """Return in a child that leads a process group. The parent exits with that child's status."""
    host = os.fork()
    with suppress(OSError):  # both do it, so that neither depends on who runs first
        os.setpgid(host, host)
    if host == 0:
        return
    status = _watch(host)
    with suppress(OSError):
        os.killpg(host, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(host, 0)[1] if status is None else status)
    os._exit(code if code >= 0 else 128 - code)


def _watch(host: int) -> int | None:
    """The host's wait status, or None once it has to be killed."""
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    events = select.poll()
    events.register(signals, select.POLLIN)
    events.register(REQUESTS, select.POLLHUP)
    patience = None
    while True:
        ended, status = os.waitpid(host, os.WNOHANG)
        if ended:
            return status
        ready = dict(events.poll(patience))
        if not ready or (signals in ready and signal.SIGTERM in os.read(signals, 64)):
            return None
        if REQUESTS in ready:  # the emulator is gone
            events.unregister(REQUESTS)
            patience = _GRACE_MS
