"""The outline of a module, and the search for a definition by a part of its name."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nsmallest
from typing import Final, Literal, NamedTuple, assert_never

from hird_db import Database, query
from hird_queries.ide.definitions import Definition, DefinitionKind, definitions_of, kind_of
from hird_queries.ids import DeclId
from hird_queries.resolve.outline import definitions_in, outline
from hird_queries.sources import module_decls, program_modules, source_file, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.mending import recovered_tree
from hird_queries.syntax.parens import constructors_at_top
from hird_queries.syntax.parse import parse
from hird_queries.tests import tests_of
from hird_queries.types.supervisors import read_supervisor

MAX_MATCHES: Final = 1000

OutlineKind = DefinitionKind | Literal["state", "init", "handler", "child", "test"]


class OutlineItem(NamedTuple):
    name: str
    kind: OutlineKind
    detail: str
    span: tuple[int, int]
    name_span: tuple[int, int]
    children: tuple[OutlineItem, ...] = ()


class Match(NamedTuple):
    name: str
    kind: DefinitionKind
    module: str
    start: int
    end: int


def document_symbols(db: Database, module: str) -> list[OutlineItem]:
    """One item per declaration, holding its constructors, members or children."""
    source = source_file(db, module)
    if source is None:
        return []
    items: list[OutlineItem] = []
    for decl in module_decls(db, module) or ():
        defined = definitions_of(db, decl)
        if not defined:
            continue
        base, own = source.offset_of(decl), _item(defined[0])
        inner = [*map(_item, defined[1:]), *_members(recovered_tree(db, decl), base)]
        written = [item for item in inner if item.name_span[0] < item.name_span[1]]  # not made up
        written.sort(key=lambda item: item.span)
        items.append(own._replace(span=(base, source.end_of(decl)), children=tuple(written)))
    items += [item for _, item in test_symbols(db, module)]
    return sorted(items, key=lambda item: item.span)


def test_symbols(db: Database, module: str) -> list[tuple[str, OutlineItem]]:
    """Each test that parses, by its name."""
    found = []
    for decl in tests_of(db, module):
        source, node = source_of(db, module), parse(db, decl)
        assert isinstance(node, tree.TestDecl)
        base = source.offset_of(decl)
        start, end = base + node.name.start, base + node.name.end
        span = base, source.end_of(decl)
        found.append(
            (decl.name, OutlineItem(source.text[start:end], "test", "test", span, (start, end)))
        )
    return found


def _item(definition: Definition) -> OutlineItem:
    span = (definition.start, definition.end)
    return OutlineItem(definition.name, definition.kind, definition.signature, span, span)


def _members(node: tree.Decl | None, base: int) -> Iterator[OutlineItem]:
    def item(name: str, kind: OutlineKind, whole: tree.Node, head: tree.Node) -> OutlineItem:
        spans = [(base + part.start, base + part.end) for part in (whole, head)]
        return OutlineItem(name, kind, "", spans[0], spans[1])

    if isinstance(node, tree.SupervisorDecl):
        for child in read_supervisor(node, []).children:
            if child.id is not None:
                yield item(child.id.name, "child", child.id, child.id)
    for member in node.members if isinstance(node, tree.ActorDecl) else ():
        if isinstance(member, tree.FnMember):
            yield item(member.name.text, "init", member, member.name)
        elif isinstance(member, tree.TypeMember):
            if member.name.text == "state":
                yield item("state", "state", member, member.name)
        elif isinstance(member, tree.HandlerMember):
            for pattern in constructors_at_top(member.message):
                yield item(f"handle {pattern.name.text}", "handler", member, pattern.name)
        else:
            assert_never(member)


def workspace_symbols(db: Database, wanted: str) -> list[Match]:
    """The definitions whose names hold the letters of `wanted` in order, the closest first."""
    wanted = wanted.lower()
    ranked = [
        (rank, len(name), name, decl, position)
        for module in program_modules(db)
        for name, decl, position in _names(db, module)
        if (rank := _rank(wanted, name)) is not None
    ]
    matches: list[Match] = []
    for _, _, _, decl, position in nsmallest(MAX_MATCHES, ranked):
        binding, name = definitions_in(decl, parse(db, decl))[position]
        source, kind = source_file(db, decl.module), kind_of(decl, binding.namespace)
        if source is not None and kind is not None:
            base = source.offset_of(decl)
            matches.append(Match(name.text, kind, decl.module, base + name.start, base + name.end))
    return matches


@query
def _names(db: Database, module: str) -> list[tuple[str, DeclId, int]]:
    """Each name in lower case, with its place in the `outline`. Body edits leave them equal."""
    return [
        (binding.name.lower(), decl, position)
        for decl in module_decls(db, module) or ()
        for position, binding in enumerate(outline(db, decl))
    ]


def _rank(wanted: str, name: str) -> int | None:
    if wanted in name:
        return 0 if name.startswith(wanted) else 1
    letters = iter(name)
    return 2 if all(letter in letters for letter in wanted) else None
