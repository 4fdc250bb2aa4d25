"""The resolver's findings by position: each written name, with the definition that it leads to."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Final

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.resolve.exports import module_exists, own_name
from hird_queries.resolve.imports import module_used
from hird_queries.resolve.outline import definitions_in
from hird_queries.resolve.resolver import Mention, Names, resolve_all
from hird_queries.resolve.targets import Occurrence, OccurrenceKind, Target
from hird_queries.sources import module_decls, source_file
from hird_queries.syntax import tree
from hird_queries.syntax.mending import recovered_tree
from hird_queries.syntax.parse import parse
from hird_queries.types.predeclared import PREDECLARED_NAMES

_START: Final = attrgetter("start")


@query
def occurrences(db: Database, decl: DeclId) -> tuple[Occurrence, ...]:
    """The names that resolve, in source order, with spans from the declaration's first token.

    One span may mean several things: a tool's name defines its function too, and a `use` member
    lists all that is exported under it. Other declarations' bodies and types leave this equal.
    """
    node = recovered_tree(db, decl)
    return (
        () if node is None else occurrences_in(db, decl, node, resolve_all(db, decl.module, node))
    )


def occurrences_in(
    db: Database, decl: DeclId, node: tree.Decl, names: Names
) -> tuple[Occurrence, ...]:
    """Like `occurrences`, for any tree. What mending made up has no width, and is left out."""
    found = [
        Occurrence(where.start, where.end, target, kind)
        for where, target, kind in _top_level(db, decl, node)
    ]
    for token, meant, qualified in _used(db, decl, names):
        if meant is not None:
            kind = names.kinds.get(token, "reference")
            found.append(Occurrence(token.start, token.end, meant, kind, qualified))
    return tuple(sorted([it for it in found if it.start < it.end], key=_START))


def occurrences_at(db: Database, module: str, offset: int) -> list[Occurrence]:
    """Each meaning of the name that holds an offset or ends at it, placed in the file."""
    source = source_file(db, module)
    decl = None if source is None else source.decl_at(offset)
    if source is None or decl is None:
        return []
    base, found = source.offset_of(decl), occurrences(db, decl)
    after = bisect_right(found, offset - base, key=_START)
    if not after or found[after - 1].end < offset - base:
        return []
    first = bisect_left(found, found[after - 1].start, key=_START)
    return [occurrence.moved(base) for occurrence in found[first:after]]


def occurrence_at(db: Database, module: str, offset: int) -> Occurrence | None:
    """The first of `occurrences_at`: a tool before its function, a type before its constructor."""
    return next(iter(occurrences_at(db, module, offset)), None)


def imported_targets(db: Database, module: str, name: str) -> list[Target]:
    """A module's exports of one name or, if there are none, its private definitions of it."""
    bindings = own_name(db, module, name)
    public = [binding for binding in bindings if binding.public]
    return [Target(b.namespace, name, b.symbol.decl) for b in public or bindings]


def _top_level(
    db: Database, decl: DeclId, node: tree.Decl
) -> Iterator[tuple[tree.Node, Target, OccurrenceKind]]:
    """The names that a declaration defines or imports."""
    for binding, name in definitions_in(decl, node):
        yield name, Target(binding.namespace, name.text, decl), "definition"
    if isinstance(node, tree.ModuleLine):
        yield node.name, Target("module", decl.module), "definition"
    elif isinstance(node, tree.UseDecl):
        module = module_used(db, decl.module, node)
        if module_exists(db, module):
            yield (
                tree.Node(node.path[0].start, node.path[-1].end),
                Target("module", module),
                "import",
            )
        if node.alias is not None:
            yield node.alias, Target("qualifier", node.alias.text, decl), "definition"
        for member in node.members or ():
            for target in imported_targets(db, module, member.text):
                yield member, target, "import"


def _used(
    db: Database, decl: DeclId, names: Names
) -> Iterator[tuple[tree.Node, Target | None, bool]]:
    """All other names, each with its meaning and whether it has a qualifier."""
    for token, local in names.locals.items():
        yield token, Target("local", local.name, decl, local.binder.start), False
    for token, mention in names.mentions.items():
        yield token, _target(db, decl.module, mention), mention.qualifier is not None
    for token, (space, first) in names.variables.items():
        yield token, Target(space, first.text, decl, first.start), False
    for token, (name, supervisor) in names.children.items():
        owner = decl if supervisor is None else supervisor.symbol and supervisor.symbol.decl
        yield token, Target("child", name, owner) if owner else None, False


def _target(db: Database, module: str, mention: Mention) -> Target | None:
    """A private member of another module is found too, so that an editor can lead to it."""
    space, name, symbol = mention.namespace, mention.name, mention.symbol
    if symbol is not None and space == "qualifier":
        if use := _aliases(db, module).get(name):
            return Target("qualifier", name, use)
        return Target("module", symbol.name) if symbol.kind == "module" else None
    if symbol is not None:
        return Target(space, name, symbol.decl) if symbol.decl or symbol.kind != "broken" else None
    if mention.qualifier is None:
        return Target(space, name) if (space, name) in PREDECLARED_NAMES else None
    owner = mention.qualifier.symbol
    members = imported_targets(db, owner.name, name) if owner else []
    return next((target for target in members if target.space == space), None)


@query
def _aliases(db: Database, module: str) -> dict[str, DeclId | None]:
    """For each qualifier, the `use … as` that binds it, or None if a plain `use` does."""
    found: dict[str, DeclId | None] = {}
    for decl in module_decls(db, module) or ():
        use = parse(db, decl) if decl.kind == "use" else None
        if isinstance(use, tree.UseDecl) and use.members is None:
            found[(use.alias or use.path[-1]).text] = decl if use.alias else None
    return found
