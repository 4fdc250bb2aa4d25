"""The call chains behind the effects that a report finds gained."""

from __future__ import annotations

from typing import Final, NamedTuple

from hird_db import Database
from hird_queries.effects.diff.compare import Change, Report
from hird_queries.effects.entries import graph_entry
from hird_queries.effects.graph import line_of
from hird_queries.ids import DeclId, DeclKind
from hird_queries.reach.why import Chain, why
from hird_queries.sources import module_decls

_PERFORMERS: Final[dict[str, DeclKind]] = {
    "actor": "actor",
    "supervisor": "supervisor",
    "function": "fn",
}


class Gain(NamedTuple):
    change: Change
    effect: str
    chain: Chain


def gains(db: Database, report: Report) -> list[Gain]:
    """Each chain once, though an actor's summary gains whatever its handler does."""
    found: dict[tuple[str, Chain], Gain] = {}
    for change in report["changes"]:
        if change["severity"] != "widened" or change["kind"] not in _PERFORMERS:
            continue
        decl = DeclId(change["module"], _PERFORMERS[change["kind"]], change["name"])
        site = change["detail"].get("site", "summary")
        member = None if site in ("row", "summary") else site.removeprefix("handle ")
        for effect in _gained(db, decl, change):
            if chain := why(db, decl, effect, member):
                found.setdefault((effect, chain), Gain(change, effect, chain))
    return list(found.values())


def _gained(db: Database, decl: DeclId, change: Change) -> list[str]:
    detail = change["detail"]
    if detail["change"] == "added" and (entry := graph_entry(db, decl)):
        return [effect["display"] for effect in entry["effects"]["effects"]]
    return list(detail["added"]) if detail["change"] == "row" else []


def declaration_line(db: Database, change: Change) -> int | None:
    """None if the program no longer has what the change is about."""
    decls = module_decls(db, change["module"]) or ()
    named = [it for it in decls if it.name == change["name"] and it.kind not in ("use", "module")]
    return line_of(db, named[0]) if named else None
