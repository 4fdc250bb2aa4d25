"""Reading a baseline, which may be a pipe."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import Final

from hird_queries.effects.diff.baseline import BaselineError, parse_baseline
from hird_queries.effects.diff.shape import Node
from hird_service.base.errors import CommandError
from hird_service.workspace import source_files

_MAX_BYTES: Final = 1 << 30

# Keyed by content, so never stale. Validating a large baseline costs more than comparing it.
_parsed: Final = lru_cache(maxsize=2)(parse_baseline)


def is_special(path: Path) -> bool:
    """Whether something is there, but not a regular file."""
    return os.path.exists(path) and not os.path.isfile(path)


def read_baseline(path: Path, shown: str) -> Node:
    """The document, which nobody may mutate. For a pipe, this waits until its writer ends."""
    data = source_files.read_stream(path, f"the baseline {shown}", _MAX_BYTES)
    try:
        if len(data) > _MAX_BYTES:
            raise BaselineError(f"it is over the limit of {_MAX_BYTES >> 30} GiB")
        return _parsed(data)
    except BaselineError as problem:
        raise CommandError(f"cannot use the baseline {shown}: {problem}", "read_error") from None


def baseline_notes(baseline: Node, shown: str) -> list[str]:
    """What the user should know of a comparison with this baseline."""
    from hird_queries.effects.diff.compare import missing_keys

    if not (missing := missing_keys(baseline)):
        return []
    return [
        f"note: the baseline {shown} lacks the blind-spot keys"
        f" ({', '.join(missing)}), so they were not compared; --update adds them"
    ]
