"""The JSON form, and the command."""

import json

import pytest

from hird_queries.ids import DeclId
from hird_queries.ir.to_json import declaration_json, module_json
from hird_service.report.deep_json import indented_json
from tests.support import REPO

INT = {"kind": "Var", "name": "n", "type": "Int"}


def test_sugar_is_removed_and_keys_keep_their_order(project):
    project.write("a.hird", "fn f(n: Int) = (); let (m,) = (n,) in -n")
    unit = {"kind": "Tuple", "elems": [], "type": "()"}
    minus = {"kind": "Var", "name": "-", "type": "Int → Int"}
    bind = {"kind": "Bind", "name": "m", "type": "Int"}
    arm = {
        "pattern": {"kind": "Tuple", "elems": [bind], "type": "(Int)"},
        "body": {"kind": "App", "func": minus, "args": [INT], "result_type": "Int"},
    }
    match = {
        "kind": "Match",
        "scrutinee": {"kind": "Tuple", "elems": [INT], "type": "(Int)"},
        "scrutinee_type": "(Int)",
        "arms": [arm],
        "result_type": "Int",
    }
    expected = {
        "kind": "Fn",
        "name": "f",
        "params": [{"name": "n", "type": "Int"}],
        "return_type": "Int",
        "effect_row": "{}",
        "body": {"kind": "Let", "name": "_", "type": "()", "value": unit, "body": match},
    }
    found = module_json(project.db, "A")
    assert json.dumps(found) == json.dumps({"name": "A", "declarations": [expected]})


def test_only_an_annotated_function_keeps_its_type_variables(project):
    header = "(g: t → t ! {e}, x: t)"
    project.write("a.hird", f"fn f{header} → t ! {{e}} = g(x)\nfn h{header} ! {{e}} = g(x)")
    shown = [it["params"][0]["type"] for it in module_json(project.db, "A")["declarations"]]
    assert shown == ["t → t ! {r}", "a → a ! {r}"]


def test_imported_tools_and_extern_modules(project):
    project.write("depot.hird", "pub tool Weigh : Int → Float")
    source = 'use Depot.{Weigh}\nextern module "x/io_ish.erl"\nfn f() ! {Tool<Weigh>} = weigh(1)'
    project.write("a.hird", source)
    found = module_json(project.db, "A")
    assert found["declarations"][0]["body"]["func"]["name"] == "Depot.weigh"
    type_ = "Int → Float ! {Tool<Weigh>}"
    assert list(found.items())[2:] == [
        (
            "imported_tools",
            [{"name": "Depot.weigh", "module": "Depot", "tool": "Weigh", "ty": type_}],
        ),
        ("extern_modules", [{"name": "io_ish", "path": "x/io_ish.erl"}]),
    ]


def test_a_declaration_outlives_errors_and_edits_beside_it(project):
    project.write("a.hird", "fn g() = 1\nfn f() = 2")
    before = declaration_json(project.db, DeclId("A", "fn", "f"))
    project.replace("a.hird", "1", "\n\nmissing")
    assert declaration_json(project.db, DeclId("A", "fn", "g")) is None
    assert declaration_json(project.db, DeclId("A", "fn", "f")) is before


def test_ten_thousand_lets(project):
    project.write("a.hird", "fn f(n: Int) → Int = " + "let _ = n in " * 10_000 + "n")
    assert indented_json(module_json(project.db, "A")).count('"kind": "Let"') == 10_000


@pytest.mark.parametrize("link", ["let _ = n in ", "n + ", "if n < 0 then n else "])
def test_each_link_of_a_long_chain_adds_the_same_amount_of_text(project, link):
    sizes = []
    for links in (50, 100, 150):
        project.write("a.hird", f"fn f(n: Int) → Int = {link * links}n")
        document = module_json(project.db, "A")
        text = indented_json(document)
        assert json.loads(text) == document
        sizes.append(len(text))
    assert sizes[2] - sizes[1] == sizes[1] - sizes[0] > 0


def test_the_command_prints_standard_indented_json(hird):
    done = hird("emit-ast", REPO / "demo/counter_demo.hird", "--json")
    document = json.loads(done.stdout)
    assert (done.returncode, done.stderr, document["name"]) == (0, "", "CounterDemo")
    assert done.stdout == json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def test_the_command_prints_only_the_named_module(hird, tmp_path):
    (tmp_path / "a.hird").write_text("pub fn one() = 1")
    (tmp_path / "b.hird").write_text("use A fn two() = A.one()")
    assert hird("emit-ast", "b.hird").stdout == "module B\n\nuse A\n\nfn two() → Int = A.one()\n"


def test_errors_and_directories_are_refused(hird, tmp_path):
    (tmp_path / "a.hird").write_text("fn f() = missing")
    broken, folder = hird("emit-ast", "a.hird", "--json"), hird("emit-ast", ".")
    assert (broken.returncode, broken.stdout, "C0003" in broken.stderr) == (1, "", True)
    assert (folder.returncode, folder.stdout, "is a directory" in folder.stderr) == (2, "", True)


@pytest.mark.parametrize("command", ["emit-ast", "emit-effect-graph"])
def test_a_failure_puts_nothing_in_a_redirected_document(hird, command):
    done = hird(command, "gone.hird", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("hird: cannot read gone.hird")
