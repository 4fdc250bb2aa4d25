"""The names that one declaration defines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, assert_never

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.ids import DeclId
from hird_queries.names import is_upper, snake
from hird_queries.resolve.symbols import (
    BUILTIN_HEADS,
    BUILTIN_TYPES,
    Binding,
    Namespace,
    Symbol,
    SymbolKind,
)
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse

_NAMESPACE_OF_KIND: Final[dict[str, Namespace]] = {
    "fn": "value",
    "extern": "value",
    "type": "type",
    "alias": "type",
    "tool": "type",
    "effect": "effect",
    "effect_alias": "effect",
    "actor": "actor",
    "supervisor": "supervisor",
}


@firewall(ranks.OUTLINE)
def outline(db: Database, decl: DeclId) -> tuple[Binding, ...]:
    """The names that `decl` defines. Editing a body or a signature's types leaves them equal."""
    return tuple([binding for binding, _ in definitions_in(decl, parse(db, decl))])


@firewall(ranks.OUTLINE)
def has_syntax_error(db: Database, decl: DeclId) -> bool:
    return isinstance(parse(db, decl), tree.BrokenDecl)


@firewall(ranks.OUTLINE)
def hidden_constructors(db: Database, decl: DeclId) -> tuple[Binding, ...]:
    """The constructors of an opaque type, as the importers of that type hold them."""
    return tuple([b._replace(namespace="opaque") for b in outline(db, decl) if not b.public])


def definitions_in(decl: DeclId, node: tree.Decl | None) -> list[tuple[Binding, tree.Name]]:
    """The bindings of `outline`, in its order, each with the name that defines it."""
    if isinstance(node, tree.BrokenDecl):
        return [
            (binding, name)
            for binding, name in _left_by_error(decl, node)
            if may_be_hidden(binding.namespace, binding.name)
        ]
    if node is None or isinstance(node, tree.ModuleLine | tree.UseDecl | tree.ExternModuleDecl):
        return []
    if isinstance(node, tree.TestDecl):
        return []
    found: list[tuple[Binding, tree.Name]] = []
    public = node.public

    def define(namespace: Namespace, kind: SymbolKind, name: tree.Name, arity: int = 0) -> None:
        if namespace == "type" and name.text in BUILTIN_TYPES:
            kind = "broken"
        symbol = Symbol(kind, name.text, decl, arity)
        found.append((Binding(namespace, name.text, symbol, public), name))

    if isinstance(node, tree.FnDecl):
        complete = node.signature.result is not None and not infers(node.signature.row)
        define("value", "function" if complete else "inferred", node.name)
    elif isinstance(node, tree.ExternDecl):
        define("value", "extern", node.name)
    elif isinstance(node, tree.TypeDecl):
        define("type", "adt", node.name, len(distinct_names(node.params)))
        public = public and not node.opaque
        for ctor in node.ctors:
            define("value", "constructor", ctor.name)
    elif isinstance(node, tree.AliasDecl):
        if not isinstance(node.body, tree.RowExpr):
            define("type", "alias", node.name, len(distinct_names(node.params)))
        elif node.name.text not in BUILTIN_HEADS:
            define("effect", "alias", node.name, len(distinct_names(node.params)))
    elif isinstance(node, tree.ToolDecl):
        define("type", "tool", node.name)
        function = tree.Name(node.name.start, node.name.end, snake(node.name.text))
        define("value", "tool_function", function)
    elif isinstance(node, tree.EffectDecl):
        if node.name.text not in BUILTIN_HEADS:
            define("effect", "effect", node.name, len(node.params))
    elif isinstance(node, tree.SupervisorDecl):
        define("supervisor", "supervisor", node.name)
    elif isinstance(node, tree.ActorDecl):
        define("actor", "actor", node.name)
        message = message_declaration(node)
        if message is not None:
            define("type", "adt", message.name)
            for ctor in message.ctors:
                define("value", "constructor", ctor.name)
        for member in node.members:
            ctors = member.ctors if isinstance(member, tree.TypeMember) else None
            if ctors and (message is None or ctors is not message.ctors):
                found += [_broken("value", ctor.name, decl, public) for ctor in ctors]
    else:
        assert_never(node)
    return found


def message_declaration(actor: tree.ActorDecl) -> tree.TypeDecl | None:
    """The type that an actor's first `message` member declares, if that is well formed."""
    for member in actor.members:
        if isinstance(member, tree.HandlerMember) or member.name.text != "message":
            continue
        if isinstance(member, tree.FnMember) or not isinstance(head := member.type, tree.TypeName):
            return None
        if head.qualifier is not None or head.args or not is_upper(head.name.text):
            return None
        ctors = member.ctors or ()
        return tree.TypeDecl(member.start, member.end, actor.public, head.name, False, (), ctors)
    return None


def infers(row: tree.RowExpr | None) -> bool:
    """Whether a row is written `! {..}`."""
    return row is not None and row.inferred


def distinct_names(names: tuple[tree.Name, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([name.text for name in names]))


def may_be_hidden(namespace: Namespace, name: str) -> bool:
    """Whether a name left by an error takes effect: built-in types and heads are never hidden."""
    if namespace == "type":
        return name not in BUILTIN_TYPES
    return namespace != "effect" or name not in BUILTIN_HEADS


def _left_by_error(decl: DeclId, node: tree.BrokenDecl) -> Iterator[tuple[Binding, tree.Name]]:
    namespace, name = _NAMESPACE_OF_KIND.get(node.kind), node.name
    if namespace is None:
        return
    if name is not None:
        if node.signature is not None and node.signature.result is not None:
            symbol = Symbol("function", name.text, decl)
            yield Binding("value", name.text, symbol, node.public), name
        else:
            yield _broken(namespace, name, decl, node.public)
        if node.kind == "tool":
            function = tree.Name(name.start, name.end, snake(name.text))
            yield _broken("value", function, decl, node.public)
    if node.message is not None:
        yield _broken("type", node.message, decl, node.public)
    for ctor in node.names:
        yield _broken("value", ctor, decl, node.public)


def _broken(
    namespace: Namespace, name: tree.Name, decl: DeclId, public: bool
) -> tuple[Binding, tree.Name]:
    return Binding(namespace, name.text, Symbol("broken", name.text, decl), public, True), name
