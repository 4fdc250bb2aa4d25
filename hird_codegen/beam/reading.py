"""Reading files, but not again while their stamps show that they have not changed."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Final, Generic, TypeVar

from cachetools import LRUCache

from hird_codegen.files import COARSEST_TICK_NS, Stamp, is_settled, stamp_of

T = TypeVar("T")

_FINE_TICK_NS: Final = 50_000_000
_ENTRY_BYTES: Final = 512


class FileMemo(Generic[T]):
    """What was learnt by reading files, for as long as each stays as it was. Thread-safe."""

    def __init__(self, most_bytes: int) -> None:
        self._lock = threading.Lock()
        self._known: LRUCache[str, tuple[Stamp, T]] = LRUCache(
            most_bytes, getsizeof=lambda entry: _cost(entry[0])
        )

    def get(self, path: str, read: Callable[[], T]) -> T:
        """What `read`, which must depend only on the file at `path`, would return now."""
        now = time.time_ns()
        stamp = stamp_of(path)
        with self._lock:
            known = self._known.get(path)
        if known is not None and known[0] == stamp:
            return known[1]
        value = read()
        if (
            value is not None
            and stamp is not None
            and is_settled(stamp, now, _tick(stamp))
            and _cost(stamp) <= self._known.maxsize
        ):
            with self._lock:
                self._known[path] = (stamp, value)
        return value


def _cost(stamp: Stamp) -> int:
    return stamp[2] + _ENTRY_BYTES


def _tick(stamp: Stamp) -> int:
    """A change time with fine digits shows that the file system's clock is fine."""
    return _FINE_TICK_NS if stamp[-1] % 10_000_000 else COARSEST_TICK_NS


_CONTENTS: Final = FileMemo[bytes | None](most_bytes=32 << 20)


def read_if_file(path: Path) -> bytes | None:
    """The content of a readable, regular file. Anything else, such as a pipe, gives None."""
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None


def current_content(path: str) -> bytes | None:
    """Like `read_if_file`, but a file that is known to be unchanged is not read again."""
    return _CONTENTS.get(path, lambda: read_if_file(Path(path)))
