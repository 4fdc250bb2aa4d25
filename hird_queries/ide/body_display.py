"""Naming the variables of the types that are found inside a declaration."""

from __future__ import annotations

from hird_db import Database
from hird_queries.ide.recovery import recovered
from hird_queries.ids import DeclId
from hird_queries.syntax import tree
from hird_queries.types.display import Printer, row_variable_names, type_variable_names
from hird_queries.types.terms import Row, RowVar, Type
from hird_queries.types.walk import Instantiation, final_tail, find


def display_printer(
    db: Database, decl: DeclId, *terms: Type | Row, aliases: bool = False
) -> Printer:
    """For terms shown by themselves: only an annotated body's variables keep their names."""
    written = _written_variables(db, decl)
    if written is None or not written.rigid:
        return Printer(terms, rename_types=True, rename_rows=True, qualify=True, aliases=aliases)
    tails = {final_tail(tail): name for name, tail in written.tails.items()}
    names = {tail: name for tail, name in tails.items() if isinstance(tail, RowVar)}
    return Printer(terms, qualify=True, aliases=aliases, row_names=names)


def in_place_printer(db: Database, decl: DeclId, *terms: Type | Row) -> Printer:
    """For terms shown beside the source, whose variables must agree with its signature."""
    written, printer = _written_variables(db, decl), display_printer(db, decl, *terms, aliases=True)
    if written is not None and not written.rigid:
        names = {find(variable): name for name, variable in reversed(written.variables.items())}
        fresh = (name for name in type_variable_names() if name not in written.variables)
        printer.type_names = {key: names.get(key) or next(fresh) for key in printer.type_names}
        tails = {final_tail(tail): name for name, tail in reversed(written.tails.items())}
        fresh = (name for name in row_variable_names() if name not in written.tails)
        printer.row_names = {key: tails.get(key) or next(fresh) for key in printer.row_names}
    return printer


def _written_variables(db: Database, decl: DeclId) -> Instantiation | None:
    found = recovered(db, decl)
    if found is None or not isinstance(found.node, tree.FnDecl):
        return None
    return found.typing.signature_variables.get(found.node)
