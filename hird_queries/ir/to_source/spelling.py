"""Types and rows as source, in one module's scope, and the names that the text then needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, Literal, NamedTuple

from hird_db import Database
from hird_queries.layout import SPACE, Doc, bracketed, cat, group, nest, tuple_of
from hird_queries.names import is_variable
from hird_queries.resolve.exports import exported
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import BUILTIN_HEADS, Namespace
from hird_queries.resolve.visible import qualifiers
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type
from hird_queries.types import terms
from hird_queries.types.aliases import type_reader
from hird_queries.types.display import in_display_order
from hird_queries.types.predeclared import type_module

_MAX_DEPTH: Final = 100  # the nesting that the parser always accepts


class Need(NamedTuple):
    """A name in the module's scope, or a `use` or `effect` line to add to it."""

    kind: Namespace | Literal["new_use", "new_effect"]
    name: str
    arity: int = 0


class UnspellableError(Exception):
    """No source denotes the term here: it has a hidden name, no parameters, or too many levels."""


class Speller:
    """Spells the annotations of one declaration."""

    def __init__(self, db: Database, module: str) -> None:
        self.db = db
        self.module = module
        self.needs: list[Need] = []
        self.reader = type_reader(db, module)

    def forget_parameters(self) -> None:
        self.reader.capabilities.clear()

    def annotation(self, node: tree.TypeExpr, *, enclose_arrow: bool = False) -> Doc:
        """With aliases expanded. One that is the only way to name a type stays."""
        type_ = self.reader.type(node)
        doc = self.attempt(lambda: self.type(type_))
        if doc is None:
            node = bare_type(node)
            return self._written(node, enclose_arrow)
        return cat("(", doc, ")") if enclose_arrow and isinstance(type_, terms.Fn) else doc

    def written_row(self, node: tree.RowExpr | None) -> Doc:
        if node is None:
            return ""
        doc = self.attempt(lambda: self.row(self.reader.row(node)))
        return _row([self.written_effect(e) for e in node.entries]) if doc is None else doc

    def written_effect(self, entry: tree.TypeExpr) -> Doc:
        node = bare_type(entry)
        assert isinstance(node, tree.TypeName)
        if node.qualifier is None and is_variable(node.name.text):
            return node.name.text
        effect = self.reader.effect(node)
        assert effect is not None
        doc = self.attempt(lambda: self._effect(effect, 0))
        return self._written_name(node, "effect") if doc is None else doc

    def attempt(self, spell: Callable[[], Doc]) -> Doc | None:
        mark = len(self.needs)
        try:
            return spell()
        except UnspellableError:
            del self.needs[mark:]
            return None

    def type(self, type_: terms.Type, depth: int = 0, *, enclose_arrow: bool = False) -> Doc:
        if depth > _MAX_DEPTH:
            raise UnspellableError
        depth += 1
        if isinstance(type_, terms.Con):
            return _applied(self._type_name(type_), [self.type(a, depth) for a in type_.args])
        if isinstance(type_, terms.Param):
            return type_.name
        if isinstance(type_, terms.Tuple):
            return tuple_of([self.type(elem, depth) for elem in type_.elems])
        if isinstance(type_, terms.Record):
            return _record(type_.labels, [self.type(field, depth) for field in type_.fields])
        if not isinstance(type_, terms.Fn) or not type_.params:
            raise UnspellableError
        operands = [
            self.type(it, depth, enclose_arrow=True) for it in (*type_.params, type_.result)
        ]
        return _arrow(operands, self.row(type_.row, depth), enclose_arrow)

    def row(self, row: terms.Row, depth: int = 0) -> Doc:
        entries = [self._effect(effect, depth) for effect in in_display_order(row.effects)]
        if isinstance(row.tail, terms.RowParam):
            entries.append(row.tail.name)
        return _row(entries)

    def _effect(self, effect: terms.Effect, depth: int) -> Doc:
        for arg in effect.args:
            if isinstance(arg, terms.Param) and self.reader.capabilities.get(arg.name, arg) != arg:
                raise UnspellableError  # it would be read as the parameter of that name
        return _applied(self._head(effect), [self.type(arg, depth + 1) for arg in effect.args])

    def _head(self, effect: terms.Effect) -> str:
        head, arity = effect.head, len(effect.args)
        if head in BUILTIN_HEADS:
            return head
        symbol = lookup(self.db, self.module, "effect", head)
        if symbol is not None and symbol.arity == arity and not is_variable(head):
            self.needs.append(Need("effect", head))
            return head
        for module, qualifier in qualifiers(self.db, self.module).items():
            offered = exported(self.db, module, "effect", head)
            if offered is not None and offered.arity == arity:
                self.needs.append(Need("qualifier", qualifier))
                return f"{qualifier}.{head}"
        if symbol is not None or is_variable(head):
            raise UnspellableError
        self.needs.append(Need("new_effect", head, arity))
        return head

    def _type_name(self, type_: terms.Con) -> str:
        db, name = self.db, type_.name
        symbol = lookup(db, self.module, "type", name)
        if symbol is None and not type_.module:
            return name
        decl = None if symbol is None or symbol.kind == "alias" else symbol.decl
        if (
            decl is not None
            and type_module(db, decl, name) == type_.module
            and not is_variable(name)
        ):
            self.needs.append(Need("type", name))
            return name
        if type_.module in ("", self.module) or exported(db, type_.module, "type", name) is None:
            raise UnspellableError
        qualifier = qualifiers(db, self.module).get(type_.module)
        if qualifier is not None:
            self.needs.append(Need("qualifier", qualifier))
        else:
            qualifier = new_qualifier(db, self.module, type_.module)
            self.needs.append(Need("new_use", type_.module))
        return f"{qualifier}.{name}"

    def _written(self, node: tree.TypeExpr, enclose_arrow: bool) -> Doc:
        if isinstance(node, tree.TypeName):
            return self._written_name(node, "type")
        if isinstance(node, tree.TypeTuple):
            return tuple_of([self.annotation(elem) for elem in node.elems])
        if isinstance(node, tree.TypeRecord):
            labels = [field.name.text for field in node.fields]
            return _record(labels, [self.annotation(field.type) for field in node.fields])
        assert isinstance(node, tree.TypeArrow)
        operands = [self.annotation(it, enclose_arrow=True) for it in (*node.params, node.result)]
        return _arrow(
            operands, self.written_row(node.rows[0] if node.rows else None), enclose_arrow
        )

    def _written_name(self, node: tree.TypeName, namespace: Namespace) -> Doc:
        name = self.name(node.qualifier, node.name.text, namespace)
        return _applied(name, [self.annotation(arg) for arg in node.args])

    def name(self, qualifier: tree.Name | None, name: str, namespace: Namespace) -> str:
        """A top-level name, reached as the source reaches it."""
        if qualifier is None:
            self.needs.append(Need(namespace, name))
            return name
        self.needs.append(Need("qualifier", qualifier.text))
        return f"{qualifier.text}.{name}"


def new_qualifier(db: Database, module: str, target: str) -> str:
    """A qualifier for `target` that `module` does not use yet."""
    base = name = target.replace(".", "")
    suffix = 1
    while lookup(db, module, "qualifier", name) is not None:
        suffix += 1
        name = f"{base}{suffix}"
    return name


def _applied(name: str, args: Sequence[Doc]) -> Doc:
    if len(args) == 1:
        return cat(f"{name}<", args[0], ">")
    return bracketed(f"{name}<", args, ">") if args else name


def _record(labels: Sequence[str], fields: Sequence[Doc]) -> Doc:
    pairs = zip(labels, fields, strict=True)
    return bracketed("{", [cat(f"{label}: ", field) for label, field in pairs], "}", SPACE)


def _row(entries: Sequence[Doc]) -> Doc:
    return group(nest(SPACE, bracketed("! {", entries, "}"))) if entries else ""


def _arrow(operands: Sequence[Doc], row: Doc, enclose: bool) -> Doc:
    rest = [part for operand in operands[1:] for part in (SPACE, "→ ", operand)]
    doc = cat(group(operands[0], nest(*rest)), row)
    return cat("(", doc, ")") if enclose else doc
