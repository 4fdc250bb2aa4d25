"""The answers of `hird fix` as a person reads them, made from the JSON ones."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, Final

from hird_queries.repairs.catalogue import ON_REQUEST
from hird_queries.repairs.model import LEVELS
from hird_service.operations.fixing.rounds import Fixing
from hird_service.report.brevity import brief
from hird_service.report.printable import as_lines

Document = dict[str, Any]

_REASONS: Final = {
    "not_allowed": "its level is not allowed",
    "not_selected": "--only leaves it out",
    "rejected": "it fails the acceptance test",
    "conflict": "it conflicts with another repair",
    "round_limit": "the rounds ran out",
}


def plan_text(document: Document) -> str:
    lines: list[str] = []
    for entry in document["plans"]:
        lines += _plan_lines(f"{_place(entry['diagnostic'])}:", entry["plan"], "  ")
        for alternative in entry["alternatives"]:
            lines += _plan_lines("  or", alternative, "    ")
    for diagnostic in document["unplanned"]:
        title = diagnostic["message"].partition("\n")[0]
        lines.append(f"{_place(diagnostic)}: no repair: {title}")
    return as_lines(map(brief, lines or ["nothing to fix"]))


def result_text(document: Document, fixing: Fixing, dry_run: bool) -> str:
    lines: list[str] = []
    for it in document["applied"]:
        verb = "would apply" if dry_run else "applied"
        lines.append(f"{_place(it['diagnostic'])}: {verb} {_name(it)}: {it['summary']}")
        lines += _row_lines(it, "  ")
    for it in document["skipped"]:
        lines.append(f"{_place(it['diagnostic'])}: skipped {_name(it)}: {_REASONS[it['reason']]}")
    for it in document["placeholders"]:
        lines.append(f"{it['file']}:{it['line']}: placeholder: it crashes until you fill it in")
    barred = {level for it, why in fixing.skipped if why == "not_allowed" for level in it.levels}
    if wanted := [level for level in LEVELS if level in barred - fixing.policy.levels]:
        lines.append(f"to admit the skipped repairs, run with --allow {','.join(wanted)}")
    if changed := len(document["files"]):
        lines.append(f"{'would change' if dry_run else 'changed'} {changed} file(s)")
    else:
        lines.append(
            "nothing was changed" if lines or document["diagnostics"] else "nothing to fix"
        )
    offered = {it["repair"]["id"] for it in document["diagnostics"] if "repair" in it}
    if unasked := sorted(offered & ON_REQUEST - (fixing.policy.only or frozenset())):
        lines.append(f"to delete what is unused, run with --only {','.join(unasked)}")
    return as_lines(lines)


def _plan_lines(lead: str, plan: Document, indent: str) -> Iterator[str]:
    doubt = "" if plan["verified"] else " (It fails the acceptance test.)"
    yield f"{lead} {_name(plan)}: {plan['summary']}{doubt}"
    for edit in plan["edits"]:
        size, text = (
            edit["end_byte"] - edit["start_byte"],
            json.dumps(edit["text"], ensure_ascii=False),
        )
        actions = {
            "insert": f"insert {text}",
            "delete": f"delete {size} byte(s)",
            "replace": f"replace {size} byte(s) with {text}",
        }
        yield f"{indent}{edit['file']}:{edit['line']}: {actions[edit['kind']]}"
    yield from _row_lines(plan, indent)


def _row_lines(plan: Document, indent: str) -> Iterator[str]:
    for row in plan.get("effects", ()):
        for key, verb in (("added", "gains"), ("removed", "loses")):
            if row[key]:
                effects = ", ".join(row[key])
                yield f"{indent}{row['file']}: the row of `{row['site']}` {verb} {effects}"


def _place(diagnostic: Document) -> str:
    return "{file}:{line}:{column}: {code}".format_map(diagnostic)


def _name(plan: Document) -> str:
    return f"{plan['id']} ({plan['safety']})"
