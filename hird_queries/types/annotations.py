"""From written types and rows to terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, assert_never

from hird_db import Database
from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclId
from hird_queries.names import is_variable
from hird_queries.problems import Stop, at, type_too_large, wrong_count
from hird_queries.resolve.exporters import path_ending_in
from hird_queries.resolve.lookup import lookup, member_of, no_member
from hird_queries.resolve.outline import infers
from hird_queries.resolve.symbols import BUILTIN_HEADS, BUILTIN_TYPES, TASKS, Namespace, Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type, bare_variable
from hird_queries.types import terms
from hird_queries.types.alias_names import expanded
from hird_queries.types.display import show_row
from hird_queries.types.predeclared import PREDECLARED_ADTS, type_module
from hird_queries.types.row_parameters import row_parameters
from hird_queries.types.signatures import Alias
from hird_queries.types.terms import (
    UNKNOWN,
    UNKNOWN_ROW,
    Effect,
    Row,
    RowArg,
    Type,
    TypeTooLargeError,
)
from hird_queries.types.walk import make_row

_SCALARS: Final[dict[str, Type]] = {
    scalar.name: scalar for scalar in (terms.INT, terms.FLOAT, terms.STRING, terms.BOOL)
}
_OTHER_SPELLINGS: Final = {
    "Integer": "Int",
    "Number": "Int",
    "Double": "Float",
    "Str": "String",
    "Text": "String",
    "Boolean": "Bool",
    "Unit": "()",
    "Void": "()",
    "Nil": "()",
    "Array": "List<a>",
    "Vec": "List<a>",
    "Maybe": "Option<a>",
    "Optional": "Option<a>",
}


class TypeReader:
    """Reads the annotations of one scope. Its methods raise `Stop` at the first fault.

    `closed` gives the only variables allowed, and `rows` those of them that stand for rows; without
    it, any may be used. With `mentions`, each name's meaning is recorded there, and faults read as
    unknown instead of stopping.
    """

    def __init__(
        self,
        db: Database,
        module: str,
        alias_of: Callable[[DeclId, tree.TypeName], Alias | None],
        closed: Sequence[str] | None = None,
        mentions: dict[tree.Node, Symbol] | None = None,
        rows: Sequence[str] = (),
    ) -> None:
        self.rows = rows
        self.db = db
        self.module = module
        self.alias_of = alias_of
        self.closed = closed
        self.mentions = mentions
        self.capabilities: dict[str, Type] = {}
        self.variables: list[tree.Name] = []
        """The type variables read so far."""

    def params(self, params: tuple[tree.TypedName, ...]) -> tuple[Type, ...]:
        """Read parameter types. From then on each name may stand for its type in an effect."""
        types: list[Type] = []
        for param in params:
            types.append(self.type(param.type))
            self.capabilities[param.name.text] = types[-1]
        return tuple(types)

    def type(self, node: tree.TypeExpr) -> Type:
        try:
            if isinstance(node, tree.TypeName):
                return self._named(node)
            if isinstance(node, tree.TypeRecord):
                return terms.record_of({f.name.text: self.type(f.type) for f in node.fields})
            if isinstance(node, tree.TypeArrow):
                params = tuple([self.type(param) for param in node.params])
                result = self.type(node.result)
                return terms.Fn(params, result, self.row(node.rows[0] if node.rows else None))
            if isinstance(node, tree.TypeParen):
                return self.type(node.inner)
            if isinstance(node, tree.TypeTuple):
                elems = tuple([self.type(elem) for elem in node.elems])
                return terms.Tuple(elems) if elems else terms.UNIT
            if isinstance(node, tree.RowExpr):
                message = "a type was expected here, but this is a row of effects"
                help = "a record type gives each field a type, as in `{ name: String }`"
                return self._fail(at(node, "C0132", message, "not a type", help))
            assert_never(node)
        except TypeTooLargeError:
            return self._fail(type_too_large(node))

    def own_row(self, node: tree.RowExpr | None) -> Row:
        """The row of something that has a body. It is unknown if it is left to inference."""
        return UNKNOWN_ROW if infers(node) else self.row(node)

    def row(self, node: tree.RowExpr | None) -> Row:
        if node is not None and node.inferred:
            self._fail(nothing_to_infer_from(node))
            return UNKNOWN_ROW
        if node is None or not node.entries:
            return terms.PURE
        effects: list[Effect] = []
        aliases: list[terms.AliasName] = []
        tail: terms.Tail | None = None
        for entry in node.entries:
            part = self.entry(entry)
            effects += part.effects
            aliases += part.aliases
            if tail is None or part.tail is terms.UNKNOWN_TAIL:
                tail = part.tail
            elif isinstance(tail, terms.RowParam) and part.tail not in (None, tail):
                message = (
                    f"a row can have only one variable, and this one already has `{tail.name}`"
                )
                help = f"use `{tail.name}` for both, or list the effects"
                self._fail(at(entry, "C0029", message, "a second variable", help))
        try:
            return make_row(effects, tail, tuple(aliases))
        except TypeTooLargeError:
            raise Stop(type_too_large(node)) from None

    def entry(self, entry: tree.TypeExpr) -> Row:
        """What one entry adds to its row: an effect, a variable, or all of an effect alias."""
        variable = bare_variable(entry)
        if variable is None:
            found = self._effect_or_alias(entry)
            return Row((found,)) if isinstance(found, Effect) else found
        if self.closed is not None and variable not in self.rows:
            message = f"the row variable `{variable}` cannot be used here"
            help = (
                "list the effects instead; only a function's signature, and a type or an alias"
                f" with the parameter `<{variable}>`, can have one"
            )
            self._fail(at(entry, "C0012", message, "not allowed in this declaration", help))
            return terms.PURE
        return Row((), terms.RowParam(variable))

    def effect(self, head: tree.TypeExpr) -> Effect | None:
        """Read an arm's head. None if it is broken."""
        found = self._effect_or_alias(head)
        if isinstance(found, Row) and found.aliases:
            message = f"`{found.aliases[0].name}` names a row, and an arm serves one effect"
            help = f"write an arm for each effect of `{show_row(found)}` that is to be handled"
            self._fail(at(head, "C0135", message, "an effect alias", help))
        return found if isinstance(found, Effect) else None

    def _effect_or_alias(self, entry: tree.TypeExpr) -> Effect | Row:
        """The unknown row if its head is broken."""
        node = bare_type(entry)
        if not isinstance(node, tree.TypeName) or _is_variable(node):
            message = "an effect was expected here, such as `Tool<Name>` or `Exn<Error>`"
            if isinstance(node, tree.TypeName):
                message = f"`{node.name.text}` is a variable, not an effect"
            self._fail(at(entry, "C0027", message, "not an effect"))
            return UNKNOWN_ROW
        head, symbol = node.name.text, None
        arity = BUILTIN_HEADS.get(head) if node.qualifier is None else None
        if arity is None:
            symbol = self._symbol(node, "effect", "C0027")
            if symbol is None and head == TASKS.head:
                symbol = Symbol("effect", head, None)
        args = self._arguments(node, symbol, self._effect_argument)
        if arity is None:
            if symbol is None:
                self._fail(self._unknown_effect(node))
            if symbol is None or symbol.kind == "broken":
                return UNKNOWN_ROW
            arity = symbol.arity
        if len(args) != arity:
            subject = f"the effect `{head}`"
            help = _write_with_arguments(head, arity)
            self._fail(wrong_count(entry, "C0028", subject, "argument", arity, len(args), help))
            return UNKNOWN_ROW
        if symbol is None or symbol.kind != "alias":
            return Effect(head, args)
        found = self._expand(node, symbol, args)
        return found.row if isinstance(found, RowArg) else UNKNOWN_ROW

    def _arguments(
        self, node: tree.TypeName, symbol: Symbol | None, read: Callable[[tree.TypeExpr], Type]
    ) -> tuple[Type, ...]:
        if not node.args:
            return ()
        rows, args = row_parameters(self.db, symbol), list[Type]()
        is_broken = symbol is not None and symbol.kind == "broken"
        for index, arg in enumerate(node.args):
            if index in rows:
                args.append(RowArg(self.row_argument(arg)))
            elif is_broken and self._may_be_row(arg):
                args.append(UNKNOWN)
            else:
                args.append(read(arg))
        return tuple(args)

    def _may_be_row(self, arg: tree.TypeExpr) -> bool:
        node = bare_type(arg)
        if not isinstance(node, tree.TypeName):
            return isinstance(node, tree.RowExpr)
        name = node.name.text
        return name in self.rows or lookup(self.db, self.module, "effect", name) is not None

    def row_argument(self, arg: tree.TypeExpr) -> Row:
        """A row in braces, or one entry without them. `{}` parses as the empty record."""
        node = bare_type(arg)
        if isinstance(node, tree.RowExpr):
            return self.row(node)
        if isinstance(node, tree.TypeRecord) and not node.fields:
            return terms.PURE
        if isinstance(node, tree.TypeName) and not self._is_only_a_type(node):
            return self.entry(node)
        message = "this parameter stands for a row of effects, but is given a type"
        help = "write a row such as `{}` or `{Tool<Name>}`, an effect alias, or a variable"
        self._fail(at(arg, "C0132", message, "not a row", help))
        return UNKNOWN_ROW

    def _is_only_a_type(self, node: tree.TypeName) -> bool:
        name, find = node.name.text, partial(lookup, self.db, self.module)
        if node.qualifier is not None or name in BUILTIN_HEADS or find("effect", name):
            return False
        return name in BUILTIN_TYPES or name in PREDECLARED_ADTS or bool(find("type", name))

    def _expand(self, node: tree.TypeName, symbol: Symbol, args: tuple[Type, ...]) -> Type:
        decl = symbol.decl
        alias = None if decl is None else self.alias_of(decl, node)
        if decl is None or alias is None:
            return UNKNOWN
        if len(args) != symbol.arity:
            return self._wrong_arity(node, symbol.arity)
        try:
            return expanded(terms.AliasName(decl.module, decl.name, alias.params, alias.body), args)
        except TypeTooLargeError:
            return self._fail(type_too_large(node))

    def _effect_argument(self, node: tree.TypeExpr) -> Type:
        capability = self.capabilities.get(bare_variable(node) or "")
        return self.type(node) if capability is None else capability

    def _named(self, node: tree.TypeName) -> Type:
        name = node.name.text
        if _is_variable(node):
            return self._variable(node)
        symbol = self._symbol(node, "type", "C0004")
        args = self._arguments(node, symbol, self.type)
        if symbol is None:
            adt = PREDECLARED_ADTS.get(name)
            arity = BUILTIN_TYPES.get(name) if adt is None else len(adt.params)
            if arity is None:
                return self._fail(self._unknown_type(node))
            if len(args) != arity:
                return self._wrong_arity(node, arity)
            return _SCALARS.get(name) or terms.Con("", name, args)
        decl = symbol.decl
        if symbol.kind == "broken" or decl is None:
            return UNKNOWN
        if symbol.kind == "alias":
            return self._expand(node, symbol, args)
        if len(args) != symbol.arity:
            return self._wrong_arity(node, symbol.arity)
        return terms.Con(type_module(self.db, decl, name), name, args)

    def _variable(self, node: tree.TypeName) -> Type:
        name = node.name.text
        if node.args:
            message = f"`{name}` is a type variable, which takes no arguments"
            help = "the name of a type starts with a capital, as in `List<Int>`"
            return self._fail(at(node, "C0004", message, "not a type", help))
        if self.closed is not None and name not in self.closed:
            help = f"a lower-case name is a variable: declare it as a parameter, `<{name}>`"
            if name.capitalize() in _SCALARS:
                help = f"the type is written `{name.capitalize()}`"
            message = f"the type variable `{name}` is not declared"
            return self._fail(at(node, "C0012", message, "not a parameter here", help))
        if name in self.rows:
            message = f"`{name}` stands for a row of effects in this declaration, not for a type"
            help = "a parameter is one or the other: declare a second one"
            return self._fail(at(node, "C0132", message, "a row parameter", help))
        self.variables.append(node.name)
        return terms.Param(name)

    def _symbol(self, node: tree.TypeName, namespace: Namespace, code: str) -> Symbol | None:
        name, written = node.name.text, node.qualifier
        if written is None:
            symbol = lookup(self.db, self.module, namespace, name)
        else:
            qualifier = lookup(self.db, self.module, "qualifier", written.text)
            if qualifier is None:
                self._fail(unknown_qualifier(self.db, self.module, node, code, written.text, name))
                return Symbol("broken", name, None)
            if self.mentions is not None:
                self.mentions[written] = qualifier
            symbol = member_of(self.db, qualifier, namespace, name)
            if symbol is None:
                where = tree.Node(written.start, node.name.end)
                self._fail(no_member(self.db, where, written.text, qualifier, namespace, name))
                return Symbol("broken", name, None)
        if self.mentions is not None and symbol is not None:
            self.mentions[node.name] = symbol
        return symbol

    def _unknown_effect(self, node: tree.TypeName) -> Diagnostic:
        name = node.name.text
        same_name = lookup(self.db, self.module, "type", name)
        help = f"import it, or declare it with `effect {name}`"
        if same_name is not None and same_name.kind == "tool":
            help = f"calling that tool is the effect `Tool<{name}>`"
        elif same_name is not None:
            help = f"raising an error of that type is the effect `Exn<{name}>`"
        return at(node, "C0027", f"the effect `{name}` is not defined", "not in scope", help)

    def _unknown_type(self, node: tree.TypeName) -> Diagnostic:
        name = node.name.text
        help = f"declare it with `type`, or import it with `use Module.{{{name}}}`"
        if name in _OTHER_SPELLINGS:
            help = f"Hirð writes this type `{_OTHER_SPELLINGS[name]}`"
        elif name == "_" or len(name) == 1:
            help = "a type variable is a lower-case name, such as `a`"
        elif lookup(self.db, self.module, "effect", name) is not None:
            help = f"`{name}` belongs in a row, as in `() → Int ! {{{name}}}`"
        return at(node, "C0004", f"the type `{name}` is not defined", "not in scope", help)

    def _wrong_arity(self, node: tree.TypeName, arity: int) -> Type:
        name = node.name.text
        help = _write_with_arguments(name, arity)
        subject, given = f"the type `{name}`", len(node.args)
        return self._fail(wrong_count(node, "C0005", subject, "argument", arity, given, help))

    def _fail(self, diagnostic: Diagnostic) -> Type:
        if self.mentions is None:
            raise Stop(diagnostic)
        return UNKNOWN


def unknown_qualifier(
    db: Database, module: str, node: tree.Node, code: str, qualifier: str, name: str
) -> Diagnostic:
    message = f"`{qualifier}`, in `{qualifier}.{name}`, is not an imported module"
    help = f"import the module with `use {path_ending_in(db, module, qualifier)}`"
    return at(node, code, message, "not in scope", help)


def _write_with_arguments(name: str, arity: int) -> str:
    return f"write `{name}<{', '.join(['…'] * arity)}>`" if arity else f"write `{name}`"


def _is_variable(node: tree.TypeName) -> bool:
    return node.qualifier is None and is_variable(node.name.text)


def nothing_to_infer_from(node: tree.RowExpr) -> Diagnostic:
    message = "this row has no body to be inferred from"
    help = (
        "list its effects, or give a callback a row variable, `! {r}`; to infer the row of a"
        " function that returns a function, put its result type in parentheses"
    )
    return at(node, "C0131", message, "only for a function or an actor", help)
