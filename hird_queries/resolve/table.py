"""Merging bindings into one table, by the rules for names defined twice."""

from __future__ import annotations

from typing import NamedTuple

from hird_queries.ids import DeclId
from hird_queries.resolve.symbols import Binding, Namespace


class Site(NamedTuple):
    """The `position`th binding of a declaration or import."""

    decl: DeclId
    position: int


class Clash(NamedTuple):
    namespace: Namespace
    name: str
    later: Site
    first: Site


class NameTable:
    def __init__(self) -> None:
        self.bindings: dict[tuple[Namespace, str], Binding] = {}
        self.clashes: list[Clash] = []
        self._sites: dict[tuple[Namespace, str], Site] = {}

    def add_all(self, decl: DeclId, bindings: tuple[Binding, ...]) -> None:
        for position, binding in enumerate(bindings):
            key = (binding.namespace, binding.name)
            earlier = self.bindings.get(key)
            if earlier is not None and binding.weak:
                continue
            if earlier is None or earlier.weak or key[0] in ("effect", "qualifier", "opaque"):
                self.bindings[key] = binding
                self._sites[key] = Site(decl, position)
                continue
            self.clashes.append(Clash(key[0], key[1], Site(decl, position), self._sites[key]))
            self.bindings[key] = earlier._replace(
                symbol=earlier.symbol._replace(kind="broken"),
                public=earlier.public or binding.public,
            )
