"""Tasks, families, nesting and installed handlers, as each view of a program shows them."""

from pathlib import Path

import pytest

from hird_queries.ide.completion import completions
from hird_queries.ide.rename import rename
from hird_queries.ids import DeclId
from hird_queries.reach.why import why
from tests.gate.gate_program import graph_of, lines
from tests.support.project import Project

SHOP = Path(__file__).parent / "golden" / "shop.hird"
TEXT = SHOP.read_text(encoding="utf-8")


def test_the_graph_names_keys_and_nested_supervisors():
    carts, shop = graph_of({"shop.hird": TEXT})["modules"]["Shop"]["supervisors"]
    assert carts["children"][0]["key"]["display"] == "String"
    assert shop["children"] == [{"id": "inner", "supervisor": "Carts", "restart": "permanent"}]
    assert shop["effects"]["display"] == "{Send<Int>, Tool<Charge>}"


def test_the_chart_draws_them(hird):
    chart = hird("emit-effect-graph", SHOP, "--format", "mermaid").stdout
    assert '"main<br>with tasks"' in chart
    assert 'supervisor1 ==>|"1: carts for each String (transient)"| actor3' in chart
    assert 'supervisor2 ==>|"1: inner"| supervisor1' in chart


def test_what_an_installed_handler_does_shows_though_no_row_has_it(hird, tmp_path):
    setup = 'install { Tool<Charge> → λn → request(child(Carts, carts, "bank"), Add(n)) } in ()'
    head = TEXT[: TEXT.index("fn main")]
    (tmp_path / "shop.hird").write_text(f"{head}fn main() → () ! {{Install}} = {setup}", "utf-8")
    assert "install Tool<Charge> ! {Await<Int>, Send<CartMsg>}" in hird("emit-effect-graph").stdout
    assert 'main0 -->|"Send"| actor3' in hird("emit-effect-graph", "--format", "mermaid").stdout


@pytest.mark.parametrize(
    ("edits", "reported"),
    [
        ({"key: String": 'start_args: "ada"', ", customer)": ")"}, "children changes carts"),
        ({"restart: permanent": "restart: temporary"}, "children changes inner"),
        ({'print({ text: "charging" });': ""}, "gains install Tool<Charge> → fn ! {Tool<Print>}"),
    ],
)
def test_the_gate_sees_each_edit(edits, reported):
    before = TEXT
    for old, new in edits.items():
        before = before.replace(old, new)
    assert reported in "\n".join(lines(*(graph_of({"shop.hird": it}) for it in (before, TEXT))))


@pytest.mark.parametrize(
    ("kind", "name", "effect", "targets"),
    [
        ("supervisor", "Shop", "Tool<Charge>", ["Carts", "Cart", "Charge"]),
        ("fn", "main", "Tasks", ["Std.Task.map", "Tasks"]),
    ],
)
def test_why_follows_them(kind, name, effect, targets):
    chain = why(Project({"shop.hird": TEXT}).db, DeclId("Shop", kind, name), effect)
    assert [step.target for step in chain] == targets


@pytest.mark.parametrize(("at", "new", "places"), [("Carts {", "X", 3), ("carts, actor", "x", 2)])
def test_a_rename_reaches_every_place(at, new, places):
    assert len(rename(Project({"shop.hird": TEXT}).db, "Shop", TEXT.index(at), new)) == places


@pytest.mark.parametrize(
    ("before", "offered"),
    [("supervisor: ", "Carts"), ("key: ", "String"), ("child(Carts, ", "carts")],
)
def test_completion_knows_the_fields(before, offered):
    found = completions(Project({"shop.hird": TEXT}).db, "Shop", TEXT.index(before) + len(before))
    assert offered in [item.label for item in found.items]
