"""Carrying a change of one row to every row that it reaches.

A reached row gains what its body newly performs and loses what its body no longer does. A fault
that it already had is left to its own diagnostic, so one plan never mixes in another's effects.
"""

from __future__ import annotations

from collections import Counter
from heapq import heappop, heappush
from typing import NamedTuple

from hird_db import Database, query
from hird_queries.graphs import components
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.infer.functions import inferred_type
from hird_queries.infer.groups import Group
from hird_queries.infer.row_fixpoint import MAX_GROWTH
from hird_queries.repairs.model import Refusal
from hird_queries.repairs.plain_calls import counted_rows
from hird_queries.repairs.row_sites import (
    Findings,
    RowSite,
    findings_assuming,
    present_findings,
    sites_of,
    summary_of,
    unit_of,
)
from hird_queries.resolve.index import callers_of
from hird_queries.resolve.outline import has_syntax_error
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.sources import module_decls, program_modules
from hird_queries.syntax.parse import parse
from hird_queries.types.interfaces import function_signature
from hird_queries.types.terms import UNKNOWN_TAIL, Effect, Fn, Row, Type


def propagate(db: Database, origin: RowSite, row: Row) -> dict[RowSite, Row] | Refusal:
    """The new row of each site that changes when `origin` is given `row`, the origin first."""
    return _Propagation(db, origin).run(row)


class _CallOrder(NamedTuple):
    components: list[list[DeclId]]
    """The sets of mutually recursive declarations, each after those that it names."""
    rank: dict[DeclId, int]
    """The index of each declaration's component."""


@query
def _call_order(db: Database) -> _CallOrder:
    edges = {
        decl: _functions_named(db, decl)
        for module in program_modules(db)
        for decl in module_decls(db, module) or ()
        if decl.kind in KINDS_WITH_BODIES
    }
    found = components(edges)
    return _CallOrder(found, {decl: rank for rank, group in enumerate(found) for decl in group})


@query
def _functions_named(db: Database, decl: DeclId) -> tuple[DeclId, ...]:
    """Asked of every declaration, so it reads the resolver and builds no index."""
    node = parse(db, decl)
    symbols = () if node is None else resolve_bodies(db, decl.module, node).symbols().values()
    return tuple(sorted({it.decl for it in symbols if it.decl and it.decl.kind == "fn"}))


