"""A report in words. Its lines quote the baseline, so a terminal needs them made printable."""

from __future__ import annotations

from collections import Counter
from typing import Final

from hird_queries.effects.diff.compare import Change, Report
from hird_queries.effects.diff.shape import Node

_ROW_ENDS: Final = {True: ["opens"], False: ["closes"], None: []}


def change_line(change: Change) -> str:
    return f"{change['severity']:8} {described(change)}"


def described(change: Change) -> str:
    detail = change["detail"]
    if detail["change"] != "fact":
        return f"{subject(change)}: {_described(detail)}"
    before, after = detail["before"], detail["after"]
    if before is None or after is None:
        return f"+ {after}" if before is None else f"- {before}"
    return f"{after} (was: {before})"


def subject(change: Change) -> str:
    return f"{change['module']} {change['kind']} {change['name']}"


def counts(report: Report) -> str:
    tally = Counter[str](change["severity"] for change in report["changes"])
    parts = (f"{tally[severity]} {severity}" for severity in ("widened", "narrowed", "changed"))
    return ", ".join(parts) if tally else "no changes"


def verdict(report: Report) -> str:
    return "effect reach widened" if report["widens"] else "effect reach not widened"


def _described(detail: Node) -> str:
    match change := str(detail["change"]):
        case "row":
            return f"{detail['site']} {_parts(detail)}"
        case "constructors":
            return f"protocol {_parts(detail, 'reshapes')}"
        case "children":
            return f"children {_parts(detail)}"
        case "bindings" | "discharges":
            return f"{detail['site']} {change} {_parts(detail)}"
        case "type":
            return f"{detail['site']} {detail['before']} → {detail['after']}"
        case "supervision":
            return f"{detail['field']} {detail['before']} → {detail['after']}"
    return change


def _parts(detail: Node, changes: str = "changes") -> str:
    verbs = {"added": "gains", "removed": "loses", "changed": changes}
    parts = [f"{verb} {', '.join(detail[key])}" for key, verb in verbs.items() if detail.get(key)]
    return "; ".join([*parts, *_ROW_ENDS[detail.get("opened")]])
