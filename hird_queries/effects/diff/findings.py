"""The single comparisons. Each gives one finding, or None if its two sides agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from hird_queries.effects.diff.shape import Node, qualified_names

Severity = Literal["widened", "narrowed", "changed"]


class Finding(NamedTuple):
    severity: Severity
    detail: dict[str, Any]


def by_key(items: Iterable[Node], key: str = "name") -> dict[str, Node]:
    return {item[key]: item for item in items}


def row(site: str, old: Node, new: Node) -> Finding | None:
    before, after = _displays(old), _displays(new)
    opened = None if old["open"] == new["open"] else new["open"]
    return _row(site, after - before, before - after, opened)


def row_origins(site: str, old: Node, new: Node, home: str) -> Finding | None:
    """Effects that read the same on both sides, and yet name another module's type or tool."""
    shared = _displays(old) & _displays(new)
    before, after = (
        {(effect["display"], foreign(effect["args"], home)) for effect in side["effects"]}
        for side in (old, new)
    )
    added, removed = ({display for display, _ in only} for only in (after - before, before - after))
    return _row(site, added & shared, removed & shared, None)


def foreign(types: Iterable[Node], home: str) -> tuple[tuple[int, str], ...]:
    """The names in `types` that other modules declare, each with its position among all names."""
    names = (name for it in types for name in qualified_names(it["structure"], home))
    return tuple((position, name) for position, name in enumerate(names) if "." in name)


def _displays(of: Node) -> set[str]:
    return {effect["display"] for effect in of["effects"]}


def _row(site: str, added: set[str], removed: set[str], opened: bool | None) -> Finding | None:
    if not added and not removed and opened is None:
        return None
    detail = {"change": "row", "site": site, **_lists(added, removed), "opened": opened}
    return Finding("widened" if added or opened else "narrowed", detail)


def type_text(site: str, before: str, after: str, severity: Severity = "changed") -> Finding | None:
    detail = {"change": "type", "site": site, "before": before, "after": after}
    return None if before == after else Finding(severity, detail)


def supervision(field: str, old: Node, new: Node) -> Finding | None:
    before, after = str(old[field]), str(new[field])
    detail = {"change": "supervision", "field": field, "before": before, "after": after}
    return None if before == after else Finding("changed", detail)


def members(
    change: str, severity: Severity, old: Mapping[str, object], new: Mapping[str, object]
) -> Finding | None:
    changed = sorted(name for name in old.keys() & new.keys() if old[name] != new[name])
    lists = {**_lists(new.keys() - old.keys(), old.keys() - new.keys()), "changed": changed}
    return Finding(severity, {"change": change, **lists}) if any(lists.values()) else None


def children(old: Sequence[Node], new: Sequence[Node], origins: bool) -> Finding | None:
    """A child has changed also if its place among those on both sides has."""
    shared = by_key(old, "id").keys() & by_key(new, "id").keys()

    def described(side: Sequence[Node]) -> dict[str, object]:
        places = {id_: at for at, id_ in enumerate(it["id"] for it in side if it["id"] in shared)}
        return {
            it["id"]: (
                it.get("actor"),
                it.get("supervisor"),
                origins and (it.get("actor_module"), it.get("supervisor_module")),
                it.get("key", {}).get("display"),
                it["restart"],
                places.get(it["id"]),
            )
            for it in side
        }

    return members("children", "changed", described(old), described(new))


def bindings(site: str, old: Sequence[Node], new: Sequence[Node]) -> Finding | None:
    found = _bag("bindings", site, map(_arm, old), map(_arm, new))
    if found is None:
        return None
    if _extern_arms(new) - _extern_arms(old):
        return Finding("widened", found)
    return Finding("changed" if found["added"] else "narrowed", found)


def discharges(site: str, old: Sequence[str], new: Sequence[str]) -> Finding | None:
    found = _bag("discharges", site, old, new)
    return None if found is None else Finding("widened" if found["added"] else "narrowed", found)


def _arm(binding: Node) -> str:
    handler = "fn" if binding["extern"] is None else f"extern {binding['extern']}"
    performs = "" if binding["performs"] == "{}" else f" ! {binding['performs']}"
    return f"{_head(binding)} → {handler}{performs}"


def _head(binding: Node) -> str:
    origin = f" of {binding['tool_module']}" if "tool_module" in binding else ""
    return f"{binding['block']} {binding['effect']}{origin}"


def _extern_arms(arms: Sequence[Node]) -> Counter[tuple[str, str]]:
    bound = (arm for arm in arms if arm["extern"] is not None)
    return Counter((_head(arm), arm["extern"]) for arm in bound)


def _bag(change: str, site: str, old: Iterable[str], new: Iterable[str]) -> dict[str, Any] | None:
    """Repeats count, since effects of two modules can read the same."""
    before, after = Counter(old), Counter(new)
    lists = _lists((after - before).elements(), (before - after).elements())
    return None if before == after else {"change": change, "site": site, **lists}


def _lists(added: Iterable[str], removed: Iterable[str]) -> dict[str, list[str]]:
    return {"added": sorted(added), "removed": sorted(removed)}
