"""Where `! {..}` is written, and why it may not be allowed or have no answer there."""

from __future__ import annotations

from hird_db import Database
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.infer.functions import inferred_row
from hird_queries.infer.groups import is_inferred
from hird_queries.problems import at
from hird_queries.syntax import tree

RowOwner = tree.FnDecl | tree.FnMember | tree.HandlerMember | tree.ActorDecl


def written_row(node: RowOwner) -> tree.RowExpr | None:
    return node.signature.row if isinstance(node, tree.FnDecl | tree.FnMember) else node.row


def rows_to_infer(node: tree.Decl | None) -> dict[tree.RowExpr, RowOwner]:
    """Each `! {..}` of a function or an actor, in source order, with what it is the row of."""
    owners: list[RowOwner] = [node] if isinstance(node, tree.FnDecl | tree.ActorDecl) else []
    if isinstance(node, tree.ActorDecl):
        owners[:0] = [it for it in node.members if not isinstance(it, tree.TypeMember)]
    return {row: owner for owner in owners if (row := written_row(owner)) and row.inferred}


def inferred_row_problems(
    db: Database, decl: DeclId, node: tree.FnDecl | tree.ActorDecl, has_error: bool
) -> list[Diagnostic]:
    """An unknown row agrees with everything, so one must never pass without an error."""
    problems: list[Diagnostic] = []
    rows = rows_to_infer(node)
    if node.public or (decl.kind, decl.name) == ("fn", "main"):
        problems += [_must_be_written(row, decl, node.public) for row in rows]
    if has_error or decl.kind == "actor" or not (rows or is_inferred(node)):
        return problems
    found = inferred_row(db, decl)
    if found.endless:
        message = f"the row of `{decl.name}` cannot be inferred, because it never stops growing"
        help = "a recursive call at a larger type performs a new effect each time: write the row"
        problems += [at(row, "C0133", message, "has no end", help) for row in rows]
    return problems if found.fault is None else [*problems, found.fault]


def _must_be_written(row: tree.RowExpr, decl: DeclId, public: bool) -> Diagnostic:
    role = "is `pub`" if public else "is where the program starts"
    message = f"`{decl.name}` {role}, so its effects must be written out"
    help = "list them, or name them with `effect alias`; private code may keep `! {..}`"
    return at(row, "C0130", message, "cannot be inferred here", help)
