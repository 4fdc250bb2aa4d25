"""Writing effects in a module that may not yet have their names in scope."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from hird_db import Database, query
from hird_queries.repairs.importing import Wanted, import_edits
from hird_queries.repairs.model import Edit
from hird_queries.repairs.style import file_style
from hird_queries.resolve.exporters import qualifier_of
from hird_queries.resolve.exports import exported, own_name
from hird_queries.resolve.import_graph import import_closure
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import BUILTIN_HEADS
from hird_queries.resolve.visible import qualifiers
from hird_queries.types.display import Printer, TypeWriter, show_effect
from hird_queries.types.predeclared import PREDECLARED_ADTS
from hird_queries.types.terms import Con, Effect, Fn, Param, Row, Type, Unknown, Var


class UnwritableError(Exception):
    """An effect has no spelling in the module. The argument says why, to follow "because"."""


class EffectSpeller(TypeWriter):
    """Spells effects for one module, and gathers the imports that the spellings need."""

    def __init__(self, db: Database, module: str) -> None:
        self.db = db
        self.module = module
        self.wanted: list[Wanted] = []
        self.parameters: Mapping[str, Type] | None = None

    def spell(self, effects: Iterable[Effect], parameters: Mapping[str, Type] | None) -> list[str]:
        """`parameters` are those of a function. Without them, no variable can be written."""
        self.parameters = parameters
        style = file_style(self.db, self.module)
        return [style.spell(self.write_effect(effect)) for effect in effects]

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
        if head in BUILTIN_HEADS or lookup(self.db, self.module, "effect", head) is not None:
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
            if binding.namespace == "effect":
                if binding.public:
                    return owner
                private = private or owner
    return private or module
