"""Types and rows as source, in one module's scope, and the names that the text then needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from hird_db import Database
from hird_queries.names import is_variable
from hird_queries.resolve.exports import exported
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import BUILTIN_HEADS, TASKS, Namespace
from hird_queries.resolve.visible import qualifiers
from hird_queries.types import terms
from hird_queries.types.aliases import type_reader
from hird_queries.types.display import TypeWriter
from hird_queries.types.predeclared import type_module

_MAX_DEPTH: Final = 100  # the nesting that the parser always accepts


class Need(NamedTuple):
    """A name in the module's scope, or a `use` or `effect` line to add to it."""

    kind: Namespace | Literal["new_use", "new_effect"]
    name: str
    arity: int = 0


class UnspellableError(Exception):
    """No source denotes the term here: it has a hidden name, no parameters, or too many levels."""


class Speller(TypeWriter):
    """Spells the types of one declaration."""

    def __init__(self, db: Database, module: str) -> None:
        self.db = db
        self.module = module
        self.needs: list[Need] = []
        self.reader = type_reader(db, module)
        self._depth = 0

    def attempt(self, spell: Callable[[], str]) -> str | None:
        mark, self._depth = len(self.needs), 0
        try:
            return spell()
        except UnspellableError:
            del self.needs[mark:]
            return None

    def write(self, type_: terms.Type) -> str:
        if self._depth > _MAX_DEPTH or (isinstance(type_, terms.Fn) and not type_.params):
            raise UnspellableError
        self._depth += 1
        text = super().write(type_)
        self._depth -= 1
        return text

    def argument(self, type_: terms.Type, effect: terms.Effect) -> str:
        parameters = self.reader.capabilities
        if isinstance(type_, terms.Param) and parameters.get(type_.name, type_) != type_:
            raise UnspellableError  # it would be read as the parameter of that name
        self._depth += 1  # for the row's braces
        text = self.write(type_)
        self._depth -= 1
        return text

    def variable(self, type_: terms.Type) -> str:
        if not isinstance(type_, terms.Param):
            raise UnspellableError
        return type_.name

    def tail(self, row: terms.Row) -> str:
        if not isinstance(row.tail, terms.RowParam):
            raise UnspellableError
        return row.tail.name

    def head_of(self, effect: terms.Effect) -> str:
        head, arity = effect.head, len(effect.args)
        symbol = lookup(self.db, self.module, "effect", head)
        if head in BUILTIN_HEADS or (symbol is None and effect == TASKS):
            return head
        if (
            symbol is not None
            and symbol.kind == "effect"
            and symbol.arity == arity
            and not is_variable(head)
        ):
            self.needs.append(Need("effect", head))
            return head
        for module, qualifier in qualifiers(self.db, self.module).items():
            offered = exported(self.db, module, "effect", head)
            if offered is not None and offered.kind == "effect" and offered.arity == arity:
                self.needs.append(Need("qualifier", qualifier))
                return f"{qualifier}.{head}"
        if symbol is not None or is_variable(head):
            raise UnspellableError
        self.needs.append(Need("new_effect", head, arity))
        return head

    def name_of(self, type_: terms.Con) -> str:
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


def new_qualifier(db: Database, module: str, target: str) -> str:
    """A qualifier for `target` that `module` does not use yet."""
    base = name = target.replace(".", "")
    suffix = 1
    while lookup(db, module, "qualifier", name) is not None:
        suffix += 1
        name = f"{base}{suffix}"
    return name
