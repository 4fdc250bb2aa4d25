"""Tool calls that are certain to crash: an actor's, when no `install` arm serves the tool."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, query
from hird_queries.effects.entry_point import SELF_SERVING_TOOLS
from hird_queries.ids import DeclId
from hird_queries.reach.arms import program_arms
from hird_queries.reach.references import reached, tools_among
from hird_queries.reach.why import Chain, placed, shortest_hops
from hird_queries.resolve.lookup import declaration_of
from hird_queries.sources import module_decls, program_modules
from hird_queries.types.interfaces import actor_signature
from hird_queries.types.terms import Con, Effect


class MissingInstall(NamedTuple):
    actor: DeclId
    tool: DeclId
    chain: Chain


def missing_installs(db: Database) -> list[MissingInstall]:
    """For the actors that `main` can start. If every tool is served, no call is followed."""
    found = []
    for actor, tool in _unserved(db):
        if actor in _startable(db):
            effect = Effect("Tool", (Con(tool.module, tool.name),))
            if hops := shortest_hops(db, actor, None, effect, True):
                found.append(MissingInstall(actor, tool, placed(db, hops)))
    return found


def mains(db: Database) -> list[DeclId]:
    found = [declaration_of(db, module, "fn", "main") for module in program_modules(db)]
    return [decl for decl in found if decl is not None]


@query
def _unserved(db: Database) -> tuple[tuple[DeclId, DeclId], ...]:
    needs = [need for module in program_modules(db) for need in _actor_tools(db, module)]
    served = _served_tools(db) if needs else set()
    return tuple([(actor, tool) for actor, tool in needs if tool not in served])


def _served_tools(db: Database) -> set[DeclId]:
    return {arm.tool for arm in program_arms(db) if arm.installed}


@query
def _actor_tools(db: Database, module: str) -> tuple[tuple[DeclId, DeclId], ...]:
    """Each actor with each tool that it needs an `install` for."""
    return tuple(
        (decl, tool)
        for decl in module_decls(db, module) or ()
        if decl.kind == "actor" and (signature := actor_signature(db, decl))
        for tool in tools_among(db, signature.summary.effects)
        if tool.module != SELF_SERVING_TOOLS
    )


@query
def _startable(db: Database) -> frozenset[DeclId]:
    """Sending to an actor does not start it, and nor does looking up a supervisor's child."""
    found = reached(db, mains(db), lambda link: link.kind != "send" and link.form != "child")
    return frozenset([decl for decl in found if decl.kind == "actor"])
