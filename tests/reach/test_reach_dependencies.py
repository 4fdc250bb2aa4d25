"""`hird graph`."""

import re

import pytest

from hird_queries.ids import DeclId
from hird_queries.ir.lower import lower, lower_partly
from hird_queries.ir.walk import descendants
from hird_queries.reach.dependencies import dependencies
from hird_queries.reach.references import references
from tests.support import REPO
from tests.support.project import Project
from tests.support.schemas import valid

LIB = """\
pub tool Say : { text: String } → ()
pub
fn twice(f: (Int) → Int ! {e}, n: Int) → Int ! {e} = f(f(n))
pub fn inc(n: Int) → Int = n + 1
"""
APP = """\
use Lib as L
use Lib.{Say, inc}
fn mute(args: { text: String }) → () = ()
fn main() → () =
  let _ = L.twice(inc, inc(inc(1))) in
  handle { Tool<Say> → mute } in say({ text: "hi" })
"""


def edges_of(project):
    return [(edge.source, edge.target, edge.kind) for edge in dependencies(project.db).edges]


def test_modules_nodes_and_edges(hird, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/lib.hird").write_text(LIB, "utf-8")
    (tmp_path / "src/app.hird").write_text(APP, "utf-8")
    found = valid("graph", hird("graph", "--json", "src/app.hird").stdout)
    assert found["ok"], found["diagnostics"]
    assert found["modules"][0]["imports"] == [
        {"module": "Lib", "file": "src/lib.hird", "qualifier": "L", "members": []},
        {"module": "Lib", "file": "src/lib.hird", "qualifier": None, "members": ["Say", "inc"]},
    ]
    assert [(it["id"], it["line"], it["public"], it["effects"]) for it in found["nodes"]] == [
        ("function:App.main", 4, False, "{}"),
        ("function:App.mute", 3, False, "{}"),
        ("function:Lib.inc", 4, True, "{}"),
        ("function:Lib.twice", 3, True, "{r}"),
        ("tool:Lib.Say", 1, True, "{Tool<Say>}"),
    ]
    edges = [
        (it["to"], it["kind"], [(site["line"], site["column"]) for site in it["sites"]])
        for it in found["edges"]
    ]
    assert edges == [
        ("function:App.mute", "handler", [(6, 24)]),
        ("function:Lib.inc", "call", [(5, 24), (5, 28)]),
        ("function:Lib.inc", "reference", [(5, 19)]),
        ("function:Lib.twice", "call", [(5, 11)]),
        ("tool:Lib.Say", "call", [(6, 34)]),
    ]
    text = hird("graph", "src").stdout
    assert "module App  src/app.hird\n  use Lib as L\n  use Lib.{Say, inc}\n" in text
    assert "  call      function:Lib.inc  at 5:24, 5:28\n" in text


def test_a_broken_program_keeps_its_nodes(hird, tmp_path):
    (tmp_path / "a.hird").write_text("use Gone\nfn f() = 1\nfn g() -> () = f()\npub fn h( =\n")
    (tmp_path / "b.hird").write_bytes(b"\xff")
    (tmp_path / "c.hird").write_text("")
    result = hird("graph", "--json")
    found = valid("graph", result.stdout)
    assert (result.returncode, found["ok"], found["edges"]) == (1, False, [])
    assert [(it["name"], it["ok"]) for it in found["modules"]] == [
        ("A", False),
        ("B", False),
        ("C", True),
    ]
    assert found["modules"][0]["imports"][0]["file"] is None
    assert [(it["name"], it["effects"]) for it in found["nodes"]] == [
        ("f", "{}"),
        ("g", "{}"),
        ("h", "?"),
    ]


@pytest.mark.parametrize(
    "callee", ["fn f(", "fn f() -> Nope = 1", "fn f() = nope", "fn f() = 1\nfn f() = 2"]
)
def test_the_callers_of_a_broken_function_are_found(callee):
    project = Project({"a.hird": f"fn one() = 1\nfn g() -> Int = f() + one()\n{callee}\n"})
    assert [node.name for node in dependencies(project.db).nodes] == ["f", "g", "one"]
    assert edges_of(project) == [
        ("function:A.g", "function:A.f", "call"),
        ("function:A.g", "function:A.one", "call"),
    ]


def test_a_broken_callee_costs_its_callers_no_edge():
    files = [*(REPO / "demo/agent_fleet").glob("*.hird"), REPO / "conformance/run/timer_reply.hird"]
    texts = {path.name: path.read_text("utf-8") for path in files}
    project = Project({**texts, "lib.hird": LIB, "app.hird": APP})
    whole = edges_of(project)
    kinds = {kind for _, _, kind in whole}
    assert kinds == {"call", "reference", "handler", "spawn", "send", "supervise", "child"}
    for name, text in dict(project.files).items():
        for function in re.findall(r"^fn (\w+)", text, re.MULTILINE):
            project.write(name, f"{text}\nfn {function}() = 1\n")
            assert edges_of(project) == whole, function
        project.write(name, text)


def test_a_faulty_body_lowers_with_error_nodes():
    project = Project({"a.hird": "fn one() = 1\nfn g() -> Int = nope(spawn(Gone, one()))\n"})
    decl = DeclId("A", "fn", "g")
    assert lower(project.db, decl) is None
    nodes = descendants(lower_partly(project.db, decl).body)
    assert sorted(type(node).__name__ for node in nodes) == [
        "App",
        "App",
        "Error",
        "Error",
        "FunctionRef",
    ]
    assert [(it.kind, it.target.name) for it in references(project.db, decl)] == [("call", "one")]


def test_moving_a_declaration_only_places_it_again():
    project = Project({"lib.hird": LIB, "app.hird": APP})
    dependencies(project.db)
    project.write("app.hird", "\n\n" + APP)
    with project.trace() as ran:
        moved = dependencies(project.db)
    assert "_unplaced" not in ran.keys
    assert list(ran.keys["_module_graph"]) == [("App",)]
    assert moved == dependencies(Project(project.files).db)
