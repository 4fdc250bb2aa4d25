"""What the generated text says. `UPDATE_SNAPSHOTS=1` rewrites the snapshot."""

import os
import re

import pytest

from tests.codegen.erlang_support import program_of, sources_in, texts_of
from tests.support import REPO
from tests.support.project import Project

SNAPSHOTS = REPO / "tests" / "codegen" / "snapshots"

HANDLERS = """
tool Ask : Int → Int
tool Other : Int → Int
type Box = Box(Int → Int)
actor Sink { state: Int, message: Drop = Drop, init: fn() = 0, handle Drop, n = Continue(n) }
fn even(n: Int) → Int = if n == 0 then 1 else odd(n - 1)
fn odd(n: Int) → Int = if n == 0 then 0 else even(n - 1)
fn twice(f: Int → Int, n: Int) → Int = f(f(n))
fn open(box: Box, n: Int) → Int = let Box(f) = box in f(n)
fn hidden(n: Int) → Int = handle { Tool<Other> → even } in other(n)
fn loops_to_hidden(n: Int) → Int = if n == 0 then twice(hidden, n) else loops_to_hidden(n - 1)
fn use_it(given: Int → Int, box: Box, limit: Int, pid: Pid<Drop>) → Int ! {Send<Drop>} =
  send(pid, Drop);
  handle { Tool<Ask> → HANDLER } in ask(1)
"""


def test_the_output_reads_as_in_the_snapshot():
    text = "\n".join(texts_of(Project(sources_in(SNAPSHOTS))).values())
    snapshot = SNAPSHOTS / "stock_room.erl.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("handler", "kind"),
    [
        ("even", "mock"),
        ("λn → n + limit", "mock"),
        ("λn → twice(odd, n + limit)", "mock"),
        ("hidden", "wrapper"),
        ("loops_to_hidden", "wrapper"),
        ("given", "wrapper"),
        ("λn → twice(given, n)", "wrapper"),
        ("λn → open(box, n)", "wrapper"),
        ("λn → send(pid, Drop); n", "wrapper"),
    ],
)
def test_a_handler_is_a_mock_only_if_it_plainly_reaches_nothing(handler, kind):
    text = texts_of(Project({"m.hird": HANDLERS.replace("HANDLER", handler)}))["hird@m"]
    assert re.search(r"\{hird@m, ask\},\s*\{\s*(mock|wrapper)", text)[1] == kind


@pytest.mark.parametrize(
    ("main", "problem"),
    [
        ("fn main(n: Int) → () = ()", "m.hird:2: `main` must take no parameters"),
        ("fn main() = 1", "m.hird:2: `main` must return `()`, but it returns `Int`"),
        ("fn main() ! {Tool<Say>} = say(1)", "m.hird:2: `main` leaves `Tool<Say>` unhandled"),
    ],
)
def test_an_unfit_main_is_a_problem(main, problem):
    [found] = program_of(Project({"m.hird": f"tool Say : Int → ()\n{main}"})).problems
    assert found.startswith(problem)


def test_two_mains_are_a_problem():
    [found] = program_of(Project({"a.hird": "fn main() = ()", "b.hird": "fn main() = ()"})).problems
    assert "a.hird:1, b.hird:1" in found


def test_a_library_has_no_boot_module():
    program = program_of(Project({"a.hird": 'extern module "native/scales.erl"\nfn f() = 1'}))
    assert ([file.name for file in program.files], program.has_main) == (["hird@a"], False)
    assert [(extern.placed.name, extern.placed.path) for extern in program.externs] == [
        ("scales", "native/scales.erl")
    ]
