"""Finding what a body would perform by counting, where that needs no inference.

A call outside every lambda and `handle` block adds its row to the body's and does nothing else.
Without this, a body that calls a thousand faulty functions would be inferred a thousand times.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from attrs import frozen

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing
from hird_queries.infer.typing_record import Typing
from hird_queries.repairs.row_sites import RowSite, present_findings, sites_of, unit_of
from hird_queries.syntax import tree
from hird_queries.syntax.visit import children
from hird_queries.types.terms import Effect, Row
from hird_queries.types.walk import SOLVED


@frozen
class _PlainCalls:
    callers: dict[DeclId, list[RowSite]]
    """For each function with a result type that is only ever called plainly, a site per call."""
    sources: dict[RowSite, Counter[Effect]]
    """How many calls, forms and blocks give each effect to a body."""


def counted_rows(
    db: Database, decl: DeclId, assumed: Mapping[DeclId, Row]
) -> dict[RowSite, Row] | None:
    """What the bodies that call these functions would perform. None if it takes inference."""
    plain = _plain_calls(db, decl)
    shifts: dict[RowSite, Counter[Effect]] = {}
    for function, row in assumed.items():
        declared = sites_of(db, function)[0].declared
        if function not in plain.callers or not (row.ground and declared.ground):
            return None
        for site in plain.callers[function]:
            shift = shifts.setdefault(site, Counter())
            shift.update(row.effects)
            shift.subtract(declared.effects)
    before = present_findings(db, unit_of(db, decl)).performed
    rows: dict[RowSite, Row] = {}
    for site, shift in shifts.items():
        if site in before:
            kept = [effect for effect in before[site].effects if effect not in shift]
            kept += [effect for effect in shift if plain.sources[site][effect] + shift[effect] > 0]
            rows[site] = Row(tuple(kept), before[site].tail)
    return rows


@query
def _plain_calls(db: Database, decl: DeclId) -> _PlainCalls:
    typing = body_typing(db, decl)
    callers: dict[DeclId, list[RowSite]] = {}
    sources: dict[RowSite, Counter[Effect]] = {}
    otherwise_used: set[DeclId] = set()
    for site in sites_of(db, decl):
        assert not isinstance(site.node, tree.ActorDecl)
        rows = typing.body_sources.get(site.node.body, ())
        sources[site] = Counter(effect for row in rows for effect in SOLVED.row(row).effects)
        for function, plainly in _mentions(site.node.body, typing):
            if plainly:
                callers.setdefault(function, []).append(site)
            else:
                otherwise_used.add(function)
    return _PlainCalls(
        {f: sites for f, sites in callers.items() if f not in otherwise_used}, sources
    )


def _mentions(body: tree.Expr, typing: Typing) -> Iterator[tuple[DeclId, bool]]:
    """Each function with a result type that a body names, and whether it is plainly called."""
    called: set[tree.Node] = set()
    pending: list[tuple[tree.Node, bool]] = [(body, True)]
    while pending:
        node, plain = pending.pop()
        symbol = typing.symbols.get(node)
        if symbol is not None and symbol.kind == "function" and symbol.decl is not None:
            yield symbol.decl, plain and node in called
        if isinstance(node, tree.Postfix):
            operands = zip((node.base, *node.suffixes), node.suffixes, strict=False)
            called.update(operand for operand, suffix in operands if isinstance(suffix, tree.Call))
        for child in children(node):
            plain = plain and not isinstance(node, tree.Lambda)
            plain = plain and not isinstance(child, tree.HandleStep)  # It governs what follows.
            pending.append((child, plain))
