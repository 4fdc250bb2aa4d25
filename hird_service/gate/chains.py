"""The call chains behind the effects that a report finds gained."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_db import Database
from hird_queries.effects.diff.compare import Change, Report
from hird_queries.effects.diff.text import subject
from hird_queries.effects.entries import graph_entry
from hird_queries.ids import DeclId, DeclKind
from hird_queries.reach.why import Chain, why
from hird_service.report.printable import printable
from hird_service.workspace.program import Program

_PERFORMERS: Final[dict[str, DeclKind]] = {
    "actor": "actor",
    "supervisor": "supervisor",
    "function": "fn",
}


def chains_text(program: Program, report: Report) -> str:
    lines = []
    for title, chain in program.ask(lambda db: list(_chains(db, report))):
        places = [f"{program.shown_path(step.file)}:{step.line}" for step in chain]
        width = max(map(len, places))
        lines.append(title)
        lines += [f"  {at:{width}}  {step.text}" for at, step in zip(places, chain, strict=True)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _chains(db: Database, report: Report) -> Iterator[tuple[str, Chain]]:
    shown = set[tuple[str, Chain]]()  # an actor's summary gains what its handler does
    for change in report["changes"]:
        if change["severity"] != "widened" or change["kind"] not in _PERFORMERS:
            continue
        decl = DeclId(change["module"], _PERFORMERS[change["kind"]], change["name"])
        site = change["detail"].get("site", "summary")
        member = None if site in ("row", "summary") else site.removeprefix("handle ")
        for effect in _gained(db, decl, change):
            chain = why(db, decl, effect, member)
            if chain and (effect, chain) not in shown:
                shown.add((effect, chain))
                yield f"{subject(change)} gains {effect}:", chain


def _gained(db: Database, decl: DeclId, change: Change) -> list[str]:
    detail = change["detail"]
    if detail["change"] == "added" and (entry := graph_entry(db, decl)):
        return [effect["display"] for effect in entry["effects"]["effects"]]
    return list(detail["added"]) if detail["change"] == "row" else []
