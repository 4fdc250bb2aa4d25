"""Knowing from its status alone that a file has not changed since it was read."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from typing import Final, Generic, NamedTuple, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_SECOND_NS: Final = 1_000_000_000
# Two writes within one tick of the file system's clock may leave one stamp.
_FINE_TICK_NS: Final = 50_000_000
_COARSE_TICK_NS: Final = 3 * _SECOND_NS
_ENTRY_BYTES: Final = 512


class Stamp(NamedTuple):
    device: int
    inode: int
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the time of modification, this cannot be set back."""


def stamp_of(path: str | bytes) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(
        status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    )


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
            and _settled(stamp, now)
            and _cost(stamp) <= self._known.maxsize
        ):
            with self._lock:
                self._known[path] = (stamp, value)
        return value


def _cost(stamp: Stamp) -> int:
    return stamp.size + _ENTRY_BYTES


def _settled(stamp: Stamp, now: int) -> bool:
    """Whether any write after `now` is sure to change the stamp."""
    tick = _FINE_TICK_NS if stamp.changed_ns % 10_000_000 else _COARSE_TICK_NS
    return max(stamp.changed_ns, stamp.modified_ns) < now - tick
