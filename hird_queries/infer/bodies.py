"""Checking a body against its result type and its row."""

from __future__ import annotations

from collections.abc import Callable

from hird_db import Database
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.infer import messages
from hird_queries.infer.context import Context, Performed
from hird_queries.infer.interpolation import settle_holes
from hird_queries.infer.limits import MAX_PARAMETERS, too_many_parameters
from hird_queries.problems import Stop, type_too_large
from hird_queries.syntax import tree
from hird_queries.types.aliases import type_reader
from hird_queries.types.interfaces import function_signature, read_function
from hird_queries.types.lowercase import lowercase_uses
from hird_queries.types.signatures import FunctionSignature
from hird_queries.types.terms import UNKNOWN, Row, Type, TypeTooLargeError
from hird_queries.types.unify import RowMismatch, UnifyError
from hird_queries.types.walk import SOLVED, holds_variable


def run_unit(cx: Context, where: tree.Node, check: Callable[[], object]) -> bool:
    """Run one unit of checking. False if an error abandoned it."""
    cx.performed = Performed()
    try:
        check()
        settle_holes(cx)
    except Stop as stop:
        cx.diagnostics.append(stop.diagnostic)
    except TypeTooLargeError:
        cx.diagnostics.append(type_too_large(where))
    else:
        return True
    finally:
        cx.installed.clear()
        cx.by_installed_handlers.clear()
        cx.open_holes.clear()
        cx.unifier.level = 0
    return False


def checked_signature(
    db: Database, decl: DeclId, node: tree.Signature, found: list[Diagnostic]
) -> FunctionSignature:
    """A function's or an extern's signature. Raises `Stop` at a fault, and adds its warnings."""
    signature = function_signature(db, decl)
    if signature is None or holds_variable(signature.type):
        reader = type_reader(db, decl.module)
        signature = read_function(reader, node)
        found += lowercase_uses(db, decl.module, reader.variables)
    return signature


def bind_parameters(cx: Context, signature: tree.Signature, types: tuple[Type, ...]) -> None:
    if len(types) > MAX_PARAMETERS:
        cx.diagnostics.append(too_many_parameters(signature.params[MAX_PARAMETERS]))
    for index, param in enumerate(signature.params):
        cx.bind(param.name, types[index])


def compare_rows(
    cx: Context, subject: str, declared: Row, written: tree.Node, body: tree.Expr
) -> bool:
    """Whether the body just inferred performs exactly the declared row."""
    if listed := [it for it in cx.by_installed_handlers if SOLVED.effect(it) in declared.effects]:
        cx.perform(Row(tuple(dict.fromkeys(listed))), body.start, body.end)
    performed = cx.performed.row()
    if cx.typing is not None:
        cx.typing.body_rows[body] = performed
        cx.typing.body_sources[body] = [row for row, _, _ in cx.performed.sites]
        if cx.typing.finds_rows and isinstance(written, tree.RowExpr) and written.inferred:
            return False
    try:
        cx.unifier.unify_rows(declared, performed)
    except RowMismatch as error:
        where = (cx.performed.first_site(error.offending) if error.extra else None) or body
        cx.diagnostics.append(messages.wrong_row(subject, where, written, error, cx.row_names))
        return False
    except UnifyError as error:
        cx.fail(messages.unification_failure(body, error, UNKNOWN, UNKNOWN, cx.row_names))
    return True
