"""What an edit makes the effect graph compute again, and that the answer is never stale."""

from pathlib import Path

import pytest

from hird_queries import sources
from hird_queries.effects.entries import graph_entry
from hird_queries.effects.graph import effect_graph
from hird_queries.effects.graph_json import entry_json, graph_json
from hird_queries.effects.graph_text import graph_text
from hird_queries.ir.lower import lower
from tests.support.project import Project

DEPOT = Path(__file__).parent / "golden" / "depot"


@pytest.fixture
def depot():
    return Project({path.name: path.read_text(encoding="utf-8") for path in DEPOT.glob("*.hird")})


def forms(project):
    return effect_graph(project.db), graph_json(project.db), graph_text(project.db)


def names(trace, query):
    return sorted(decl.name for decl in trace.keys_of(query))


def test_only_supervisors_and_declarations_with_blocks_are_lowered(depot):
    with depot.trace() as ran:
        forms(depot)
    assert names(ran, lower) == ["Clerk", "ClerkSup", "later", "main", "served"]


@pytest.mark.parametrize(
    ("file", "old", "new", "described", "printed"),
    [
        ("depot.hird", "module Depot\n", "module Depot\n\n// Moved.\n", [], []),
        ("depot.hird", "= 1.5", "=\n  2.5", ["fixed"], []),
        ("depot.hird", "Stock.scale", "fixed", ["main"], ["main"]),
        ("depot.hird", "intensity: 3", "intensity: 4", ["ClerkSup"], ["ClerkSup"]),
        ("stock.hird", "native/", "other/", None, []),
        ("stock.hird", "Closed(Int)", "Closed(Unused)", None, ["Reason", "Unused"]),
    ],
)
def test_an_edit_costs_what_it_reaches(depot, file, old, new, described, printed):
    before = forms(depot)
    depot.replace(file, old, new)
    with depot.trace() as ran:
        after = forms(depot)
    assert described is None or names(ran, graph_entry) == described
    assert names(ran, entry_json) == printed
    assert before != after == forms(Project(depot.files))


def test_a_broken_declaration_is_left_out_until_it_is_mended(depot):
    before = forms(depot)
    depot.replace("depot.hird", "(pair.a, x)", "(pair.c, x)")
    listed = [node["name"] for node in effect_graph(depot.db)["modules"]["Depot"]["functions"]]
    assert listed == ["fixed", "written", "served", "later", "main"]
    depot.replace("depot.hird", "(pair.c, x)", "(pair.a, x)")
    assert forms(depot) == before


def test_a_module_outside_the_program_has_no_entry(depot):
    sources.set_program(depot.db, ("Depot",))
    assert list(effect_graph(depot.db)["modules"]) == ["Depot"]
