"""How the standard modules enter a program, and stay out of what is said about it."""

import json
from pathlib import Path

import pytest

from hird_codegen.erlang.built_in import BuiltIn
from hird_queries import sources
from hird_queries.check import module_diagnostics
from hird_queries.ir.lower import lower
from hird_queries.resolve.symbols import TASKS
from hird_queries.syntax.parse import parse
from hird_queries.types.reach import reachable
from hird_queries.types.terms import Fn
from hird_service.workspace.standard import standard_database, standard_files

STD = Path(standard_files()["Std.List"].path).parent
APP = """\
use Std.List
use Std.Map as Table
use Std.Result.{Result, Ok, Err}
use Std.Sys
pub fn parsed(n: Int) → Result<Int, String> = if n > 0 then Ok(n) else Err("none")
fn say(text: String) → () ! {Tool<Sys.Print>} = Sys.print({ text: text })
fn main() → () ! {Tool<Sys.Print>} =
  let same = Table.from_list([(1, "a"), (2, "b")]) == Table.from_list([(2, "b"), (1, "a")]) in
  let differs = Table.from_list([(1, "a")]) != Table.from_list([(1, "b")]) in
  List.each([if same && differs then "by entries" else "wrong"], say)
"""
PRIMITIVE = 'extern fn size(text: String) → Int = "erlang":"byte_size"\nfn f() → Int = size("")\n'


@pytest.fixture
def app(tmp_path):
    (tmp_path / "app.hird").write_text(APP)
    return tmp_path / "app.hird"


@pytest.fixture
def project(project):
    project.db = standard_database()
    return project


def codes(project):
    return [placed.diagnostic.code for placed in project.check()]


def test_every_form_of_use_runs_and_only_what_is_used_is_built(hird, app):
    done = hird("run", app)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "by entries")
    built = {path.stem for path in (app.parent / "_build/hird").glob("*.beam")}
    assert {"hird@std@list", "hird@std@map", "hird@std@result", "hird@std@sys"} <= built
    assert not {"hird@std@json", "hird_std_json"} & built
    assert str(STD) not in (app.parent / "_build/hird/hird@std@list.erl").read_text()


def test_the_standard_modules_have_no_diagnostics(hird):
    db = standard_database()
    assert {module_diagnostics(db, name) for name in standard_files()} == {()}
    assert hird("check", STD).stderr == f"checked {len(list(STD.glob('*.hird')))} module(s)\n"


def test_every_tool_is_public_and_has_its_built_in_handler():
    db = standard_database()
    decls = [decl for name in standard_files() for decl in sources.module_decls(db, name)]
    for decl in [decl for decl in decls if decl.kind == "tool"]:
        assert parse(db, decl).public, decl
        handler = BuiltIn(decl.module, decl.name)
        if decl.module == "Std.Sys":
            path, start = "erlang/tools/hird_sys.erl", f"\nserve({handler.function},"
        elif handler.in_python:
            path, start = f"python/{handler.target.replace('.', '/')}", handler.function
            path += "/__init__.py" if (STD.parent / path).is_dir() else ".py"
        else:
            path, start = f"erlang/std/{handler.target}.erl", f"\n{handler.function}("
        assert start in (STD.parent / path).read_text(encoding="utf-8"), decl


def test_no_primitive_is_public_or_can_hide_an_effect():
    db = standard_database()
    decls = [decl for name in standard_files() for decl in sources.module_decls(db, name)]
    primitives = [decl for decl in decls if decl.kind == "extern"]
    assert primitives
    for decl in primitives:
        type_ = lower(db, decl).type
        assert not parse(db, decl).public, decl
        of_tasks = decl.module == "Std.Task" or decl.name == "erl_dispatch"
        if decl.module == "Std.Test":  # No build holds it, and `Testing` covers its own processes.
            assert [effect.head for effect in type_.row.effects] in ([], ["Testing"]), decl
            continue
        assert list(type_.row.effects) == [TASKS] * of_tasks, decl
        given = [part for param in type_.params for part, _ in reachable(db, param)]
        for function in [part for part in given if isinstance(part, Fn)]:
            assert function.row.tail is not None and not function.row.effects, decl
            assert function.row.tail == type_.row.tail, decl


@pytest.mark.parametrize("name", ["std.hird", "list.hird", "Std.List.hird", "std.Extra.hird"])
def test_no_file_name_admits_a_primitive(project, name):
    project.write(name, PRIMITIVE)
    assert codes(project) == ["C0065", "C0066"]


def test_a_file_cannot_stand_in_for_a_standard_module(project):
    project.write("Std.List.hird", "pub fn forged() → Int = 1")
    project.write("std.hird", "pub fn own() → Int = 1")
    project.write("app.hird", "use Std\nuse Std.List\nfn f() → Int = Std.own() + List.sum([1])")
    assert codes(project) == []
    project.replace("app.hird", "sum([1])", "forged()")
    assert codes(project) == ["C0024"]


