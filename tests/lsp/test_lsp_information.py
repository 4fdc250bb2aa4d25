"""Hover, inlay hints, semantic tokens and folding, as an editor gets them."""

import pytest

LIB = """\
// Things for sale.
module Lib

// Places an order.
pub tool Order : Int → String

// Gives it back.
pub fn same(x: t) → t = x
"""
ACTOR = """\
actor Clerk {
  state: Int,
  message: Msg = Sell(Int),
  init: fn(n: Int) = n,
  handle Sell(k), st = Continue(st + k),
}
"""


def whole(lsp, name):
    return {"start": lsp.position(name, 0), "end": lsp.position(name, len(lsp.text(name)))}


def hover(lsp, source):
    lsp.write("lib.hird", LIB)
    found = lsp.ask("hover", "a.hird", lsp.open("a.hird", source))
    if found is None:
        return None
    text = found["contents"]["value"].removeprefix("```hird\n").replace("\n```", "")
    return [lsp.text_at("a.hird", found["range"]), *text.split("\n\n")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("// Adds one.\nfn ‸inc(n: Int) = n + 1", ["inc", "fn inc : Int → Int", "Adds one."]),
        ('fn f(n: Int) = ("😀😀", ‸n)', ["n", "n : Int"]),
        ("fn f(x: t, y: u) = ‸y", ["y", "y : u"]),
        ("fn f(p: { n: Float }) = p.‸n", ["n", "n : Float"]),
        ("fn f(p: { n: Float }) = (p)‸.n", [".n", "n : Float"]),
        ("fn f() = { ‸n: 1.5 }", ["n", "n : Float"]),
        ("fn f() = 1 ‸+ 2 + 3", ["1 + 2", "Int"]),
        ("fn f() ! {Clock} = ‸clock()", ["clock()", "Clock", "Effects: `{Clock}`"]),
        ("fn f(o: ‸Option<Int>) = o", ["Option", "type Option<a> = Some(a) | None"]),
        ("fn f() ! {‸Send<Int>} = ()", ["Send", "effect Send<a>"]),
        ("use Lib as L\nfn f() = ‸L.same(1)", ["L", "module Lib", "Things for sale."]),
        (
            "use Lib\nfn f() = Lib.‸same(1)",
            [
                "same",
                "fn same : ∀a. a → a",
                "Type here: `Int → Int`",
                "From: `Lib`",
                "Gives it back.",
            ],
        ),
        (
            "use Lib.{Order}\nfn f() = ‸order(1)",
            ["order", "fn order : Int → String ! {Tool<Order>}", "From: `Lib`", "Places an order."],
        ),
        (
            "use Lib.{Order}\nfn f() = order(1)‸",
            ["order(1)", "String", "Effects: `{Tool<Order>}`"],
        ),
        (
            "tool ‸Ping : Int → ()",
            ["Ping", "tool Ping : Int → ()", "Effects: `{Tool<Ping>}`"],
        ),
        (
            ACTOR.replace("Clerk", "‸Clerk"),
            ["Clerk", "actor Clerk — state Int, message Msg = Sell(Int)"],
        ),
        (ACTOR.replace("st + k", "‸st + "), ["st", "st : Int"]),
        ("fn f(n: Int) → Int = let m = [n] in g(‸m, ", ["m", "m : List<Int>"]),
        ("fn f() = 1 // a com‸ment", None),
        ("fn f() = ‸missing", None),
    ],
)
def test_hover(lsp, source, expected):
    assert hover(lsp, source) == expected


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "fn f(n: Int) = let m = [n] in m",
            "fn f(n: Int) → List<Int> = let m: List<Int> = [n] in m",
        ),
        ("fn f() ! {Clock} = clock()", "fn f() → Clock ! {Clock} = clock()"),
        ("fn f(x: a, y: t) = (y, [])", "fn f(x: a, y: t) → (t, List<b>) = (y, [])"),
        ("fn f(g: t → t ! {e}) = [g]", "fn f(g: t → t ! {e}) → List<t → t ! {e}> = [g]"),
        ("fn f() = λx → x + 1", "fn f() → (Int → Int) = λx → x + 1"),
        (
            "fn f() → () = let (a, _) = (1, 2) in ()",
            "fn f() → () = let (a, _): (Int, Int) = (1, 2) in ()",
        ),
        ("fn f() → Int = let n: Int = 1 in let _ = 2 in let m = missing in n", None),
        ("fn f() → Int = let n = 1.5 in g(", "fn f() → Int = let n: Float = 1.5 in g("),
    ],
)
def test_inlay_hints_stand_where_annotations_would(lsp, source, shown):
    lsp.open("a.hird", source)
    edits = [
        {
            "range": {"start": hint["position"], "end": hint["position"]},
            "newText": " " * hint["paddingLeft"] + hint["label"],
        }
        for hint in lsp.ask("inlayHint", "a.hird", range=whole(lsp, "a.hird"))
    ]
    assert lsp.edited("a.hird", edits) == (shown or source)


