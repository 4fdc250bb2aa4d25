"""An error blocks only questions about the declaration that has it."""

import pytest

from tests.mcp_server.shop import SHOP, position, write_shop

ABOUT_OTHERS = [
    ("lookup_definition", {"name": "scale"}),
    ("explain_effect_row", {"fn_name": "apply"}),
    ("render_ir_fragment", {"name": "Clerk"}),
    ("explain_actor_protocol", {"actor_name": "Clerk"}),
    ("emit_actor_effect_graph", {"actor_name": "Clerk"}),
    ("get_context_for_symbol", {"name": "Clerk"}),
    ("get_context_for_symbol", {"name": "Order"}),
    ("infer_type", position(SHOP, "x → weigh")),
    ("list_definitions", {}),
    ("get_context_budget", {}),
]


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    ("body", "code"), [('order("many")', "check_error"), ("order(n", "parse_error")]
)
def test_the_other_declarations_answer_as_before(agent, shop, body, code):
    before = [agent.call(tool, file=shop, **asked) for tool, asked in ABOUT_OTHERS]
    edit(shop, "= order(n)", f"= {body}")
    assert [agent.call(tool, file=shop, **asked) for tool, asked in ABOUT_OTHERS] == before
    checked = agent.call("check_file", file=shop.with_stem("yard"))
    assert not checked["ok"]
    errors = [it for it in checked["diagnostics"] if it["severity"] == "Error"]
    assert [it["file"] for it in errors] == [str(shop)]
    edit(shop, "= f(n)", "= unbound")
    error = agent.error("render_ir_fragment", file=shop, name="restock")
    assert (error["code"], error["data"]) == (code, {"diagnostics": errors})


def test_a_type_error_leaves_its_declaration_a_signature_and_types(agent, shop):
    edit(shop, "= order(n)", "= order(n); unbound")
    assert agent.call("explain_effect_row", file=shop, fn_name="restock")["pure"] is False
    summary = agent.call("get_context_for_symbol", file=shop, name="restock")["summary"]
    assert "\ncallers: Clerk\ncallees: order\n" in summary
    at = position(SHOP, "n)\nfn apply")
    assert agent.call("infer_type", file=shop, **at)["type"] == "Int"


def test_a_syntax_error_is_reported_to_whoever_names_its_declaration(agent, shop):
    edit(shop, "handle Close, _ = Stop", "handle Close, _ =")
    for tool, argument in [
        ("lookup_definition", "name"),
        ("get_context_for_symbol", "name"),
        ("explain_actor_protocol", "actor_name"),
        ("emit_actor_effect_graph", "actor_name"),
    ]:
        assert agent.error(tool, file=shop, **{argument: "Clerk"})["code"] == "parse_error"


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("scale", "fn apply(f: Int", "fn apply(f: Itn", "C0004"),
        ("scale", "weigh", "weigh_less", "C0023"),
        ("now", '"till.erl"', '"till.txt"', "C0065"),
    ],
)
def test_a_missing_ir_is_traced_to_the_error_behind_it(agent, shop, name, old, new, code):
    edit(shop, old, new)
    error = agent.error("render_ir_fragment", file=shop, name=name)
    assert error["code"] == "check_error"
    assert [it["code"] for it in error["data"]["diagnostics"]] == [code]


def test_a_faulty_actor_adds_nothing_to_a_graph(agent, shop):
    edit(shop.with_stem("stock"), "order(n); Continue(n)", "order(n); n")
    graph = agent.call("emit_actor_effect_graph", file=shop, actor_name="Clerk")
    assert [node["module"] for node in graph["actors"] + graph["tools"]] == ["Shop", "Shop"]
    error = agent.error("emit_actor_effect_graph", file=shop, actor_name="Porter")
    assert error["code"] == "check_error"


def test_warnings_leave_a_program_ok(agent, tmp_path):
    file = tmp_path / "a.hird"
    file.write_text("effect Tool<t>\n", encoding="utf-8")
    checked = agent.call("check_file", file=file)
    assert checked["ok"] and [it["severity"] for it in checked["diagnostics"]] == ["Warning"]
    (listed,) = agent.call("list_definitions", file=file)["definitions"]
    assert listed["signature"] == "effect Tool<t>"


def test_an_import_of_nothing_has_no_file_and_offers_no_name(agent, tmp_path):
    file = tmp_path / "a.hird"
    file.write_text("use Gone.{x}\nfn f() → Int = x\n", encoding="utf-8")
    assert agent.call("list_definitions", file=file)["imports"][0]["file"] is None
    assert agent.error("lookup_definition", file=file, name="x")["data"] == {"available": ["f"]}
