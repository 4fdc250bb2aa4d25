"""The steps by which a declaration on both sides is compared, in the order of a report."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from hird_db import known_equal
from hird_queries.effects.diff import findings
from hird_queries.effects.diff.findings import Finding, Severity, by_key
from hird_queries.effects.diff.shape import BODY_KEYS, DECLARATIONS, Node, leaves

_Steps = Iterator[Finding | None]
_NO_BODY: Final[Node] = {
    "effects": {"display": "{}", "effects": [], "open": False},
    "bindings": [],
    "discharges": [],
}
_BODY_SITES: Final = {"function": "body", "supervisor": "start_args"}


class Context(NamedTuple):
    module: str
    origins: bool
    """Whether both sides say which module declares each type."""
    keys: frozenset[str]
    """The blind-spot keys that the baseline has."""


class _Typed(NamedTuple):
    text: str
    types: Sequence[Node]


def differences(kind: str, old: Node, new: Node, context: Context) -> list[Finding]:
    """Empty only if the two mean the same."""
    if known_equal(old, new):
        return []
    steps = [*_plain_steps(kind, old, new, context), *_blind_spot_steps(kind, old, new, context)]
    return list(filter(None, steps)) or list(_remainder(kind, old, new, context))


def hidden_reach(kind: str, new: Node, context: Context) -> list[Finding]:
    """What a new declaration reaches behind its empty row."""
    steps = _body_steps(_BODY_SITES[kind], _NO_BODY, new, context) if kind in _BODY_SITES else ()
    return [found for found in steps if found and found.severity == "widened"]


def _plain_steps(kind: str, old: Node, new: Node, context: Context) -> _Steps:
    before, after = _type_sites(kind, old), _type_sites(kind, new)
    for site in before:
        yield findings.type_text(site, before[site].text, after[site].text)
    if kind == "supervisor":
        for field in ("strategy", "intensity", "period"):
            yield findings.supervision(field, old, new)
        yield findings.children(old["children"], new["children"], context.origins)
    elif kind == "extern":
        yield findings.type_text("binding", _target(old), _target(new), "widened")
    elif kind == "type":
        yield findings.members("constructors", "changed", _fields(old), _fields(new))
    for site, was, now in _row_sites(kind, old, new):
        yield findings.row(site, was["effects"], now["effects"])
        if site == "init":
            protocols = _fields(old["message"]), _fields(new["message"])
            yield findings.members("constructors", "widened", *protocols)


def _blind_spot_steps(kind: str, old: Node, new: Node, context: Context) -> _Steps:
    if kind == "actor":
        yield findings.type_text("message", old["message"]["name"], new["message"]["name"])
    if context.origins:
        yield from _origin_steps(kind, old, new, context.module)
    for site, was, now in _row_sites(kind, old, new):
        yield from _body_steps(_BODY_SITES.get(kind, site), was, now, context)


def _body_steps(site: str, old: Node, new: Node, context: Context) -> _Steps:
    shared = [key for key in BODY_KEYS if key in context.keys and key in old and key in new]
    if "bindings" in shared:
        yield findings.bindings(site, old["bindings"], new["bindings"])
    if "discharges" in shared:
        yield findings.discharges(site, old["discharges"], new["discharges"])


def _origin_steps(kind: str, old: Node, new: Node, home: str) -> _Steps:
    """What reads the same on both sides, but names a type of another module."""
    before, after = _type_sites(kind, old), _type_sites(kind, new)
    for site in before:
        if before[site].text == after[site].text:
            texts = _with_origins(before[site], home), _with_origins(after[site], home)
            yield findings.type_text(site, *texts)
    if kind in ("actor", "type"):
        adts = (old["message"], new["message"]) if kind == "actor" else (old, new)
        shown = _fields(adts[0]).items() & _fields(adts[1]).items()
        alike = {name for name, _ in shown}
        was, now = (
            {
                it["name"]: findings.foreign(it["fields"], home)
                for it in adt["constructors"]
                if it["name"] in alike
            }
            for adt in adts
        )
        severity: Severity = "widened" if kind == "actor" else "changed"
        yield findings.members("constructors", severity, was, now)
    for site, first, second in _row_sites(kind, old, new):
        yield findings.row_origins(site, first["effects"], second["effects"], home)


def _remainder(kind: str, old: Node, new: Node, context: Context) -> Iterator[Finding]:
    """The first difference that no step looks at, such as which row variable a row ends in."""
    before, after = (dict(leaves(DECLARATIONS[kind], it, context.origins)) for it in (old, new))
    for path in before | after:
        sides = _shown(before.get(path)), _shown(after.get(path))
        if found := findings.type_text(path.removeprefix("."), *sides):
            yield found
            return


def _shown(leaf: object) -> str:
    return json.dumps(leaf, ensure_ascii=False)


def _row_sites(kind: str, old: Node, new: Node) -> Iterator[tuple[str, Node, Node]]:
    """The objects on either side that have a row."""
    if kind == "actor":
        yield "init", old["init"], new["init"]
        before, after = by_key(old["handlers"], "message"), by_key(new["handlers"], "message")
        for name in sorted(before | after):
            yield f"handle {name}", before.get(name, _NO_BODY), after.get(name, _NO_BODY)
    if kind in ("actor", "supervisor"):
        yield "summary", old, new
    elif kind in ("tool", "function"):
        yield "row", old, new


def _type_sites(kind: str, node: Node) -> dict[str, _Typed]:
    if kind == "actor":
        state = _Typed(node["state"]["display"], [node["state"]])
        return {"state": state, "init": _parameters(node["init"])}
    if kind == "function":
        (text, types), result = _parameters(node), node["result"]
        return {"signature": _Typed(f"{text} → {result['display']}", [*types, result])}
    if kind == "tool":
        generic = f"<{', '.join(node['params'])}> " if node["params"] else ""
        text = f"{generic}: {node['input']['display']} → {node['output']['display']}"
        return {"signature": _Typed(text, [node["input"], node["output"]])}
    return {}


def _parameters(node: Node) -> _Typed:
    written = ", ".join(f"{it['name']}: {it['type']['display']}" for it in node["params"])
    return _Typed(f"({written})", [it["type"] for it in node["params"]])


def _with_origins(typed: _Typed, home: str) -> str:
    names = ", ".join(name for _, name in findings.foreign(typed.types, home))
    return f"{typed.text} with {names}" if names else typed.text


def _fields(adt: Node) -> dict[str, tuple[str, ...]]:
    return {it["name"]: tuple(of["display"] for of in it["fields"]) for it in adt["constructors"]}


def _target(extern: Node) -> str:
    return f"{extern['language']} {_shown(extern['module'])}:{_shown(extern['function'])}"