def test_only_a_map_of_data_can_cross_a_tool(project):
    project.write("app.hird", "use Std.Map.{Map}\ntool Save : Map<String, Int> → ()")
    assert codes(project) == []
    project.replace("app.hird", "Int>", "Pid<Int>>")
    [placed] = project.check()
    assert "`Pid<Int>` is a capability" in placed.diagnostic.message


def test_a_standard_module_is_cut_on_first_use_and_discards_nothing(project):
    project.write("other.hird", "fn g() → Int = 1")
    project.write("app.hird", "fn f() → Int = 1")
    assert codes(project) == []
    assert "_standard_source" not in project.db.stats()
    project.write("app.hird", "use Std.List\nfn f() → Int = List.sum([1])")
    with project.trace() as ran:
        assert codes(project) == []
    assert ran.keys["_standard_source"] == [("Std.List",)]
    assert {decl.module for (decl,) in ran.keys["check_declaration"]} == {"App"}


def test_a_check_from_the_disk_cache_agrees(hird, app):
    for _ in range(2):
        assert hird("check", "--no-daemon", app).stderr == "checked 1 module(s)\n"
    app.write_text(APP.replace("List.each", "List.map"))
    assert "C0001" in hird("check", "--no-daemon", app).stderr


def test_reports_list_only_the_programs_modules(hird, app):
    assert list(json.loads(hird("emit-effect-graph", "--json").stdout)["modules"]) == ["App"]
    graph = json.loads(hird("graph", "--json").stdout)
    assert [module["name"] for module in graph["modules"]] == ["App"]
    assert {edge["to"] for edge in graph["edges"]} == {"function:App.say"}
    files = json.loads(hird("size", "--json").stdout)["targets"][0]["files"]
    assert {(it["origin"], it["module"]) for it in files if "@std@" in it["name"]} == {
        ("runtime", None)
    }
    assert '{{"Print"}}' in hird("emit-effect-graph", "--format", "mermaid").stdout


def test_a_new_use_of_print_fails_the_gate(hird, app):
    app.write_text("use Std.Sys.{Print}\nfn main() → () = ()\n")
    assert hird("effect-diff", "--update", "effects.json", app).returncode == 0
    app.write_text('use Std.Sys.{Print}\nfn main() → () ! {Tool<Print>} = print({ text: "" })\n')
    gate = hird("effect-diff", "effects.json", app)
    assert gate.returncode == 1
    assert "Tool<Print>" in gate.stdout


def test_why_shows_a_standard_function_at_its_call(hird, app):
    chain = json.loads(hird("why", "--json", app, "main", "Print").stdout)["chain"]
    assert {step["file"] for step in chain} == {str(app)}
    assert chain[1]["text"] == "`main` has `Std.List.each` call `say`"
    assert chain[-1]["target"] == "Print"


def test_emitted_source_checks_again(hird, app):
    assert (
        json.loads(hird("emit-ast", "--json", app).stdout)["imported_tools"][0]["tool"] == "Print"
    )
    app.write_text(hird("emit-ast", app).stdout)
    assert hird("check", app).stderr == "checked 1 module(s)\n"


@pytest.mark.parametrize(
    ("sibling", "added"), [("other.hird", "use Std.List\n"), ("list.hird", "use List\n")]
)
def test_a_missing_import_prefers_the_programs_own_module(hird, app, sibling, added):
    app.with_name(sibling).write_text("pub fn sum(items: List<Int>) → Int = 0\n")
    app.write_text("fn f() → Int = List.sum([1])\n")
    assert hird("fix").returncode == 0
    assert app.read_text().startswith(added)


def test_a_standard_type_is_imported_but_a_bare_function_is_not(hird, app):
    app.write_text("fn f(json: Json) → Int = first()\n")
    assert hird("fix", "--allow", "placeholder").returncode == 0
    assert app.read_text().startswith("use Std.Json.{Json}\n")
    assert "fn first() → Int" in app.read_text()


@pytest.mark.parametrize(
    ("use", "hint"),
    [
        ("List", "the standard one is `Std.List`"),
        ("Std", "the standard modules are `Std.File`, "),
        ("Std.Set", "the standard modules are `Std.File`, "),
        ("Std.List.map", "write `use Std.List.{map}`"),
        ("Std.Map.{Table}", "`Table` is private to `Std.Map`"),
    ],
)
def test_a_wrong_use_is_told_the_right_one(project, use, hint):
    project.write("app.hird", f"use {use}")
    [placed] = project.check()
    assert hint in placed.diagnostic.help
