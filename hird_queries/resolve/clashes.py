"""Diagnostics for names that a module defines or imports twice."""

from __future__ import annotations

from typing import Final

from hird_db import Database
from hird_queries.diagnostic import Diagnostic, Related
from hird_queries.ids import DeclId
from hird_queries.problems import at
from hird_queries.resolve.imports import resolve_use
from hird_queries.resolve.lookup import name_clashes
from hird_queries.resolve.outline import definitions_in
from hird_queries.resolve.table import Origin
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

_CODES: Final = {
    "value": "C0017",
    "type": "C0018",
    "actor": "C0035",
    "supervisor": "C0046",
    "effect": "C0134",
    "qualifier": "C0163",
}


def clash_diagnostics(db: Database, module: str) -> list[tuple[DeclId, Diagnostic]]:
    """One diagnostic for each name defined or imported a second time."""
    names: dict[DeclId, list[tree.Name]] = {}

    def name_at(origin: Origin) -> tree.Name:
        decl = origin.decl
        if decl not in names:
            defined = (
                resolve_use(db, decl, [])
                if decl.kind == "use"
                else definitions_in(decl, parse(db, decl))
            )
            names[decl] = [name for _, name in defined]
        return names[decl][origin.position]

    found: list[tuple[DeclId, Diagnostic]] = []
    for namespace, name, later, first in name_clashes(db, module):
        how = "imported" if first.decl.kind == "use" else "defined"
        first_name = name_at(first)
        help = "rename one of them"
        if namespace == "value" and "tool" in (first.decl.kind, later.decl.kind):
            help = f"a tool also defines a function, here `{name}`: rename one of them"
        elif namespace == "qualifier":
            help = f"give one of the modules another, as in `use … as Other{name}`"
        elif how == "imported":
            help = "rename it, or import the module with plain `use` and qualify its name"
        related = (Related(f"first {how} here", first_name.start, first_name.end, first.decl),)
        message = f"the {namespace} `{name}` is already {how}"
        problem = at(name_at(later), _CODES[namespace], message, "a second time", help, related)
        found.append((later.decl, problem))
    return found
