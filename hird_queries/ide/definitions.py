"""What a module defines, each with its kind, signature and doc."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.functions import inferred_type
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.outline import definitions_in, outline
from hird_queries.resolve.symbols import Binding, Namespace, Symbol
from hird_queries.resolve.targets import Target
from hird_queries.sources import module_decls, source_file
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.aliases import alias
from hird_queries.types.definitions import declared_adt
from hird_queries.types.display import Printer, named_types_in, scheme_printer, show, show_scheme
from hird_queries.types.interfaces import actor_signature, tool_signature, value_as_written
from hird_queries.types.predeclared import PREDECLARED_VALUES
from hird_queries.types.signatures import AdtInfo
from hird_queries.types.supervisors import read_supervisor
from hird_queries.types.terms import UNKNOWN, Param, Type

DefinitionKind = Literal[
    "function",
    "extern",
    "type",
    "constructor",
    "type alias",
    "effect",
    "effect alias",
    "tool",
    "tool_function",
    "actor",
    "message_type",
    "message_constructor",
    "supervisor",
]

_KINDS: Final[dict[tuple[str, str], DefinitionKind]] = {
    ("fn", "value"): "function",
    ("extern", "value"): "extern",
    ("type", "type"): "type",
    ("type", "value"): "constructor",
    ("alias", "type"): "type alias",
    ("effect", "effect"): "effect",
    ("effect_alias", "effect"): "effect alias",
    ("tool", "type"): "tool",
    ("tool", "value"): "tool_function",
    ("actor", "actor"): "actor",
    ("actor", "type"): "message_type",
    ("actor", "value"): "message_constructor",
    ("supervisor", "supervisor"): "supervisor",
}
ALIASES: Final = ("type alias", "effect alias")
_VALUE_PREFIXES: Final = {"fn": "fn ", "tool": "fn ", "extern": "extern "}


class Definition(NamedTuple):
    name: str
    kind: DefinitionKind
    namespace: Namespace
    decl: DeclId
    public: bool
    start: int
    """Of the name. A tool's function has its tool's span."""
    end: int
    signature: str
    """What an error leaves unknown shows as `?`."""
    doc: str | None = None

    @property
    def target(self) -> Target:
        return Target(self.namespace, self.name, self.decl)


class Scheme(NamedTuple):
    """A top-level value's generalised type."""

    type: Type
    params: tuple[str, ...] = ()
    """A tool's type parameters, which come first in its quantifier."""

    @property
    def text(self) -> str:
        return show_scheme(self.type, self.params)

    @property
    def printer(self) -> Printer:
        """Names variables as `text` does."""
        return scheme_printer(self.type, self.params)


def module_definitions(db: Database, module: str) -> list[Definition]:
    """In source order, each declaration's own name first."""
    return [found for decl in module_decls(db, module) or () for found in definitions_of(db, decl)]


def definitions_of(db: Database, decl: DeclId, aliases: bool = False) -> list[Definition]:
    """One declaration's definitions, placed in its file. Signatures keep `aliases` if asked to."""
    source, unplaced = source_file(db, decl.module), _unplaced(db, decl, aliases)
    if source is None or not unplaced:
        return []
    base, doc = source.offset_of(decl), source.doc_of(decl)
    return [d._replace(start=base + d.start, end=base + d.end, doc=doc) for d in unplaced]


def definition_of(db: Database, target: Target, aliases: bool = False) -> Definition | None:
    """None unless the target is a top-level name that some module declares."""
    found = () if target.decl is None else definitions_of(db, target.decl, aliases)
    return next((d for d in found if (d.namespace, d.name) == (target.space, target.name)), None)


def kind_of(decl: DeclId, namespace: str) -> DefinitionKind | None:
    """The kind of the names that a declaration puts in a namespace."""
    return _KINDS.get((decl.kind, namespace))


def scheme_of(db: Database, target: Target) -> Scheme:
    """Of a declared or predeclared value. Its type is unknown if it is broken."""
    name, decl = target.name, target.decl
    if decl is None:
        return Scheme(PREDECLARED_VALUES[name].type if name in PREDECLARED_VALUES else UNKNOWN)
    symbols = (it.symbol for it in outline(db, decl) if (it.namespace, it.name) == ("value", name))
    return _scheme(db, decl, next(symbols, Symbol("broken", name, decl)))


