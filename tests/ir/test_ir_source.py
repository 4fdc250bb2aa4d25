"""The text form. `printed` also proves the round trip of each example."""

import pytest

from tests.ir.round_trip import printed

LIB = """
type Secret = Secret
effect Hush<a>
pub type Open = Open
pub opaque type Key = Key
pub type alias Hidden = Secret
pub type alias Both = (Open, Key)
pub type alias Quiet = Int → Int ! {Hush<Int>}
pub fn secret() = Secret
pub fn key() = Key
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("fn f(n: a) = ((n + 1)) * (2)", "fn f(n: Int) → Int = (n + 1) * 2"),
        ("fn f(x: t) = \\y -> (x,)", "fn f(x: a) → b → (a,) = λy → (x,)"),
        ("fn f(p: Bool) = p && (p || p)", "fn f(p: Bool) → Bool = p ∧ (p ∨ p)"),
        ("fn f() = 1\nfn g() = f", "fn f() → Int = 1\n\nfn g() = f"),
        ("type alias N = Int\nfn f(n: N) → N = n", "fn f(n: Int) → Int = n"),
        (
            "use Lib.{key, Open}\nfn f() = key()",
            "use Lib.{key}\nuse Lib\n\nfn f() → Lib.Key = key()",
        ),
        ("use Lib as L\nfn f() = L.secret()", "use Lib as L\n\nfn f() = L.secret()"),
        ("use Lib.{Both}\ntype T = T(Both)", "use Lib\n\ntype T = T((Lib.Open, Lib.Key))"),
        (
            "use Lib.{Hidden}\ntype alias H = List<Hidden>\ntype T = T(H)",
            "use Lib.{Hidden}\n\ntype alias H = List<Hidden>\n\ntype T = T(H)",
        ),
        (
            "use Lib.{Quiet}\neffect Unused\ntype T = T(Quiet)",
            "effect Hush<a>\n\ntype T = T(Int → Int ! {Hush<Int>})",
        ),
        (
            "effect R<c>\nfn f(s: Int, g: Int → Int ! {R<s>}) ! {R<s>} = g(s)",
            "effect R<c>\n\nfn f(s: Int, g: Int → Int ! {R<Int>}) → Int ! {R<Int>} = g(s)",
        ),
        (
            "fn f(a: Int, g: Int → t ! {Exn<t>}) ! {Exn<t>} = g(a)",
            "fn f(a: Int, g: Int → b ! {Exn<b>}) → b ! {Exn<b>} = g(a)",
        ),
        (
            "use Lib as q\nfn f(q: { n: Int }) = (q).n",
            "use Lib as q\n\nfn f(q: { n: Int }) → Int = (q).n",
        ),
        ("type Bool = Yes\nfn f() = 1 < 2", "type Bool = Yes\n\nfn f() = 1 < 2"),
        (
            'fn f(x: a) = let _ = f(crash!("")) in 1',
            'fn f(x: a) =\n  let _ = f(crash!("")) in\n  1',
        ),
        (
            "fn f(n: Int) → Int ! {} = // why\n  let m = /* of */ f n in\n\n  (n - (m - 1)) - 2",
            "fn f(n: Int) → Int =\n  let m = f(n) in\n  n - (m - 1) - 2",
        ),
        (
            "type T = A() | B(Int)\nfn f(t: T) → Int = match t { A() → 0, (B((n))) → n }",
            "type T = A | B(Int)\n\n"
            "fn f(t: T) → Int =\n  match t {\n    A → 0,\n    B(n) → n,\n  }",
        ),
        (
            "use Lib.{Hidden, Both}\ntype T = T({ a: ((Hidden)), b: (Hidden → Both) → Int })",
            "use Lib.{Hidden}\nuse Lib\n\n"
            "type T = T({ a: Hidden, b: (Hidden → (Lib.Open, Lib.Key)) → Int })",
        ),
        ("fn f() = let e: List<Int> = [] in 1", "fn f() → Int =\n  let e: List<Int> = [] in\n  1"),
    ],
)
def test_text(source, expected):
    assert printed(source, lib=LIB) == expected + "\n"


def test_a_long_chain_of_branches_stays_within_the_width():
    text = printed("fn f(x: Int) = " + "let y = x in if y < 1 then 2 else " * 300 + "3")
    assert max(map(len, text.splitlines())) <= 100
