"""Deleting what is never used. Whatever is evaluated and might have an effect stays."""

from __future__ import annotations

from typing import Final

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.repairs.inserting import start_with_doc
from hird_queries.repairs.model import Edit, Plan, Refusal
from hird_queries.repairs.site import Site, deletion
from hird_queries.resolve.imports import path_of
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import WHITESPACE
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import children
from hird_queries.unused import keeps_module, unused_declarations
from hird_queries.wording import listed

_LARGEST_SHARED_GROUP: Final = 32
"""Each member's plan deletes its whole group, and the plans must not grow as its square."""
_PLAIN_DATA: Final = (
    *(tree.Var, tree.Name, tree.IntLit, tree.FloatLit, tree.StringLit, tree.Paren, tree.Negate),
    *(tree.TupleExpr, tree.ListExpr, tree.RecordExpr, tree.Entry, tree.Postfix),
)
_TAKE_ANY_EXPRESSION: Final = (
    *(tree.FnDecl, tree.FnMember, tree.HandlerMember, tree.Lambda, tree.MatchArm),
    *(tree.Paren, tree.LetStep, tree.IfStep),
)


def remove_unused_import(db: Database, site: Site) -> Plan | Refusal | None:
    use = parse(db, site.decl)
    if not isinstance(use, tree.UseDecl):
        return None
    if site.start > 0:
        summary = f"Delete `{site.text(site.start, site.end)}` from the import."
        return Plan(
            "remove-unused-import", "safe", summary, [site.remove_item(site.start, site.end)]
        )
    path = path_of(use)
    if keeps_module(db, site.module, use):
        return Refusal(
            f"to keep the externs or the `main` that `{path}` brings, write `use {path}`"
        )
    edits = [_without_lines(site, site.origin, site.origin + site.end)]
    return Plan("remove-unused-import", "safe", f"Delete the import of `{path}`.", edits)


def remove_unused_local(db: Database, site: Site) -> Plan | None:
    name = site.text(site.start, site.end)
    for _, step in site.nodes(db):
        if isinstance(step, tree.LetStep) and _can_go(db, site, step):
            edit = site.remove(step.start, step.end, joining=True)
            return Plan("remove-unused-local", "safe", f"Delete the `let` of `{name}`.", [edit])
    edits = []
    for binder in _binders(db, site.decl)[site.start]:
        field = site.parent_of(db, binder)
        is_short = isinstance(field, tree.FieldPat) and field.start == binder.start
        edits.append(site.replace(binder.start, binder.end, f"{name}: _" if is_short else "_"))
    return Plan("remove-unused-local", "safe", f"Replace `{name}` with `_`.", edits)


@query
def _binders(db: Database, decl: DeclId) -> dict[int, list[tree.Node]]:
    """Each place that writes a local, by the start of the first. Alternatives share theirs."""
    root = parse(db, decl)
    found: dict[int, list[tree.Node]] = {}
    for node, local in resolve_bodies(db, decl.module, root).locals.items() if root else ():
        found.setdefault(local.binder.start, []).append(node)
    return found


def _can_go(db: Database, site: Site, step: tree.LetStep) -> bool:
    """An annotation may fix other types, and in `2 * let a = 1 in 3 + 4` the `let` is a bracket."""
    if step.annotation is not None or not _is_plain_data(step.value):
        return False
    chain = site.parent_of(db, step)
    return chain.start < step.start or isinstance(site.parent_of(db, chain), _TAKE_ANY_EXPRESSION)


def _is_plain_data(node: tree.Node) -> bool:
    """Whether it calls nothing and cannot crash. Any kind of node that is not listed might."""
    return isinstance(node, _PLAIN_DATA) and all(map(_is_plain_data, children(node)))


def remove_unused_declaration(db: Database, site: Site) -> Plan | None:
    group = unused_declarations(db, site.module)[site.decl]
    if len(group) > _LARGEST_SHARED_GROUP and site.decl != group[0]:
        return None
    source = site.source
    runs: list[tuple[int, int]] = []
    for decl in sorted(group, key=source.offset_of):
        start = start_with_doc(source, decl)
        if runs and not source.text[runs[-1][1] : start].strip(WHITESPACE):
            start = runs.pop()[0]
        runs.append((start, source.end_of(decl)))
    edits = [_without_lines(site, *run) for run in runs]
    summary = f"Delete {listed([decl.name for decl in group])}."
    return Plan("remove-unused-declaration", "guess", summary, edits)


def _without_lines(site: Site, start: int, end: int) -> Edit:
    """Delete declarations, and one of the blank lines that set them apart."""
    text, lines = site.source.text, site.source.lines
    start, end = deletion(site.source, start, end)
    first, following = lines.line_of(start), lines.line_of(end)
    alone = start == lines.line_start(first) and end in (lines.line_start(following), len(text))
    if alone and (first == 1 or not lines.line_text(first - 1).strip(WHITESPACE)):
        if end == len(text):
            start = lines.line_start(first - 1)
        elif not lines.line_text(following).strip(WHITESPACE):
            end = lines.line_start(following + 1)
    return Edit(site.module, start, end, "")
