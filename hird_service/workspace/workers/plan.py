"""How many processes a program is worth, and how it is divided among them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from hird_service.base.errors import CommandError
from hird_service.workspace.workers.cores import usable_cores

if TYPE_CHECKING:
    from hird_service.workspace.view import View

# A worker must import the checker and cut every file first, so a smaller share gains nothing.
_LEAST_SHARE_IN_CHARACTERS: Final = 250_000
_MOST_PROCESSES: Final = 8
_MOST_BATCHES: Final = 256  # a batch's number is one byte


def process_count(view: View, env: Mapping[str, str]) -> int:
    """How many processes should check `view`, the command's own included."""
    chosen = env.get("HIRD_JOBS")
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        message = f"HIRD_JOBS must be a whole number from 1 up, not `{chosen}`"
        raise CommandError(message, "invalid_params")
    shares = min(len(view), _characters(view) // _LEAST_SHARE_IN_CHARACTERS)
    if shares < 2 or os.name != "posix":
        return 1
    return min(shares, int(chosen) if chosen else min(usable_cores(), _MOST_PROCESSES))


def batches_of(view: View) -> list[list[str]]:
    """Every module once. The largest come first, so that the processes finish together."""
    least = _characters(view) // _MOST_BATCHES + 1
    batches: list[list[str]] = []
    filled = least
    for module in sorted(view, key=lambda module: -len(view[module].text)):
        if filled >= least and len(batches) < _MOST_BATCHES:
            batches.append([])
            filled = 0
        batches[-1].append(module)
        filled += len(view[module].text)
    return batches


def _characters(view: View) -> int:
    return sum(len(source.text) for source in view.values())
