"""Everything that a command may know about the process that asked for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from hird_service.warm import WarmState


class Request(NamedTuple):
    cwd: str
    env: Mapping[str, str]
    out: Callable[[str], None]
    """Writes to the user's standard output, at once."""
    err: Callable[[str], None]
    """Writes to the user's standard error, at once."""
    terminal: bool
    """Whether `err` reaches a terminal."""
    colour: bool
    """Whether text for `err` may be coloured."""
    width: int
    warm: WarmState

    def path(self, as_typed: str) -> Path:
        """The absolute form of a path from the command line."""
        return Path(self.cwd, as_typed)
