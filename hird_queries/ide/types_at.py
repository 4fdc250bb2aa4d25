"""The type at a position: of the token there, the node around it, or the value that it names."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from hird_db import Database, query
from hird_queries.ide.body_display import display_printer
from hird_queries.ide.definitions import scheme_of
from hird_queries.ide.recovery import recovered
from hird_queries.ids import DeclId
from hird_queries.resolve.occurrences import imported_targets, occurrences_at
from hird_queries.resolve.targets import Target
from hird_queries.resolve.visible import top_level_names
from hird_queries.sources import decl_text, source_file
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import RESERVED, Token, Tokens, lex
from hird_queries.syntax.visit import children
from hird_queries.types.display import Printer
from hird_queries.types.interfaces import function_signature, signature_node
from hird_queries.types.terms import UNKNOWN, Fn, Type, TypeTooLargeError
from hird_queries.types.walk import SOLVED


class TypeAt(NamedTuple):
    token: Token
    """Placed in the file."""
    type: str
    effect_row: str
    """Of the outermost function type, and `{}` for any other type."""


class Spot(NamedTuple):
    """A token, with offsets from its declaration, which starts at `base`."""

    decl: DeclId
    base: int
    token: Token


class Typed(NamedTuple):
    node: tree.Node
    start: int
    """Of all that has the type: a call or a label stands for the operand up to it."""
    end: int
    type: Type


def type_at(db: Database, module: str, offset: int) -> TypeAt | None:
    """None if no token touches the offset, or errors leave nothing known of its type."""
    spot = spot_at(db, module, offset)
    if spot is None:
        return None
    decl, base, token = spot
    placed = token._replace(start=base + token.start, end=base + token.end)
    if typed := closest_typed(db, decl, token):
        printer = display_printer(db, decl, typed.type)
        return TypeAt(placed, printer.type(typed.type), _effect_row(printer, typed.type))
    value = _named_value(db, module, placed) if is_identifier(token) else None
    if value is None or (scheme := scheme_of(db, value)).type is UNKNOWN:
        return None
    return TypeAt(placed, scheme.text, _effect_row(scheme.printer, scheme.type))


def spot_at(db: Database, module: str, offset: int) -> Spot | None:
    """Of the tokens that end at and hold an offset, an identifier, or else the leftmost."""
    touching = [spot for at in (offset - 1, offset) if (spot := spot_holding(db, module, at))]
    return min(touching, key=lambda spot: not is_identifier(spot.token), default=None)


def spot_holding(db: Database, module: str, offset: int) -> Spot | None:
    source = source_file(db, module)
    decl = None if source is None else source.decl_at(offset)
    if source is None or decl is None:
        return None
    base, tokens = source.offset_of(decl), _tokens(db, decl)
    at = bisect_right(tokens.starts, offset - base) - 1
    if at < 0 or tokens.ends[at] <= offset - base:
        return None
    token = Token(tokens.kinds[at], tokens.texts[at], tokens.starts[at], tokens.ends[at])
    return Spot(decl, base, token)


def is_identifier(token: Token) -> bool:
    return token.kind not in RESERVED and token.text.isascii() and token.text.isidentifier()


def closest_typed(db: Database, decl: DeclId, where: Token | tree.Node) -> Typed | None:
    """The smallest expression, pattern or parameter around a span, if its type is known."""
    found = recovered(db, decl)
    if found is None:
        return None
    types = found.typing.types
    for parent, node in reversed(list(_path(found.node, where))):
        type_, start, end = types.get(node), node.start, node.end
        if isinstance(parent, tree.Signature) and isinstance(node, tree.TypedName):
            type_ = types.get(node.name) or _declared_parameter(db, decl, found.node, node)
        elif isinstance(parent, tree.NamedDecl | tree.CtorPat) and isinstance(node, tree.Name):
            continue  # A declared name has a scheme, and a constructor its pattern's type.
        elif isinstance(parent, tree.Postfix):
            start = parent.start
            if type_ is None and node is parent.base:  # A qualifier goes with its member.
                type_, end = types.get(parent.suffixes[0]), parent.suffixes[0].end
        elif isinstance(node, tree.Step) or (
            isinstance(parent, tree.Operators) and isinstance(node, tree.Name)
        ):
            start, end = _governed(parent, node)
        if type_ is not None:
            type_ = solved(type_)
            return None if type_ is UNKNOWN else Typed(node, start, end, type_)
    return None


def _effect_row(printer: Printer, type_: Type) -> str:
    return printer.row(type_.row) if isinstance(type_, Fn) else "{}"


def solved(type_: Type) -> Type:
    """Unknown if it is too large to write out."""
    try:
        return SOLVED.type(type_)
    except TypeTooLargeError:
        return UNKNOWN


@query
def _tokens(db: Database, decl: DeclId) -> Tokens:
    return lex(decl_text(db, decl) or "")


def _path(node: tree.Node, where: Token | tree.Node) -> Iterator[tuple[tree.Node, tree.Node]]:
    """Each node around a span with its parent, from the outside in."""
    while inner := _child_around(node, where):
        yield node, inner
        node = inner


def _child_around(node: tree.Node, where: Token | tree.Node) -> tree.Node | None:
    for child in reversed(children(node)):  # In `{ x }`, the value rather than the label.
        if child.start <= where.start and where.end <= child.end:
            return child
    if isinstance(node, tree.Postfix):  # A dot goes with its label.
        return next((suffix for suffix in node.suffixes if suffix.start >= where.end), None)
    return None


def _governed(parent: tree.Node, link: tree.Node) -> tuple[int, int]:
    """The expression that a step or an operator would head, if chains were not flat."""
    if isinstance(parent, tree.Operators):
        return parent.start, next(it.end for it in parent.operands if it.start >= link.end)
    return link.start, parent.end


def _declared_parameter(
    db: Database, decl: DeclId, node: tree.Decl, param: tree.TypedName
) -> Type | None:
    """For a function that has no body to infer."""
    written, signature = signature_node(node), function_signature(db, decl)
    if written is None or signature is None:
        return None
    return dict(zip(written.params, signature.type.params, strict=False)).get(param)


def _named_value(db: Database, module: str, token: Token) -> Target | None:
    """The value of that name, so a type stands for a constructor that is named after it."""
    for occurrence in occurrences_at(db, module, token.start):
        target = occurrence.target
        if target.binder is not None or target.name != token.text:
            continue
        if target.space == "value":
            return target
        if target.decl is not None and (occurrence.qualified or occurrence.kind == "import"):
            namesakes = imported_targets(db, target.decl.module, target.name)
            if values := [it for it in namesakes if it.space == "value"]:
                return values[0]
        elif symbol := top_level_names(db, module, "value").get(target.name):
            return Target("value", target.name, symbol.decl)
    return None
