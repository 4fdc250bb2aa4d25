"""Writing effects in a module that may not yet have their names in scope."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from hird_db import Database, query
from hird_queries.repairs.importing import Wanted, import_edits
from hird_queries.repairs.model import Edit
from hird_queries.repairs.style import file_style
from hird_queries.resolve.exporters import qualifier_of
from hird_queries.resolve.exports import exported, own_name
from hird_queries.resolve.import_graph import import_closure
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import PREDECLARED_HEADS
from hird_queries.resolve.visible import qualifiers, written_as
from hird_queries.types.display import Printer, TypeWriter, show_effect
from hird_queries.types.predeclared import PREDECLARED_ADTS
from hird_queries.types.terms import (
    AliasName,
    Con,
    Effect,
    Fn,
    Param,
    Row,
    RowArg,
    Type,
    Unknown,
    Var,
)


class UnwritableError(Exception):
    """An effect has no spelling in the module. The argument says why, to follow "because"."""


class EffectSpeller(TypeWriter):
    """Spells effects for one module, and gathers the imports that the spellings need."""

    def __init__(self, db: Database, module: str) -> None:
        self.db = db
        self.module = module
        self.wanted: list[Wanted] = []
        self.parameters: Mapping[str, Type] | None = None

    def spell(
        self,
        effects: Sequence[Effect],
        parameters: Mapping[str, Type] | None,
        row: Row,
    ) -> list[str]:
        """Some effects of a row, under those of the row's aliases that can stand for them.

        `parameters` are those of a function. Without them, no variable can be written.
        """
        self.parameters = parameters
        names, whole, left = [], set(row.effects), set(effects)
        for alias in sorted(row.aliases, key=lambda it: -it.body.size):
            covered = alias.body.row.effects if isinstance(alias.body, RowArg) else ()
            if not alias.params and whole.issuperset(covered) and not left.isdisjoint(covered):
                with suppress(UnwritableError):
                    names.append(self._alias(alias))
                    left.difference_update(covered)
        style = file_style(self.db, self.module)
        return names + [style.spell(self.write_effect(it)) for it in effects if it in left]

    def imports(self) -> list[Edit]:
        return import_edits(self.db, self.module, self.wanted) or []

    def name_of(self, type_: Con) -> str:
        symbol = lookup(self.db, self.module, "type", type_.name)
        if not type_.module or (symbol and symbol.decl and symbol.decl.module == type_.module):
            return type_.name
        return self._reach(Wanted(type_.module, "type", type_.name))

    def variable(self, type_: Var | Param | Unknown) -> str:
        return type_.name if isinstance(type_, Param) else "?"

    def write(self, type_: Type) -> str:
        if isinstance(type_, Fn) and not type_.params:
            raise UnwritableError("the row would need the type of a function without parameters")
        if not type_.ground and self.parameters is None:
            raise UnwritableError("an actor's row would need a type variable")
        return super().write(type_)

    def tail(self, row: Row) -> str:
        return Printer([row]).tail(row)

    def head_of(self, effect: Effect) -> str:
        head = effect.head
        symbol = lookup(self.db, self.module, "effect", head)
        if head in PREDECLARED_HEADS or (symbol is not None and symbol.kind != "alias"):
            return head
        return self._reach(Wanted(_declarer(self.db, self.module, head), "effect", head))

    def argument(self, type_: Type, effect: Effect) -> str:
        """As an effect's argument, a parameter's name means that parameter's type."""
        parameters = self.parameters or {}
        if not isinstance(type_, Param) or parameters.get(type_.name, type_) == type_:
            return self.write(type_)
        for name, parameter in parameters.items():
            if parameter == type_:
                return name
        raise UnwritableError(f"in `{show_effect(effect)}`, `{type_.name}` would mean a parameter")

    def _alias(self, alias: AliasName) -> str:
        written = written_as(self.db, self.module, "effect", alias.module, alias.name)
        return written or self._reach(Wanted(alias.module, "effect", alias.name))

    def _reach(self, name: Wanted) -> str:
        """Use the qualifier that the module has, or else import the name, or else its module."""
        if exported(self.db, *name) is None:
            raise UnwritableError(
                f"a row in `{self.module}` would need `{name.name}`, which is private to"
                f" `{name.owner}`: mark it `pub`"
            )
        qualifier = qualifiers(self.db, self.module).get(name.owner)
        if qualifier is None:
            if name.name not in PREDECLARED_ADTS and self._import(name):
                return name.name
            qualifier = qualifier_of(name.owner)
            if not self._import(Wanted(name.owner, "qualifier", qualifier)):
                raise UnwritableError(
                    f"a row in `{self.module}` would need `{name.name}`, which cannot be imported"
                    f" from `{name.owner}`"
                )
        return f"{qualifier}.{name.name}"

    def _import(self, name: Wanted) -> bool:
        if name not in self.wanted:
            if import_edits(self.db, self.module, [*self.wanted, name]) is None:
                return False
            self.wanted.append(name)
        return True


@query
def _declarer(db: Database, module: str, head: str) -> str:
    """The nearest module among the imports that exports a head, or else that keeps it private."""
    private = None
    for owner in import_closure(db, [module]):
        for binding in own_name(db, owner, head):
            if binding.namespace == "effect" and binding.symbol.kind != "alias":
                if binding.public:
                    return owner
                private = private or owner
    return private or module
