"""The type at a position, and what the informing queries answer in half-written code."""

import re
from pathlib import Path

import pytest

from hird_queries.format import format_source
from hird_queries.ide.folding import folds
from hird_queries.ide.formatting import formatting_edits
from hird_queries.ide.hover import hover
from hird_queries.ide.inlay_hints import inlay_hints
from hird_queries.ide.semantic_tokens import semantic_tokens
from hird_queries.ide.types_at import type_at
from hird_queries.infer.declarations import body_typing
from hird_queries.repairs.patching import Patch

DEMOS = Path(__file__).parents[2] / "demo"
LIB = """\
pub tool Order : Int → String
pub fn twice(x: Int) → Int = x * 2
pub type Ticket = Ticket(Int)
"""
APPLY = "fn apply(g: t → u ! {e}, x: t) → u ! {e} = g(x)"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("fn f(‸x: Int) → Int = x", ("x", "Int", "{}")),
        ("fn f(x: ‸String) → Int = 1", ("String", "String", "{}")),
        ("fn f(x: String) → ‸Int = 1", None),
        ("‸fn f() → Int = 1", None),
        ("fn ‸f(x: t) → t = x", ("f", "∀a. a → a", "{}")),
        ("fn ‸f(x: Int) = [x]", ("f", "Int → List<Int>", "{}")),
        (APPLY.replace("apply", "ap‸ply"), ("apply", "∀a b r. (a → b ! {r}) → a → b ! {r}", "{r}")),
        (APPLY.replace("g(x)", "g‸(x)"), ("g", "t → u ! {e}", "{e}")),
        (APPLY.replace("g(x)", "g(‸x)"), ("x", "t", "{}")),
        (APPLY.replace("g(x)", "g(x)‸\n"), (")", "u", "{}")),
        ("fn f(x: t, y: u) = ‸y", ("y", "a", "{}")),
        ("fn f() → Option<Int> = ‸Some(1)", ("Some", "Int → Option<Int>", "{}")),
        ("fn f() → Bool = 1 ‸< 2", ("<", "Bool", "{}")),
        ("fn f() → Bool = 1‸<2", ("1", "Int", "{}")),
        ("fn f() → Int = 1 ‸ + 2", None),
        ("fn f() → Int = 1‸// one", ("1", "Int", "{}")),
        ("fn f() → Int = /* o‸ne */ 1", None),
        ('fn f() → Int = ‸let s = "" in 1', ("let", "Int", "{}")),
        ('fn f() → Int = let ‸s = "" in 1', ("s", "String", "{}")),
        ("fn f(p: { n: Int }) → Int = p.‸n", ("n", "Int", "{}")),
        ("fn f(p: { n: Int }) → Int = (p) ‸.n", (".", "Int", "{}")),
        ("fn f() = { ‸n: 1 }", ("n", "{ n: Int }", "{}")),
        ("fn f() = (λ‸x → x + 1)(2)", ("x", "Int", "{}")),
        ("fn f(o: Option<Int>) = match o { ‸Some(n) → n, _ → 0 }", ("Some", "Option<Int>", "{}")),
        ("use Lib.{‸twice}", ("twice", "Int → Int", "{}")),
        ("use Lib.{‸Order}", None),
        (
            "use Lib.{Order}\nfn f() = ‸order",
            ("order", "Int → String ! {Tool<Order>}", "{Tool<Order>}"),
        ),
        ("use Lib.{‸Ticket}", ("Ticket", "Int → Ticket", "{}")),
        ("use ‸Lib", None),
        ("use Lib\nfn f() = ‸Lib.twice(1)", ("Lib", "Int → Int", "{}")),
        ("type ‸Box = Box(Int)", ("Box", "Int → Box", "{}")),
        ("type ‸Slot = Full(Int)", None),
        ("extern fn now(‸unit: String) → Int", ("unit", "String", "{}")),
        ("fn f() → Int = ‸missing", None),
        ("fn f(x: Float) → Int = missing + ‸x", ("x", "Float", "{}")),
        ("fn f(x: Float) → Int = let y = x in (‸y +", ("y", "Float", "{}")),
        ("‸", None),
    ],
)
def test_the_type_at_a_position(project, source, expected):
    project.write("lib.hird", LIB)
    project.write("a.hird", source.replace("‸", ""))
    found = type_at(project.db, "A", source.index("‸"))
    assert (found and (found.token.text, found.type, found.effect_row)) == expected


