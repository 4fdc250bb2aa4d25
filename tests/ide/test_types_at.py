"""The type at a position, and that no informing query raises in half-written code."""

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
        assert not any({"\r", "\n"} & set(text[token.start : token.end]) for token in tokens)
    assert Patch(formatting_edits(project.db, "A")).apply(text) == format_source(text)
