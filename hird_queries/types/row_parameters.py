"""Which parameters of a type or an alias stand for rows.

Nothing marks one. A parameter is a row if its declaration puts it in a row, or passes it to a row
parameter of another declaration.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_db import Database, firewall
from hird_queries import ranks
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.resolve.lookup import lookup, member_of
from hird_queries.resolve.outline import distinct_names
from hird_queries.resolve.symbols import Namespace, Symbol
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type, bare_variable
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import children

_Parameter = tuple[DeclId, int]
_KINDS: Final = ("type", "alias", "effect_alias")
_NONE: Final[frozenset[int]] = frozenset()


def row_parameters(db: Database, symbol: Symbol | None) -> frozenset[int]:
    """The positions of the arguments of a type or an effect that are rows."""
    if symbol is None or symbol.decl is None or not symbol.arity:
        return _NONE
    return declared_row_parameters(db, symbol.decl)


@firewall(ranks.ALIAS)
def declared_row_parameters(db: Database, decl: DeclId) -> frozenset[int]:
    """Edits that leave each parameter the same kind of thing leave this equal."""
    return _in_module(db, decl.module).get(decl, _NONE)


def row_parameter_names(db: Database, decl: DeclId, params: tuple[str, ...]) -> list[str]:
    rows = declared_row_parameters(db, decl) if params else _NONE
    return [name for index, name in enumerate(params) if index in rows]


@firewall(ranks.ALIAS)
def _in_module(db: Database, module: str) -> dict[DeclId, frozenset[int]]:
    """All at once, because a module's types may pass a row round in a cycle."""
    rows: list[_Parameter] = []
    passed_by: dict[_Parameter, list[_Parameter]] = {}
    for decl in module_decls(db, module) or ():
        node = parse(db, decl) if decl.kind in _KINDS else None
        if not isinstance(node, tree.TypeDecl | tree.AliasDecl) or not node.params:
            continue
        positions = {name: index for index, name in enumerate(distinct_names(node.params))}
        for variable, receiver in _uses(db, module, node):
            if variable not in positions:
                continue
            own = decl, positions[variable]
            if receiver is not None and receiver[0].module == module:
                passed_by.setdefault(receiver, []).append(own)
            elif receiver is None or receiver[1] in declared_row_parameters(db, receiver[0]):
                rows.append(own)
    found: dict[DeclId, frozenset[int]] = {}
    for decl, index in closure(rows, lambda it: passed_by.get(it, ())):
        found[decl] = found.get(decl, _NONE) | {index}
    return found


def _uses(
    db: Database, module: str, root: tree.Node
) -> Iterator[tuple[str | None, _Parameter | None]]:
    """Each variable that is in a row, with None, or is an argument, with the parameter it fills."""
    pending, entries = [root], set[tree.Node]()
    for node in pending:  # It grows on the way.
        if isinstance(node, tree.RowExpr):
            entries.update(map(bare_type, node.entries))
            yield from ((bare_variable(entry), None) for entry in node.entries)
        elif isinstance(node, tree.TypeName) and node.args:
            # As a row argument, an effect alias may stand where a type would.
            symbol = None if node in entries else symbol_named(db, module, "type", node)
            symbol = symbol or symbol_named(db, module, "effect", node)
            if symbol is not None and symbol.decl is not None:
                for index, arg in enumerate(node.args):
                    yield bare_variable(arg), (symbol.decl, index)
        ignored = set(node.rows[1:] if isinstance(node, tree.TypeArrow) else ())
        pending += [child for child in children(node) if child not in ignored]


def symbol_named(
    db: Database, module: str, namespace: Namespace, node: tree.TypeName
) -> Symbol | None:
    """What a name in a type or a row means, if a module declares it."""
    if node.qualifier is None:
        return lookup(db, module, namespace, node.name.text)
    owner = lookup(db, module, "qualifier", node.qualifier.text)
    return None if owner is None else member_of(db, owner, namespace, node.name.text)
