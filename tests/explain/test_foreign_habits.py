"""What a newcomer types out of habit is answered with what Hirð does instead."""

import pytest

from tests.support.project import Project

BODIES = [
    ('print("a")', "C0003", "tool call"),
    ('console.log("a")', "C0003", "tool call"),
    ('println!("a")', "P0002", "tool call"),
    ("return x", "C0003", "no `return`"),
    ("return x + 1;", "P0002", "no `return`"),
    ("{ x + 1 }", "P0001", "no `{ … }` blocks"),
    ("{ 1 }", "P0001", "no `{ … }` blocks"),
    ("{ let y = x; y }", "P0001", "no `{ … }` blocks"),
    ("true", "C0003", "`True`"),
    ("false", "C0003", "`False`"),
    ("match b { true → 1, false → 0 }", "C0016", "write `True`"),
    ("null", "C0003", "`None`"),
    ("match Some(1) { Just(n) → n }", "C0007", "`Some(value)`"),
    ("Ok(1)", "C0003", "`use Std.Result.{Result, Ok, Err}`"),
    ("x # note", "P0002", "`//`"),
    ("'a'", "P0002", "double quotes"),
    ("match x { 1 => 2, _ => 3 }", "P0001", "`->`"),
    ("match x with | 1 → 2", "P0001", "`match value {"),
    ("case x of 1 -> 2", "P0002", "`match value {"),
    ("!b", "P0002", "`not(x)`"),
    ("if !b then 1 else 2", "P0002", "`not(x)`"),
    ("b and b", "C0003", "`&&`"),
    ("x > 1 and x < 3", "P0005", "`&&`"),
    ("x > 1 or x == 0", "P0005", "`||`"),
    ("1 < x < 3", "P0005", "For a range"),
    ("x += 1", "P0002", "never change"),
    ("let mut y = 1 in y", "P0001", "never change"),
    ("let y := 1 in y", "P0003", "`let name = value"),
    ("x ** 2", "P0002", "no power"),
    ("x ^ 2", "P0002", "no power"),
    ("x |> g", "P0002", "no pipe"),
    ("x === 1", "P0002", "`==`"),
    ("x <> 1", "P0002", "`!=`"),
    ("x /= 1", "P0002", "`!=`"),
    ("if (b) { 1 } else { 2 }", "P0001", "without braces"),
    ("b ? 1 : 2", "P0002", "`if … then"),
    ("(y) => y", "P0002", "`λx →"),
    ("y -> y", "P0002", "`λx →"),
    ("|y| y", "P0002", "`λx →"),
    ("fn(y) { y }", "P0002", "`λx →"),
    ("xs[0]", "C0001", "`[first, ..rest]`"),
    ("xs.length()", "C0009", "`f(value)`"),
    ("len(xs)", "C0003", "`List.length`"),
    ("x 1", "C0001", "missing between"),
    ("None()", "C0001", "takes no `()`"),
    ("(1, 2).0", "P0001", "pattern"),
    ('{ "a": 1 }', "P0001", "no quotes"),
    ("g(a: 1)", "P0001", "pass a record"),
    ("g(1, a = 1)", "P0001", "pass a record"),
    ("try { x } catch e { 1 }", "P0002", "`handle { Exn<E>"),
    ("throw(x)", "C0003", "`raise(e)`"),
    ("await g(x)", "C0003", "`spawn`"),
    ("new Point(1)", "C0003", "constructor"),
    ("for i in xs { i }", "P0002", "no loops"),
    ("0xFF", "P0002", "decimal digits"),
    (".5", "P0002", "`0.5`"),
    ("1_000", "C0003", "plain digits"),
    ("1e5", "C0003", "plain digits"),
    ('crash("a")', "P0001", "`crash!("),
    ("self.x", "P0001", "second pattern"),
    ("match xs { [a, ...rest] → 1 }", "P0002", "two dots"),
    ("match xs { [a | rest] → 1 }", "P0001", "two dots"),
]
FILES = [
    ("fn f() → Int { 1 }", "P0001", "not a `{ … }` block"),
    ("def f(x):\n  return x", "P0002", "`fn`"),
    ("fn one() = 1\ndef f(x: Int) -> Int = x", "P0001", "`fn`"),
    ("import Orders", "P0002", "`use`"),
    ('import { total } from "orders"', "P0002", "`use`"),
    ("fn one() = 1\nimport Orders", "C0003", "`use Module`"),
    ("use Orders.*", "P0001", "Name each import"),
    ("use Orders::total", "P0002", "with a dot"),
    ("# note", "P0002", "`//`"),
    ("-- note", "P0002", "`//`"),
    ("% note", "P0002", "`//`"),
    ("@test\nfn f() = 1", "P0002", "no decorators"),
    ("public fn f() = 1", "P0002", "`pub`"),
    ("async fn f() = 1", "P0002", "no `async`"),
    ("struct Point { x: Int }", "P0002", "`type`"),
    ("fn f<T>(x: T) → T = x", "P0001", "need no declaration"),
    ("fn f(x: [Int]) = 1", "P0003", "`List<Int>`"),
    ("fn f(x: List[Int]) = 1", "P0001", "angle brackets"),
    ("fn f(x: List(Int)) = 1", "P0001", "angle brackets"),
    ("fn f(x: Int?) = 1", "P0001", "`Option<Int>`"),
    ("fn f(x: Int = 1) = 1", "P0001", "no defaults"),
    ("fn f(): Int = 1", "P0001", "follows an arrow"),
    ('fn f() → str = "a"', "C0107", "`String`"),
    ("fn f() → void = ()", "C0107", "write `()`"),
]
LOOKALIKES = [
    ("fn f(x: List<Int>>) = 1", "P0001", "bracket is still open"),
    ("fn f() = g(1 2", "P0001", "bracket is still open"),
    ("fn f() = { a: 1 b: 2 }", "P0001", "comma"),
    ("fn f() = maxSize", "P0002", "`max_size`"),
]
IN_A_FUNCTION = [
    (f"fn f(x: Int, b: Bool, xs: List<Int>) = {body}", code, advice)
    for body, code, advice in BODIES
]


@pytest.mark.parametrize(("source", "code", "advice"), IN_A_FUNCTION + FILES + LOOKALIKES)
def test_the_help_says_what_to_write(source, code, advice):
    problem = Project({"example.hird": source}).check()[0].diagnostic
    assert problem.code == code
    assert advice in problem.help
