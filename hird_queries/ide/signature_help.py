"""The signature of the call whose arguments are being typed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hird_db import Database
from hird_queries.forms import FORMS, MESSAGE
from hird_queries.ide.definitions import scheme_of
from hird_queries.ide.recovery import recovered
from hird_queries.ids import DeclId
from hird_queries.infer.typing_record import Typing
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.targets import Target
from hird_queries.sources import decl_text, source_file, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import Token
from hird_queries.syntax.mending import code_tokens
from hird_queries.syntax.sugar import is_piped
from hird_queries.syntax.visit import descendants
from hird_queries.types.display import Printer
from hird_queries.types.interfaces import actor_signature, function_signature
from hird_queries.types.terms import UNKNOWN, Fn, Row, Type
from hird_queries.types.walk import Substitution, find


class SignatureHelp(NamedTuple):
    label: str
    parameters: tuple[tuple[int, int], ...]
    """The span of each in the label."""
    active: int
    """The index of the argument at the cursor, which may be past the last parameter."""
    doc: str | None


class _Signature(NamedTuple):
    name: str
    parameters: Sequence[str]
    result: str
    decl: DeclId | None = None


def signature_help(db: Database, module: str, offset: int) -> SignatureHelp | None:
    """For the innermost call, form or constructor pattern whose `(` is open at `offset`."""
    source = source_file(db, module)
    if source is None or (index := bisect_left(source.pieces.starts, offset) - 1) < 0:
        return None
    decl, at = source.pieces.ids[index], offset - source.pieces.starts[index]
    found = recovered(db, decl)
    if found is None:
        return None
    before = [token for token in code_tokens(decl_text(db, decl) or "") if token.start < at]
    callees = {word_end: (callee, whole) for word_end, callee, whole in _callees(found.node)}
    for callee_end, commas in _open_parentheses(before):
        callee, whole = callees.get(callee_end, (None, found.node))
        # Recovery may have ended an unclosed call well before the cursor.
        if callee is not None and whole.end >= before[-1].start:
            if isinstance(callee, tree.Form) and callee_end < callee.end:
                signature: _Signature | None = _of_form(db, module, callee)
            else:
                signature = _of_value(db, found.typing, callee)
            return None if signature is None else _help(db, signature, _position(whole, commas))
    return None


def _callees(root: tree.Node) -> Iterator[tuple[int, tree.Node, tree.Node]]:
    """For each list of arguments: the end of the word before it, its callee, and its own node."""
    for node in descendants(root):
        if isinstance(node, tree.Postfix):
            for callee, suffix in pairwise((node.base, *node.suffixes)):
                if isinstance(suffix, tree.Call):
                    yield callee.end, callee, suffix
        elif isinstance(node, tree.CtorPat):
            yield node.name.end, node.name, node
        elif isinstance(node, tree.Form):
            yield node.start + len(node.keyword), node, node


def _position(call: tree.Node, commas: int) -> int:
    """After a pipe, the first argument is not written. A form's names come before it."""
    if not isinstance(call, tree.Call | tree.Form) or not is_piped(call):
        return commas
    return commas + (isinstance(call, tree.Call) or commas >= len(call.names))


def _open_parentheses(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """For each open `(`, innermost first: the end of the word before it, and the commas since."""
    depth = commas = 0
    for index in range(len(tokens) - 1, 0, -1):
        kind = tokens[index].kind
        if kind in (")", "]", "}"):
            depth += 1
        elif kind in ("(", "[", "{") and depth:
            depth -= 1
        elif kind in ("(", "[", "{"):
            if kind == "(":
                yield tokens[index - (2 if tokens[index - 1].kind == "!" else 1)].end, commas
            commas = 0
        elif kind == "," and not depth:
            commas += 1


def _of_value(db: Database, typing: Typing, callee: tree.Node) -> _Signature | None:
    symbol = typing.symbols.get(callee)
    decl = None if symbol is None else symbol.decl
    type_: Type = UNKNOWN
    if symbol is not None and symbol.kind != "broken":
        type_ = scheme_of(db, Target("value", symbol.name, decl)).type
    if not isinstance(type_, Fn):
        type_ = find(typing.types.get(callee, UNKNOWN))
    if not isinstance(type_, Fn):
        return None
    written = function_signature(db, decl) if decl and decl.kind in ("fn", "extern") else None
    printer = Printer([type_], aliases=True)
    parameters = _parameters(printer, written.param_names if written else (), type_.params)
    result = _result(printer, type_.result, type_.row)
    name = callee.text if isinstance(callee, tree.Name) else ""
    return _Signature(
        callee.name if isinstance(callee, tree.Var) else name, parameters, result, decl
    )


def _of_form(db: Database, module: str, form: tree.Form) -> _Signature:
    spec = FORMS[form.keyword]
    actor = lookup(db, module, "actor", form.names[0].text) if spec.passes_to_init else None
    if actor and actor.decl and (starts := actor_signature(db, actor.decl)):
        printer = Printer([*starts.params, starts.message], aliases=True)
        parameters = [actor.name, *_parameters(printer, starts.param_names, starts.params)]
        known = Substitution({MESSAGE.name: starts.message})
        result = _result(printer, known.type(spec.result), known.row(spec.row))
        return _Signature(spec.written, parameters, result, actor.decl)
    printer = Printer([*[it.type for it in spec.arguments], spec.result])
    parameters = [spec.owner.capitalize()] if spec.owner else []
    parameters += ["id"] * spec.names_child + ["arguments…"] * spec.passes_to_init
    parameters += [
        f"{it.name}{'?' * it.optional}: {printer.type(it.type)}" for it in spec.arguments
    ]
    return _Signature(spec.written, parameters, _result(printer, spec.result, spec.row))


def _result(printer: Printer, result: Type, row: Row) -> str:
    shown = printer.row(row)
    return printer.type(result) + ("" if shown == "{}" else f" ! {shown}")


def _parameters(printer: Printer, names: tuple[str, ...], types: tuple[Type, ...]) -> list[str]:
    shown = [printer.type(type_) for type_ in types]
    if len(names) != len(shown):
        return shown
    return [f"{name}: {text}" for name, text in zip(names, shown, strict=True)]


def _help(db: Database, signature: _Signature, active: int) -> SignatureHelp:
    name, parameters, result, decl = signature
    spans, start = [], len(name) + 1
    for parameter in parameters:
        spans.append((start, start + len(parameter)))
        start += len(parameter) + len(", ")
    doc = None if decl is None else source_of(db, decl.module).doc_of(decl)
    return SignatureHelp(f"{name}({', '.join(parameters)}) → {result}", tuple(spans), active, doc)