def test_editing_one_body_types_no_other(project):
    project.write("a.hird", "fn a() → Int = let n = 1 in n\nfn b() → Int = let m = a() in m\n")
    inlay_hints(project.db, "A", 0, 100)
    project.replace("a.hird", "1 in n", "1.5 in 2")
    with project.trace() as ran:
        hints = inlay_hints(project.db, "A", 0, 100)
    assert [decl.name for decl in ran.keys_of(body_typing)] == ["a"]
    assert [hint.label for hint in hints] == [": Float", ": Int"]


TYPED_OUT = """\
fn twice(n: Int) → Int =
  n * 2

fn f(price: Float, name: String) → Int =
  let count = twice(3) in
  let pair = (price, name) in
  let names = [name, name] in
  match pair { (cost, label) → twice(count) }"""
NAMES = {
    "twice": ("Int → Int", "function"),
    "price": ("Float", "parameter"),
    "name": ("String", "parameter"),
    "count": ("Int", "variable"),
    "pair": ("(Float, String)", "variable"),
    "names": ("List<String>", "variable"),
    "cost": ("Float", "variable"),
    "label": ("String", "variable"),
}


def test_finished_lines_keep_their_answers_while_the_next_is_typed(project):
    words = [it for it in re.finditer(r"\w+", TYPED_OUT) if it[0] in NAMES]
    lets = list(re.finditer(r"let (\w+) .* in", TYPED_OUT))
    for size in range(lets[0].start(), len(TYPED_OUT) + 1):
        project.write("a.hird", TYPED_OUT[:size])
        finished = size if size == len(TYPED_OUT) else TYPED_OUT.rindex("\n", 0, size)
        roles = {(it.start, it.end): it.role for it in semantic_tokens(project.db, "A", 0, size)}
        for word in [it for it in words if it.end() <= finished]:
            type_, role = NAMES[word[0]]
            said = hover(project.db, "A", word.start())
            assert type_at(project.db, "A", word.start()).type == type_, (size, word)
            assert said.signature.removeprefix("fn ") == f"{word[0]} : {type_}", (size, word)
            assert ((said.start, said.end), roles[word.span()]) == (word.span(), role), (size, word)
        hints = inlay_hints(project.db, "A", 0, size)
        assert [(it.offset, it.label) for it in hints if it.offset <= finished] == [
            (it.end(1), f": {NAMES[it[1]][0]}") for it in lets if it.end() <= finished
        ]
        first, *_ = folds(project.db, "A")
        assert TYPED_OUT[first.start : first.end] == "fn twice(n: Int) → Int =\n  n * 2"


@pytest.mark.parametrize("demo", sorted(DEMOS.glob("*.hird")), ids=lambda path: path.stem)
def test_half_written_code_gets_answers_within_its_text(project, demo):
    whole = demo.read_text(encoding="utf-8").replace("\n", "\r\n")
    for size in range(0, len(whole), len(whole) // 60):
        text = whole[:size]
        project.write("a.hird", text)
        for offset in range(max(size - 60, 0), size + 1, 3):
            typed, said = type_at(project.db, "A", offset), hover(project.db, "A", offset)
            assert typed is None or text[typed.token.start : typed.token.end] == typed.token.text
            assert said is None or said.start <= offset <= said.end <= size
        assert all(hint.offset <= size for hint in inlay_hints(project.db, "A", 0, size))
        assert all(fold.start < fold.end <= size for fold in folds(project.db, "A"))
        tokens = semantic_tokens(project.db, "A", 0, size)
        edges = [edge for token in tokens for edge in (token.start, token.end)]
        assert edges == sorted(edges)
        keywords = {it.start for it in tokens if it.role == "keyword"}
        assert keywords >= {it.start() for it in re.finditer(r"(?m)^(fn|actor|tool|type) ", text)}
        assert not any({"\r", "\n"} & set(text[token.start : token.end]) for token in tokens)
    assert Patch(formatting_edits(project.db, "A")).apply(text) == format_source(text)
    project.write("a.hird", untidy := whole.replace("\r\nfn ", "\r\n  fn   "))
    assert untidy != whole
    assert Patch(formatting_edits(project.db, "A")).apply(untidy) == whole
