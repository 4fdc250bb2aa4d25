"""A record of which queries ran, for tests and for timings."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter_ns
from typing import Any


class Trace:
    """The queries executed while it was open. Reused memos do not appear."""

    def __init__(self) -> None:
        self.keys: dict[str, list[tuple[Any, ...]]] = {}
        self.own_ns: dict[str, int] = {}
        """Wall time by query name, without the time of the queries that each one read."""
        self._open: list[str] = []
        self._since = 0

    @property
    def executed(self) -> int:
        return sum(map(len, self.keys.values()))

    def keys_of(self, query: Callable[..., object]) -> list[Any]:
        """The keys for which `query` ran, in order of completion; a lone argument is unwrapped."""
        return [key[0] if len(key) == 1 else key for key in self.keys.get(query.__name__, [])]

    def enter(self, name: str) -> None:
        self._charge()
        self._open.append(name)

    def leave(self, key: tuple[Any, ...], completed: bool) -> None:
        self._charge()
        name = self._open.pop()
        if completed:
            self.keys.setdefault(name, []).append(key)

    def _charge(self) -> None:
        now = perf_counter_ns()
        if self._open:
            name = self._open[-1]
            self.own_ns[name] = self.own_ns.get(name, 0) + now - self._since
        self._since = now
