"""Comparing a sound program with a baseline, and writing one, for any front."""

from __future__ import annotations

from collections.abc import Set

from hird_queries.effects.diff.compare import Change, Report, compare, report_of
from hird_queries.effects.graph import effect_graph
from hird_queries.effects.graph_json import graph_json
from hird_queries.gate.changes import fact_changes
from hird_queries.gate.facts import Evidence, chain_of, program_facts
from hird_queries.gate.lock import lock_text
from hird_service.operations.extern_facts import extern_facts
from hird_service.workspace.baseline_file import Baseline
from hird_service.workspace.program import Program


def facts_of(program: Program) -> dict[str, Evidence]:
    return {**program.ask(program_facts), **extern_facts(program)}


def compare_with(baseline: Baseline, program: Program) -> Report:
    changes = []
    if baseline.graph is not None:
        changes = compare(baseline.graph, program.ask(effect_graph))["changes"]
    return report_of(changes + reach_changes(baseline.facts, program))


def reach_changes(approved: Set[str] | None, program: Program) -> list[Change]:
    if approved is None:
        return []
    facts = facts_of(program)
    return program.ask(
        lambda db: fact_changes(approved, facts.keys(), lambda fact: chain_of(db, facts[fact]))
    )


def baseline_text(program: Program, *, as_lock: bool) -> str:
    facts = sorted(facts_of(program))
    return lock_text(facts) if as_lock else program.ask(lambda db: graph_json(db, facts))
