"""Everything that a command may know about the process that asked for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from hird_service.base.errors import Decline
from hird_service.workspace.warm import WarmState


def _ignore(_text: str) -> None:
    pass


def _never() -> bool:
    return False


class Request(NamedTuple):
    cwd: str
    env: Mapping[str, str]
    """In the daemon, only the variables that `hird_service.base.caller` lets through."""
    out: Callable[[str], None]
    """Writes to the user's standard output: at once, or from the daemon when the command ends."""
    err: Callable[[str], None]
    """Writes to the user's standard error, likewise."""
    terminal: bool
    """Whether `err` reaches a terminal."""
    colour: bool
    """Whether text for `err` may be coloured."""
    width: int
    warm: WarmState
    out_terminal: bool = False
    """Whether `out` reaches a terminal."""
    progress: Callable[[str], None] = _ignore
    """Shows one line of plain text on a terminal, until the next output. "" clears it."""
    abandoned: Callable[[], bool] = _never
    """Whether the user has stopped waiting. It is cheap to ask."""
    no_cache: bool = False
    log: Callable[[str], None] = _ignore
    """Writes to the daemon's log, if this is the daemon."""
    in_daemon: bool = False

    def path(self, as_typed: str) -> Path:
        """The absolute form of a path from the command line."""
        return Path(self.cwd, as_typed)

    def require_own_process(self, reason: str) -> None:
        """Call it before reading what may be a pipe: that can be read once, and by its owner."""
        if self.in_daemon:
            raise Decline(reason)
