"""The names that can be written at a place, and how to write a given definition there."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator

from hird_db import Database, query
from hird_queries.resolve.lookup import lookup, scope
from hird_queries.resolve.symbols import BUILTIN_HEADS, BUILTIN_TYPES, Namespace, Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.visit import children, descendants
from hird_queries.types.predeclared import PREDECLARED_ADTS, PREDECLARED_VALUES


@query
def top_level_names(db: Database, module: str, namespace: Namespace) -> OrderedDict[str, Symbol]:
    """What a module defines, imports or has predeclared. Editing a body leaves it equal."""
    names = OrderedDict(_predeclared(namespace))
    for (space, name), binding in scope(db, module).bindings.items():
        if space == namespace:
            names[name] = binding.symbol
    return names


def _predeclared(namespace: Namespace) -> dict[str, Symbol]:
    if namespace == "value":
        return {name: value.symbol for name, value in PREDECLARED_VALUES.items()}
    if namespace == "type":
        arities = BUILTIN_TYPES | {name: len(adt.params) for name, adt in PREDECLARED_ADTS.items()}
        return {name: Symbol("adt", name, None, arity) for name, arity in arities.items()}
    if namespace == "effect":
        return {name: Symbol("effect", name, None, arity) for name, arity in BUILTIN_HEADS.items()}
    return {}


def written_as(
    db: Database, module: str, namespace: Namespace, owner: str, name: str
) -> str | None:
    """How `module` can write a name that `owner` defines, as its imports stand: `x` or `Q.x`."""
    symbol = lookup(db, module, namespace, name)
    if symbol is not None and symbol.decl is not None and symbol.decl.module == owner:
        return name
    qualifier = qualifiers(db, module).get(owner)
    if qualifier is None or namespace in ("actor", "supervisor"):
        return None
    binding = scope(db, owner).bindings.get((namespace, name))
    return f"{qualifier}.{name}" if binding is not None and binding.public else None


@query
def qualifiers(db: Database, module: str) -> OrderedDict[str, str]:
    """The first qualifier by which `module` knows each module that has one."""
    found: OrderedDict[str, str] = OrderedDict()
    for (namespace, name), binding in scope(db, module).bindings.items():
        if namespace == "qualifier":
            found.setdefault(binding.symbol.name, name)
    return found


def locals_at(declaration: tree.Decl, offset: int) -> dict[str, tree.Name | tree.BindPat]:
    """The locals in scope at an offset from the declaration's start, each with its binder."""
    found: dict[str, tree.Name | tree.BindPat] = {}
    node: tree.Node | None = declaration
    while node is not None:
        for binder in _binders(node, offset):
            found[binder.text if isinstance(binder, tree.Name) else binder.name] = binder
        node = next((child for child in children(node) if child.start <= offset <= child.end), None)
    return found


def _binders(node: tree.Node, offset: int) -> Iterator[tree.Name | tree.BindPat]:
    """What `node` itself binds at an offset inside it."""
    patterns: list[tree.Pattern] = []
    if isinstance(node, tree.FnDecl | tree.FnMember) and offset > node.signature.end:
        yield from (param.name for param in node.signature.params)
    elif isinstance(node, tree.Lambda) and offset > node.params[-1].end:
        yield from node.params
    elif isinstance(node, tree.MatchArm) and offset > node.pattern.end:
        patterns = [node.pattern]
    elif isinstance(node, tree.HandlerMember) and offset > node.state.end:
        patterns = [node.message, node.state]
    elif isinstance(node, tree.Chain):
        lets = [step for step in node.steps if isinstance(step, tree.LetStep)]
        patterns = [step.pattern for step in lets if step.end <= offset]
    for pattern in patterns:
        yield from (part for part in descendants(pattern) if isinstance(part, tree.BindPat))
