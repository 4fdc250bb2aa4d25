"""Asking about what a standard module defines."""

import pytest

from hird_service.workspace.standard import standard_files

APP = """\
use Std.List
use Std.Sys.{Print}
fn main() → () ! {Tool<Print>} = List.each(["a"], \\text → print({ text: text }))
"""


@pytest.fixture
def app(tmp_path):
    (tmp_path / "app.hird").write_text(APP)
    return tmp_path / "app.hird"


def test_a_definition_is_found_in_its_real_file(agent, app):
    found = agent.call("lookup_definition", file=app, name="List.each")
    assert found["file"] == standard_files()["Std.List"].path
    assert found["doc"]
    assert agent.call("check_file", file=found["file"])["ok"]


@pytest.mark.parametrize("name", ["main", "List.each", "List.length", "Print"])
def test_every_tool_that_takes_a_name_answers(agent, app, name):
    given = {"file": app, "name": name, "fn_name": name, "names": [name], "effect": "Print"}
    for tool in agent.tools.values():
        required = set(tool.input_schema.get("required", ()))
        if required <= given.keys():
            failed, value = agent.attempt(tool.name, **{key: given[key] for key in required})
            assert not failed or value["error"]["code"] != "internal", (tool.name, value)


def test_the_program_s_references_outrank_those_inside_a_standard_module(agent, app):
    for file in (app, app.with_name("other.hird")):
        file.write_text("use Std.Result.{Result}\n")
    found = agent.call("find_references", file=app, name="Result", budget=200)
    assert found["omitted"]
    own = [it for it in found["references"] if it["kind"] == "import"]
    assert [it["declaration"] for it in own] == ["use Std.Result"] * 2


def test_the_hint_for_a_missing_import_names_the_standard_module(agent, app):
    app.write_text("fn f() → Int = List.size([1])\n")
    [found] = agent.call("check_file", file=app)["diagnostics"]
    assert "`use Std.List`" in found["help"]
    app.with_name("list.hird").write_text("")
    [found] = agent.call("check_file", file=app)["diagnostics"]
    assert "`use List`" in found["help"]
