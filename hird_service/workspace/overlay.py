"""A view that differs from another in a few modules, at a cost that follows only those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hird_service.workspace.view import Source, View


class Overlay(Mapping[str, Source]):
    """`base`, with other sources for some of its modules."""

    def __init__(self, base: View, edited: View | None = None) -> None:
        self.base = base
        self.edited = edited or {}

    def with_source(self, module: str, source: Source) -> Overlay:
        return Overlay(self.base, {**self.edited, module: source})

    def __getitem__(self, module: str) -> Source:
        return self.edited.get(module) or self.base[module]

    def __iter__(self) -> Iterator[str]:
        return iter(self.base)

    def __len__(self) -> int:
        return len(self.base)


def edited_between(old: View | None, new: View) -> list[tuple[str, Source]] | None:
    """The only entries of `new` that can differ from those of `old`, if the two tell."""
    if isinstance(old, Overlay) and isinstance(new, Overlay) and old.base is new.base:
        return [(module, new[module]) for module in {**old.edited, **new.edited}]
    return None
