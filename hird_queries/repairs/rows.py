"""The repairs of rows and actor summaries."""

from __future__ import annotations

from bisect import bisect_right
from functools import partial

from hird_db import Database
from hird_queries.ids import DeclId
from hird_queries.infer.messages import source_row
from hird_queries.repairs.effect_spelling import EffectSpeller, UnwritableError
from hird_queries.repairs.model import Edit, Plan, Refusal, RowChange
from hird_queries.repairs.propagation import propagate
from hird_queries.repairs.row_edits import row_edits
from hird_queries.repairs.row_sites import RowSite, present_findings, sites_of, summary_of, unit_of
from hird_queries.repairs.site import Site
from hird_queries.resolve.outline import infers
from hird_queries.sources import source_of
from hird_queries.types.display import Printer, in_display_order, show_effect
from hird_queries.types.interfaces import function_signature
from hird_queries.types.predeclared import needs_a_handler
from hird_queries.types.terms import PURE, UNKNOWN_TAIL, Effect, Row, RowParam, Type
from hird_queries.wording import counted, listed


def add_effects_to_row(db: Database, site: Site) -> Plan | Refusal | None:
    found = _wrong_row(db, site)
    if found is None or not _surplus(found[1], found[0].declared):
        return None
    return _plan(db, "add-effects-to-row", propagate(db, *found))


def remove_effects_from_row(db: Database, site: Site) -> Plan | Refusal | None:
    found = _wrong_row(db, site)
    if found is None or _surplus(found[1], found[0].declared):
        return None
    return _plan(db, "remove-effects-from-row", propagate(db, *found))


def update_actor_summary(db: Database, site: Site) -> Plan | Refusal | None:
    summary = summary_of(db, site.decl)
    if summary is None:
        return None
    return _plan(db, "update-actor-summary", {summary.site: Row(tuple(summary.declarers))})


def write_inferred_row(db: Database, site: Site) -> Plan | Refusal | None:
    return written_out(db, site.decl, site.start)


def written_out(db: Database, decl: DeclId, start: int) -> Plan | Refusal | None:
    """The plan that puts the real row in place of the `! {..}` at an offset of a declaration.

    It changes no meaning, but it does declare effects that nobody has yet agreed to.
    """
    summary = summary_of(db, decl)
    sites = (*sites_of(db, decl), *([] if summary is None else [summary.site]))
    site = next((it for it in sites if it.written and it.written.start == start), None)
    if site is None or site.declared.tail is UNKNOWN_TAIL:
        return None
    row, performed = site.declared, present_findings(db, unit_of(db, decl)).performed
    sources = [performed[site]] if site in performed else list(performed.values())
    edits = _edits(db, {site: row}, sources)
    if isinstance(edits, Refusal):
        return edits
    return Plan(
        "write-inferred-row",
        "safe" if row.is_pure else "widens-effects",
        f"Write out the row of `{site.name}`: `{source_row(Printer([row]), row)}`.",
        edits,
        () if row.is_pure else (RowChange(decl.module, site.name, _surplus(row, PURE), ()),),
    )


def _wrong_row(db: Database, site: Site) -> tuple[RowSite, Row] | None:
    """The site whose body holds the diagnostic, and what that body performs."""
    if not (sites := sites_of(db, site.decl)):
        return None
    wrong = sites[bisect_right(sites, site.start, key=lambda it: it.node.start) - 1]
    performed = present_findings(db, unit_of(db, site.decl)).performed.get(wrong)
    return None if performed is None else (wrong, performed)


def _plan(db: Database, id: str, rows: dict[RowSite, Row] | Refusal) -> Plan | Refusal | None:
    """`rows` starts with the site of the diagnostic."""
    if isinstance(rows, Refusal):
        return rows
    if not rows:
        return None
    for site, row in rows.items():
        tools = _unserved_tools(_extra_effects(row, site.declared))
        if site.decl.kind == "fn" and site.name == "main" and tools:
            return Refusal(
                f"no repair is offered, because it would put {listed(tools)} in the row of `main`,"
                " where no tool may remain: give each an arm in a `handle` block"
            )
    # A change passes through a `! {..}`, which needs no edit.
    written = {site: row for site, row in rows.items() if not infers(site.written)}
    if next(iter(rows)) not in written:
        return None
    decls = dict.fromkeys([site.decl for site in rows])
    near = [site.declared for decl in decls for site in sites_of(db, decl)]
    edits = _edits(db, written, [*rows.values(), *near])
    if isinstance(edits, Refusal):
        return edits
    changes = {
        site: RowChange(
            site.decl.module, site.name, _surplus(row, site.declared), _surplus(site.declared, row)
        )
        for site, row in rows.items()
    }
    widens = any(change.added for change in changes.values())
    return Plan(
        id,
        "widens-effects" if widens else "interface",
        _summary([changes[site] for site in written]),
        edits,
        tuple([changes[site] for site in sorted(changes, key=lambda site: _place(db, site))]),
    )


def _edits(db: Database, rows: dict[RowSite, Row], sources: list[Row]) -> list[Edit] | Refusal:
    """New effects are written with the aliases of `sources`, where one of those fits whole."""
    aliases = tuple(dict.fromkeys([alias for source in sources for alias in source.aliases]))
    edits: list[Edit] = []
    spellers: dict[str, EffectSpeller] = {}
    for site, row in rows.items():
        module = site.decl.module
        if module not in spellers:
            spellers[module] = EffectSpeller(db, module)
        named = Row(row.effects, row.tail, aliases)
        spell = partial(spellers[module].spell, parameters=_parameters(db, site), row=named)
        try:
            edits += row_edits(db, site, row, spell)
        except UnwritableError as error:
            return Refusal(f"no repair is offered, because {error}")
    return edits + [edit for speller in spellers.values() for edit in speller.imports()]


def _place(db: Database, site: RowSite) -> tuple[str, int]:
    module = site.decl.module
    return module, source_of(db, module).offset_of(site.decl) + site.node.end


def _extra_effects(row: Row, other: Row) -> list[Effect]:
    return list(in_display_order(list(set(row.effects).difference(other.effects))))


def _surplus(row: Row, other: Row) -> tuple[str, ...]:
    """What one row has and the other lacks, as text. A row variable counts."""
    tail = [row.tail.name] if isinstance(row.tail, RowParam) and row.tail != other.tail else []
    return (*map(show_effect, _extra_effects(row, other)), *tail)


def _unserved_tools(effects: list[Effect]) -> list[str]:
    return [show_effect(effect) for effect in effects if needs_a_handler(effect)]


def _parameters(db: Database, site: RowSite) -> dict[str, Type] | None:
    signature = function_signature(db, site.decl) if site.decl.kind == "fn" else None
    if signature is None:
        return None
    return dict(zip(signature.param_names, signature.type.params, strict=True))


def _summary(changes: list[RowChange]) -> str:
    first, *others = changes
    row = f"the row of `{first.site}`"
    if first.added and first.removed:
        text = f"Replace {listed(first.removed)} with {listed(first.added)} in {row}"
    elif first.added:
        text = f"Add {listed(first.added)} to {row}"
    else:
        text = f"Remove {listed(first.removed)} from {row}"
    return f"{text}, and update {counted(len(others), 'other row')}." if others else f"{text}."
