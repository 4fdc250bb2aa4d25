"""Running a client's function as the client's own process would."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from hird_service.base.caller import Caller, anchored
from hird_service.base.errors import Decline
from hird_service.base.follow_up import function_named
from hird_service.daemon.reply import Reply
from hird_service.operations.request import Request
from hird_service.workspace.warm import WarmState


class CallRunner:
    def __init__(self, warm: WarmState, log: Callable[[str], None]) -> None:
        self._warm = warm
        self._log = log
        self._lock = threading.Lock()
        self._running = 0
        self._umask: int | None = None

    def run(self, details: dict[str, Any], reply: Reply) -> object:
        caller: Caller = details["caller"]
        _require_same_directory(caller["cwd"], details["cwd_identity"])
        caller["env"] = anchored(caller["env"], caller["cwd"])
        request = Request(
            **caller,
            out=reply.out,
            err=reply.err,
            progress=reply.progress,
            abandoned=reply.abandoned,
            warm=self._warm,
            log=self._log,
            in_daemon=True,
        )
        with self._under_umask(details["umask"]):
            return function_named(details["function"])(*details["arguments"], request)

    @contextmanager
    def _under_umask(self, umask: int) -> Iterator[None]:
        """A process has one umask, so only requests that agree on it can run side by side."""
        with self._lock:
            if umask != self._umask:
                if self._running:
                    raise Decline("a request with another umask is running")
                os.umask(umask)
                self._umask = umask
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1


def _require_same_directory(cwd: str, identity: tuple[int, int]) -> None:
    """A client in a container or a sandbox may share our socket but not our view of the disk."""
    try:
        seen = os.stat(cwd)
    except OSError as failure:
        raise Decline(f"cannot reach {cwd}: {failure.strerror}") from None
    if (seen.st_dev, seen.st_ino) != identity:
        raise Decline(f"{cwd} is another directory for the daemon")