def test_inlay_hints_keep_to_the_range(lsp):
    lsp.open("a.hird", 'fn a() = 1\nfn b() = ""\nfn c() = 1.5\n')
    second = {"start": {"line": 1, "character": 0}, "end": {"line": 2, "character": 0}}
    assert [it["label"] for it in lsp.ask("inlayHint", "a.hird", range=second)] == ["→ String"]


def coloured(lsp, method, **params):
    legend = lsp.capabilities["semanticTokensProvider"]["legend"]
    data = lsp.ask(f"semanticTokens/{method}", "a.hird", **params)["data"]
    found, line, column = [], 0, 0
    for down, right, length, role, bits in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right if down else column + right
        ends = {"start": column, "end": column + length}
        span = {end: {"line": line, "character": at} for end, at in ends.items()}
        marks = [name for bit, name in enumerate(legend["tokenModifiers"]) if bits >> bit & 1]
        found.append((lsp.text_at("a.hird", span), ".".join([legend["tokenTypes"][role], *marks])))
    return found


def test_semantic_tokens_say_what_names_mean(lsp):
    lsp.write("lib.hird", LIB)
    lsp.open("a.hird", "use Lib\nfn f(p: t) ! {Tool<Lib.Order>} = let n = Some(p.type) in Lib.same")
    assert coloured(lsp, "full") == [
        ("use", "keyword"),
        ("Lib", "namespace"),
        ("fn", "keyword"),
        ("f", "function.declaration"),
        ("p", "parameter.declaration"),
        ("t", "typeParameter.declaration"),
        ("!", "operator"),
        ("Tool", "event.defaultLibrary"),
        ("<", "operator"),
        ("Lib", "namespace"),
        ("Order", "interface"),
        (">", "operator"),
        ("=", "operator"),
        ("let", "keyword"),
        ("n", "variable.declaration"),
        ("=", "operator"),
        ("Some", "enumMember.defaultLibrary"),
        ("p", "parameter"),
        ("type", "property"),
        ("in", "keyword"),
        ("Lib", "namespace"),
        ("same", "function"),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_no_semantic_token_spans_a_line(lsp, line_end):
    lsp.open("a.hird", '/* a\n\nb */ fn f() = ("""😀\ny""", 1 // z'.replace("\n", line_end))
    assert [it for it in coloured(lsp, "full") if it[1] in ("comment", "string", "number")] == [
        ("/* a", "comment"),
        ("b */", "comment"),
        ('"""😀', "string"),
        ('y"""', "string"),
        ("1", "number"),
        ("// z", "comment"),
    ]


def test_semantic_tokens_of_a_range(lsp):
    lsp.open("a.hird", "fn a() = 1\n// two\nfn b() = 2\n// three\nfn c() = 3\n")
    span = {"start": {"line": 1, "character": 0}, "end": {"line": 3, "character": 0}}
    assert [text for text, _ in coloured(lsp, "range", range=span)] == [
        "// two",
        "fn",
        "b",
        "=",
        "2",
    ]


def test_folding(lsp):
    source = """\
use A
use B
fn one() = 1 // not a part of
// these two
// lines
fn f(n: Int) =
  match n {
    0 →
      1,
    _ → 2,
  }
/* a
   b */
fn broken() = [
  1,
"""
    lsp.open("c.hird", source)
    found = lsp.ask("foldingRange", "c.hird")
    assert [(it["startLine"], it["endLine"], it.get("kind")) for it in found] == [
        (0, 1, "imports"),
        (3, 4, "comment"),
        (5, 10, None),
        (6, 9, None),
        (7, 8, None),
        (11, 12, "comment"),
        (13, 14, None),
    ]
