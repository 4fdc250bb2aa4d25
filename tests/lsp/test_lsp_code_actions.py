"""Code actions and formatting, as an editor gets them."""

import pytest

TWO_SLIPS = 'module Wrong\nfn f() → String = "😀" + "b"\nfn g() → Int = missing()\n'


def actions(lsp, source, **context):
    at = lsp.open("a.hird", source)
    span = {"start": at, "end": at}
    return lsp.ask("codeAction", "a.hird", range=span, context={"diagnostics": [], **context})


def applied(lsp, action):
    changes = action["edit"]["changes"]
    return {uri.rpartition("/")[2]: lsp.edited(uri, edits) for uri, edits in changes.items()}


def test_the_safe_repair_is_preferred_to_its_alternatives(lsp):
    lsp.write("lib.hird", "pub fn total() → Int = 1\n")
    found = actions(
        lsp, "pub fn totals() → Int = 1\npub fn f() → Int = ‸total()\n", only=["quickfix"]
    )
    assert [(it["data"]["id"], it["isPreferred"]) for it in found] == [
        ("add-import", True),
        ("rename-to-near-match", False),
        ("declare-missing-symbol", False),
    ]
    assert found[0]["diagnostics"] == lsp.diagnostics("a.hird")
    lsp.edit("a.hird", 0, len(lsp.text("a.hird")), applied(lsp, found[0])["a.hird"])
    assert lsp.codes("a.hird") == []


def test_a_repair_edits_every_file_it_reaches_and_says_that_it_widens_effects(lsp):
    lsp.write("b.hird", "use A\nfn g() → Clock = A.f()\n")
    [action] = actions(lsp, "pub fn f() → Clock = ‸clock()\n")
    assert action["title"].endswith("[widens-effects]")
    assert applied(lsp, action) == {
        "a.hird": "pub fn f() → Clock ! {Clock} = clock()\n",
        "b.hird": "use A\nfn g() → Clock ! {Clock} = A.f()\n",
    }


def test_an_inferred_row_is_written_out_on_request(lsp):
    source = "fn f() → Clock ! {..} = clock()\npub fn g() → Clock ! {Clock} = f()\n"
    [action] = actions(lsp, source.replace("f()", "‸f()", 1), only=["refactor"])
    assert applied(lsp, action) == {"a.hird": source.replace("..", "Clock")}


def test_unused_code_is_tagged_and_has_a_quick_fix_but_outlives_fix_all(lsp):
    [action] = actions(lsp, "‸use Std.List\npub fn f() → Int = 1\n")
    assert [(it["code"], it["tags"]) for it in lsp.diagnostics("a.hird")] == [("C0150", [1])]
    assert (action["kind"], applied(lsp, action)) == (
        "quickfix",
        {"a.hird": "pub fn f() → Int = 1\n"},
    )


def test_fix_all_applies_the_safe_repairs_alone(lsp):
    lsp.write("b.hird", "module AlsoWrong\n")
    [action] = actions(lsp, "‸" + TWO_SLIPS, only=["source.fixAll"])
    assert applied(lsp, action) == {"a.hird": TWO_SLIPS.replace("Wrong", "A").replace("+", "++")}


@pytest.mark.parametrize(
    ("context", "kinds"),
    [
        ({}, ["quickfix", "source.fixAll"]),
        ({"only": ["quickfix"]}, ["quickfix"]),
        ({"only": ["source"]}, ["source.fixAll"]),
        ({"only": ["refactor", "source.organizeImports"]}, []),
        ({"triggerKind": 2}, ["quickfix"]),
        ({"triggerKind": 2, "only": ["source.fixAll"]}, ["source.fixAll"]),
    ],
)
def test_only_the_kinds_asked_for_are_offered(lsp, context, kinds):
    found = actions(lsp, TWO_SLIPS.replace("Wrong", "‸Wrong"), **context)
    assert [it["kind"] for it in found] == kinds


def test_a_clean_file_has_no_actions(lsp):
    assert actions(lsp, "fn f() = ‸1\n") == []


def test_edits_carry_versions_for_an_editor_that_takes_them(start_client):
    lsp = start_client().initialize({"workspace": {"workspaceEdit": {"documentChanges": True}}})
    lsp.write("b.hird", "use A\nfn g() → Clock = A.f()\n")
    [action] = actions(lsp, "pub fn f() → Clock = ‸clock()\n")
    assert [it["textDocument"] for it in action["edit"]["documentChanges"]] == [
        {"uri": lsp.uri("a.hird"), "version": 1},
        {"uri": lsp.uri("b.hird"), "version": None},
    ]


def formatting(lsp, source):
    lsp.open("a.hird", source)
    return lsp.ask("formatting", "a.hird", options={"tabSize": 8, "insertSpaces": False})


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_formatting_gives_what_the_command_gives(lsp, hird, line_end):
    source = '\ufeff\nfn f( n:Int )->String=match n {0->"😀",_->"b"}// c\n\n\n\nfn  g( = \n'
    source = source.replace("\n", line_end)
    lsp.write("a.hird", source)
    edits = formatting(lsp, source)
    hird("fmt", str(lsp.root / "a.hird"))
    assert lsp.edited("a.hird", edits) == (lsp.root / "a.hird").read_bytes().decode() != source


def test_formatting_touches_only_what_differs(lsp):
    edits = formatting(lsp, "fn f(a: Int,) -> Int = [a,a]\n")
    changes = [(lsp.text_at("a.hird", it["range"]), it["newText"]) for it in edits]
    assert changes == [(",", ""), (" -> ", " → "), ("", " ")]


def test_formatted_text_needs_no_edits(lsp):
    assert formatting(lsp, "fn f() → Int = 1\n") == []