class _Propagation:
    def __init__(self, db: Database, origin: RowSite) -> None:
        self.db = db
        self.origin = origin
        self.graph = _call_order(db)
        self.rows: dict[RowSite, Row] = {}
        self.function_rows: dict[DeclId, Row] = {}
        self.types: dict[DeclId, Type] = {}
        self.retyped_callees: dict[DeclId, set[DeclId]] = {}
        self.findings: dict[Group, Findings] = {}
        self.pending: list[tuple[int, Group]] = []
        self.queued: set[Group] = set()
        self.entered = {self.graph.rank[origin.decl]}

    def run(self, row: Row) -> dict[RowSite, Row] | Refusal:
        self._assume(self.origin, row)
        visits: Counter[Group] = Counter()
        while self.pending:
            rank, unit = heappop(self.pending)
            self.queued.remove(unit)
            if rank not in self.entered:
                self.entered.add(rank)
                self._forget_lost_effects(self.graph.components[rank])
            visits[unit] += 1
            if not self._count(unit) and not self._infer(unit, visits[unit]):
                return Refusal(
                    f"no repair is offered, because the row of `{unit[0].name}` would never settle:"
                    " its effects change with each recursive call"
                )
        changed = {site: row for site, row in self.rows.items() if row != site.declared}
        return self._impurity() or changed | self._summaries(changed)

    def _count(self, unit: Group) -> bool:
        """Bring a unit up to date without inferring it. False if that cannot be done."""
        decl, before = unit[0], present_findings(self.db, unit)
        callees = self.retyped_callees.get(decl, set())
        recursive = decl in callees or len(self.graph.components[self.graph.rank[decl]]) > 1
        if recursive or before.inferred:
            return False
        assumed = {f: self.function_rows[f] for f in callees if f in self.function_rows}
        rows = counted_rows(self.db, decl, assumed) if len(assumed) == len(callees) else None
        for site, row in (rows or {}).items():
            self._assume(site, _shifted(site.declared, before.performed[site], row))
        return rows is not None

    def _infer(self, unit: Group, visit: int) -> bool:
        """Bring a unit up to date with the assumptions. False if it shows no sign of settling."""
        before = present_findings(self.db, unit).performed
        found = findings_assuming(self.db, unit, self.types, self.function_rows)
        self.findings[unit] = found
        for decl, type_ in found.inferred.items():
            if type_ != (self.types.get(decl) or inferred_type(self.db, decl)):
                self._retype(decl, type_)
        steps = len(self.graph.components[self.graph.rank[unit[0]]])
        for site in [site for decl in unit for site in sites_of(self.db, decl)]:
            old, new = before.get(site), found.performed.get(site)
            if old is not None and new is not None:
                row = new if site == self.origin else _shifted(site.declared, old, new)
                generic = sum(not effect.ground for effect in row.effects)
                if visit > 2 and generic > len(old.effects) + MAX_GROWTH:
                    return False
                steps += len(row.effects) - generic
                self._assume(site, row)
            elif site != self.origin:
                self._assume(site, site.declared)
        return visit <= steps + MAX_GROWTH

    def _assume(self, site: RowSite, row: Row) -> None:
        if row == self.rows.get(site, site.declared):
            return
        self.rows[site] = row
        signature = function_signature(self.db, site.decl) if site.decl.kind == "fn" else None
        if signature is None:
            return
        self.function_rows[site.decl] = row
        if site.signature is not None and site.signature.result is None:
            self._enqueue(site.decl)
        else:
            self._retype(site.decl, Fn(signature.type.params, signature.type.result, row))

    def _retype(self, function: DeclId, type_: Type) -> None:
        self.types[function] = type_
        itself = {function}.intersection(_functions_named(self.db, function))
        for user in (*callers_of(self.db, function), *itself):
            if not has_syntax_error(self.db, user):
                self.retyped_callees.setdefault(user, set()).add(function)
                self._enqueue(user)

    def _enqueue(self, decl: DeclId) -> None:
        unit = unit_of(self.db, decl)
        if unit not in self.queued:
            self.queued.add(unit)
            heappush(self.pending, (self.graph.rank[decl], unit))

    def _forget_lost_effects(self, component: list[DeclId]) -> None:
        """Recursive functions would keep an effect alive for each other after its source is gone.

        So they start without what their callees lost, and get back only what they still perform.
        """
        callees = {callee for decl in component for callee in _functions_named(self.db, decl)}
        if component[0] not in callees:
            return
        lost: set[Effect] = set()
        for callee in callees.intersection(self.function_rows):
            declared = sites_of(self.db, callee)[0].declared
            lost |= set(declared.effects).difference(self.function_rows[callee].effects)
        generic_heads = {effect.head for effect in lost if not effect.ground}
        for site in [site for decl in component for site in sites_of(self.db, decl)]:
            effects, tail = site.declared.effects, site.declared.tail
            kept = tuple([e for e in effects if e not in lost and e.head not in generic_heads])
            if len(kept) < len(effects) and tail is not UNKNOWN_TAIL:
                self._assume(site, Row(kept, tail))
                self._enqueue(site.decl)

    def _impurity(self) -> Refusal | None:
        for unit, found in self.findings.items():
            before = present_findings(self.db, unit).impure
            for place, problem in found.impure.items():
                if place not in before:
                    owner = place[0].name
                    where = (
                        f"an `install` handler in `{owner}`"
                        if problem.code == "C0051"
                        else f"`start_args` in supervisor `{owner}`"
                    )
                    return Refusal(
                        f"no repair is offered, because the new effects would reach {where},"
                        " where they are not allowed: handle them before they get there"
                    )
        return None

    def _summaries(self, changed: dict[RowSite, Row]) -> dict[RowSite, Row]:
        shifts: dict[DeclId, Counter[Effect]] = {}
        for site, row in changed.items():
            if site.decl.kind == "actor":
                shift = shifts.setdefault(site.decl, Counter())
                shift.update(row.effects)
                shift.subtract(site.declared.effects)
        summaries: dict[RowSite, Row] = {}
        for decl, shift in shifts.items():
            summary = summary_of(self.db, decl)
            if summary is not None:
                old = Row(tuple([e for e in shift if summary.declarers[e]]))
                new = Row(tuple([e for e in shift if summary.declarers[e] + shift[e]]))
                row = _shifted(summary.site.declared, old, new)
                if row != summary.site.declared:
                    summaries[summary.site] = row
        return summaries


def _shifted(declared: Row, old: Row, new: Row) -> Row:
    """The declared row, changed as its body's row changes from `old` to `new`."""
    before, after = set(old.effects), set(new.effects)
    kept = [effect for effect in declared.effects if effect in after or effect not in before]
    gained = [effect for effect in new.effects if effect not in before]
    tail = declared.tail if old.tail == new.tail else new.tail
    return Row(tuple(dict.fromkeys([*kept, *gained])), tail)