def _scheme(db: Database, decl: DeclId, symbol: Symbol) -> Scheme:
    if symbol.kind == "inferred":
        return Scheme(inferred_type(db, decl))
    value = value_as_written(db, symbol)
    tool = tool_signature(db, decl) if decl.kind == "tool" else None
    return Scheme(UNKNOWN if value is None else value.type, tool.params if tool else ())


def declared_types(db: Database, home: str, *types: Type) -> list[Target]:
    """The types in these that some module declares, in the order shown and without repeats.

    `home` may declare `Option` again, and it stays the one type.
    """
    names = dict.fromkeys([(it.module or home, it.name) for it in named_types_in(*types)])
    symbols = [lookup(db, module, "type", name) for module, name in names if module]
    return [Target("type", it.name, it.decl) for it in symbols if it]


@query
def _unplaced(db: Database, decl: DeclId, aliases: bool) -> tuple[Definition, ...]:
    return tuple(_read(db, decl, aliases))


def _read(db: Database, decl: DeclId, aliases: bool) -> Iterator[Definition]:
    node = parse(db, decl)
    named = definitions_in(decl, node)
    if isinstance(node, tree.EffectDecl) and not named:  # It repeats a built-in, so binds nothing.
        symbol = Symbol("effect", decl.name, decl)
        named = [(Binding("effect", decl.name, symbol, node.public), node.name)]
    for binding, name in named:
        namespace = binding.namespace
        if kind := kind_of(decl, namespace):
            signature = _signature(db, decl, binding, aliases)
            yield Definition(
                name.text, kind, namespace, decl, binding.public, name.start, name.end, signature
            )


def _signature(db: Database, decl: DeclId, binding: Binding, aliases: bool) -> str:
    name, node = binding.name, parse(db, decl)
    if binding.namespace == "value":
        scheme = _scheme(db, decl, binding.symbol)
        return f"{_VALUE_PREFIXES.get(decl.kind, '')}{name} : {show_scheme(*scheme, aliases)}"
    if decl.kind == "tool":
        tool = tool_signature(db, decl)
        if tool is None:
            return f"tool {name} : ?"
        shown = [*map(Param, tool.params), tool.input, tool.output]
        printer = Printer(shown, qualify=True, aliases=aliases)
        return f"tool {name} : {printer.type(tool.input)} → {printer.type(tool.output)}"
    if decl.kind == "alias":
        found = alias(db, decl)
        body = show_scheme(found.body, found.params, aliases) if found else "?"
        return f"type alias {name} = {body}"
    if decl.kind == "effect_alias":
        found = alias(db, decl)
        if found is None:
            return f"effect alias {name} = ?"
        body = Printer([found.body], qualify=True, aliases=aliases).type(found.body)
        return f"effect alias {name}{_parameters(list(found.params))} = {body}"
    if binding.namespace == "type":
        info = declared_adt(db, decl)
        return f"type {name if info is None else show_adt(info, aliases)}"
    if isinstance(node, tree.EffectDecl):
        return f"effect {name}{_parameters([param.text for param in node.params])}"
    if isinstance(node, tree.SupervisorDecl):
        return _supervisor(node)
    if isinstance(node, tree.ActorDecl) and (info := declared_adt(db, decl)):
        actor = actor_signature(db, decl)
        state = show(actor.state, aliases) if actor else "?"
        return f"actor {name} — state {state}, message {show_adt(info, aliases)}"
    return f"{decl.kind} {name}"


def show_adt(info: AdtInfo, aliases: bool = False) -> str:
    """`Name<a> = Ctor(a) | …`, as it follows `type` or `message`."""
    fields = [field for ctor in info.constructors for field in ctor.fields]
    printer = Printer(fields, qualify=True, aliases=aliases)
    ctors = [
        f"{ctor.name}({', '.join(map(printer.type, ctor.fields))})" if ctor.fields else ctor.name
        for ctor in info.constructors
    ]
    head = info.name + _parameters(list(info.params))
    return f"{head} = {' | '.join(ctors)}" if ctors else head


def _parameters(names: list[str]) -> str:
    return f"<{', '.join(names)}>" if names else ""


def _supervisor(node: tree.SupervisorDecl) -> str:
    spec = read_supervisor(node, [])
    children = [
        f"{child.id.name if child.id else '?'}: {child.name.name if child.name else '?'}"
        f" ({'' if child.kind == 'actor' else f'{child.kind}, '}{child.restart or '?'})"
        for child in spec.children
    ]
    return (
        f"supervisor {node.name.text} — {spec.strategy or '?'},"
        f" intensity {spec.intensity or '?'}/{spec.period or '?'}s, children: {', '.join(children)}"
    ).rstrip()
