"""Where a bug goes that cost only part of an answer, such as one repair."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

_log: Callable[[str], None] | None = None


def log_absorbed_to(log: Callable[[str], None]) -> None:
    """For the daemon. A lone command has no log, and prints them only under `HIRD_TRACEBACK`."""
    global _log
    _log = log


def log_absorbed(bug: Exception) -> None:
    from hird_service.base.bugs import bug_details

    entry = f"internal error, which cost part of an answer\n{bug_details(bug)}"
    if _log is not None:
        _log(entry)
    elif os.environ.get("HIRD_TRACEBACK"):
        sys.stderr.write(entry)
