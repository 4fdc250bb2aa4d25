"""What a name that is not local means in a module."""

from __future__ import annotations

from hird_db import Database, query
from hird_queries.ide.targets import Target
from hird_queries.ids import DeclId
from hird_queries.resolve.exports import own_name
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import Namespace
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.predeclared import PREDECLARED_NAMES


def top_level_target(
    db: Database, module: str, space: Namespace, name: str, qualifier: str | None = None
) -> Target | None:
    """What `name` or `qualifier.name` means. A private member is found too, to be led to."""
    if qualifier is not None:
        owner = lookup(db, module, "qualifier", qualifier)
        members = imported_targets(db, owner.name, name) if owner and owner.kind == "module" else []
        return next((target for target in members if target.space == space), None)
    symbol = lookup(db, module, space, name)
    if symbol is None:
        return Target(space, name) if (space, name) in PREDECLARED_NAMES else None
    return None if symbol.decl is None else Target(space, name, symbol.decl)


def imported_targets(db: Database, module: str, name: str) -> list[Target]:
    """A module's exports of one name or, if there are none, its private definitions of it."""
    bindings = own_name(db, module, name)
    public = [binding for binding in bindings if binding.public]
    return [Target(b.namespace, name, b.symbol.decl) for b in public or bindings]


def qualifier_target(db: Database, module: str, name: str) -> Target | None:
    symbol = lookup(db, module, "qualifier", name)
    if symbol is None:
        return None
    if use := _aliases(db, module).get(name):
        return Target("qualifier", name, use)
    return Target("module", symbol.name) if symbol.kind == "module" else None


@query
def _aliases(db: Database, module: str) -> dict[str, DeclId | None]:
    """For each qualifier, the `use … as` that binds it, or None if a plain `use` does."""
    found: dict[str, DeclId | None] = {}
    for decl in module_decls(db, module) or ():
        use = parse(db, decl) if decl.kind == "use" else None
        if isinstance(use, tree.UseDecl) and use.members is None:
            found[(use.alias or use.path[-1]).text] = decl if use.alias else None
    return found
