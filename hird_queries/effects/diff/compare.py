"""Two valid documents to a report. It has no changes only if they mean the same."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final, TypedDict

from hird_db import known_equal
from hird_queries.effects.diff.findings import Finding, Severity, by_key, type_text
from hird_queries.effects.diff.shape import BODY_KEYS, DECLARATIONS, Node
from hird_queries.effects.diff.steps import Context, differences, hidden_reach

EMPTY: Final[Node] = {"schema_version": 1, "modules": {}}
_MODULE_KEYS: Final = ("externs", "types")
_BLIND_SPOT_KEYS: Final = (*_MODULE_KEYS, *BODY_KEYS)


class Change(TypedDict):
    module: str
    kind: str
    name: str
    severity: Severity
    detail: dict[str, Any]


class Report(TypedDict):
    """As `effect-diff --json` prints it."""

    schema_version: int
    widens: bool
    changes: list[Change]


def compare(baseline: Node, current: Node) -> Report:
    before, after = baseline["modules"], current["modules"]
    keys = _keys_in_use(baseline)
    changes = [
        Change(module=module, kind=kind, name=name, severity=found.severity, detail=found.detail)
        for module in sorted(before | after)
        for kind, name, found in _module(module, before.get(module), after.get(module), keys)
    ]
    return report_of(changes)


def report_of(changes: list[Change]) -> Report:
    widens = any(change["severity"] == "widened" for change in changes)
    return {"schema_version": 1, "widens": widens, "changes": changes}


def missing_keys(baseline: Node) -> list[str]:
    """The blind-spot keys that the baseline lacks somewhere, and which go uncompared there."""
    missing = {key for key, present in _key_places(baseline) if not present}
    return [key for key in _BLIND_SPOT_KEYS if key in missing]


def _keys_in_use(baseline: Node) -> frozenset[str]:
    """For what is new in the program: all keys but those that the baseline lacks throughout."""
    places = set(_key_places(baseline))
    present = {key for key, there in places if there}
    if places and not present:
        return frozenset()
    return frozenset(
        key for key in _BLIND_SPOT_KEYS if key in present or (key, False) not in places
    )


def _key_places(document: Node) -> Iterator[tuple[str, bool]]:
    for module in document["modules"].values():
        yield from ((key, key in module) for key in _MODULE_KEYS)
        bodies = [*module.get("functions", ()), *module["supervisors"]]
        for actor in module["actors"]:
            bodies += [actor["init"], *actor["handlers"]]
        yield from ((key, key in body) for body in bodies for key in BODY_KEYS)


def _module(
    module: str, old: Node | None, new: Node | None, keys: frozenset[str]
) -> Iterator[tuple[str, str, Finding]]:
    if known_equal(old, new):
        return
    if old is None:
        yield "module", module, Finding("changed", {"change": "added"})
    elif new is None:
        yield "module", module, Finding("narrowed", {"change": "removed"})
    elif renamed := type_text("name", old["module"], new["module"]):
        yield "module", module, renamed
    if old is not None and new is not None and "externs" in old:
        before, after = _unused_sources(old), _unused_sources(new)
        if moved := type_text("extern_modules", before, after):
            yield "module", module, moved
    sides = [side for side in (old, new) if side is not None]
    # A type with no `module` may be local, or older than that key. The keys beside it tell which.
    origins = all(any(key in side for key in _MODULE_KEYS) for side in sides)
    context = Context(module, origins, keys)
    for kind in DECLARATIONS:
        key = f"{kind}s"
        if key in _MODULE_KEYS and not (key in keys and all(key in side for side in sides)):
            continue
        was, now = (_declared(side or {}, key) for side in (old, new))
        for name in sorted(was | now):
            for found in _declaration(kind, was.get(name), now.get(name), context):
                yield kind, name, found


def _declared(module: Node, key: str) -> dict[str, Node]:
    found = by_key(module.get(key, ()))
    if key == "externs":  # A file of the same name in another folder is other code.
        sources = by_key(module.get("extern_modules", ()))
        for name, extern in found.items():
            if source := sources.get(extern["module"]):
                found[name] = {**extern, "module": source["path"]}
    return found


def _unused_sources(module: Node) -> str:
    """No extern names these, but one that does may call into them."""
    used = {extern["module"] for extern in module.get("externs", ())}
    unused = (it for it in module.get("extern_modules", ()) if it["name"] not in used)
    listed = sorted(f"{it['name']}: {it['path']}" for it in unused)
    return f"[{', '.join(listed)}]"


def _declaration(kind: str, old: Node | None, new: Node | None, context: Context) -> list[Finding]:
    if new is None:
        return [Finding("narrowed", {"change": "removed"})]
    if old is not None:
        return differences(kind, old, new, context)
    if kind == "type" or (kind in ("supervisor", "function") and _is_pure(new["effects"])):
        return [Finding("changed", {"change": "added"}), *hidden_reach(kind, new, context)]
    return [Finding("widened", {"change": "added"})]


def _is_pure(row: Node) -> bool:
    return not row["effects"] and not row["open"]
