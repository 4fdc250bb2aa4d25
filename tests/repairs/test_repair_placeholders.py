"""`declare-missing-symbol`, `add-missing-match-arms` and `add-missing-handler`."""

import pytest

from hird_queries.repairs.implied import undefined_uses
from tests.repairs.name_repairs import offered, plans, program, repaired

STUB, ARMS, HANDLER = "declare-missing-symbol", "add-missing-match-arms", "add-missing-handler"
LIB = "pub type Shape = Circle | Square(Int)\npub fn make() → Shape = Circle\n"


def todo(name):
    return f'crash!("TODO: {name}")'


@pytest.mark.parametrize(
    ("user", "signature"),
    [
        ('fn f() → String = "hello, " ++ gap()', "() → String"),
        ('fn f(n: Int) → Bool = gap(n, ["a"])', "(arg1: Int, arg2: List<String>) → Bool"),
        ("fn f(x: t) → t = gap(x, [])", "(arg1: a, arg2: List<b>) → a"),
        ("fn f() = gap((1,))", "(arg1: (Int,)) → a"),
        ("fn f() → Int = let n = gap() in n + 1", "() → Int"),
        ("fn f() → Int = let r = gap() in r.low + r.top", "() → { low: Int, top: Int }"),
        ("fn f() → Int = gap(λn → n + 1)", "(arg1: Int → Int) → Int"),
        ("fn f() → Int = gap(1)(2)", "(arg1: Int) → (Int → Int)"),
        ('fn f() → Int = "a" |> gap(1)', "(arg1: String, arg2: Int) → Int"),
        ("fn f() → (Int → String) = gap", "(arg1: Int) → String"),
        ('fn f() → () = gap(1); gap("a")', "(arg1: a) → ()"),
        ("fn f() → Int = gap(f)", "(arg1: a) → Int"),
        ("fn f() → Int = gap(make())", "(arg1: a) → Int"),
        ('fn f() → Int = handle { Tool<Ask> → gap } in ask("a")', "(arg1: String) → Int"),
        ("fn f() → Int = gap(ask)", "(arg1: String → Int ! {Tool<Ask>}) → Int"),
        (
            "actor A { state: Int, message: M = B, init: fn() = 0, handle B, n = gap(n) }",
            "(arg1: Int) → Next<Int>",
        ),
    ],
)
def test_a_stub_has_the_types_that_its_use_implies(user, signature):
    header = "use Lib.{make}\ntool Ask : String → Int\n"
    stub = f"fn gap{signature} = {todo('gap')}\n\n"
    assert repaired(STUB, header + user, lib=LIB) == header + stub + user


def test_a_stub_names_a_type_as_the_module_does():
    text = repaired(STUB, "use Lib as Q\nfn f() → Q.Shape = gap()", lib=LIB)
    assert f"fn gap() → Q.Shape = {todo('gap')}" in text


def test_a_stub_goes_above_the_doc_comment_in_the_style_of_the_file():
    user = "// One.\r\n// Two.\r\npub fn f() -> Int = gap()\r\n"
    stub = f"fn gap() -> Int = {todo('gap')}\r\n\r\n"
    assert repaired(STUB, "\ufeff" + user) == "\ufeff" + stub + user


def test_values_become_calls_throughout_the_module():
    user = "fn f(g: Int → Int) → Int = %s + g %s\nfn h() → Int = %s\n"
    stub = f"fn gap() → Int = {todo('gap')}\n\n"
    assert repaired(STUB, user % (("gap",) * 3)) == stub + user % ("gap()", "(gap())", "gap()")


def test_many_uses_share_one_stub_and_are_each_inferred_once():
    project = program("".join(f"fn f{n}() → Int = gap({n})\n" for n in range(50)))
    with project.trace() as ran:
        assert len(set(plans(STUB, project))) == 1
    assert len(ran.keys_of(undefined_uses)) == 50


@pytest.mark.parametrize("name", ["Gap", "Gap.x", "_", "clock"])
def test_no_stub_for_what_cannot_be_a_function(name):
    assert not offered(STUB, f"fn f() → Int = {name}")


@pytest.mark.parametrize(
    ("type_", "arms", "added"),
    [
        ("Option<Int>", "None → 0", {"Some(_)": "Some"}),
        ("Option<Int>", "Some(1) → 0", {"None": "None", "Some(_)": "Some"}),
        ("Int", "1 → 0", {"_": "_"}),
        ("List<Int>", "[] → 0", {"[_, .._]": "[_, .._]"}),
        ("(Bool, Bool)", "(True, _) → 0", {"(False, _)": "(False, _)"}),
        ("Q.Shape", "Q.Circle → 0", {"Q.Square(_)": "Square"}),
        ("Wide", "A → 0", {name: name for name in "BCDEFG_"}),
        ("Wide", "A → 0, B → 0", {name: name for name in "CDEFGH"}),
    ],
)
def test_each_uncovered_case_gets_an_arm(type_, arms, added):
    header = f"use Lib as Q\ntype Wide = {' | '.join('ABCDEFGH')}\n"
    text = f"{header}fn f(x: {type_}) → Int = match x {{ {arms}%s }}"
    new = "".join(f", {pattern} → {todo(name)}" for pattern, name in added.items())
    assert repaired(ARMS, text % "", lib=LIB) == text % new


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{\r\n\tTrue -> 1,\r\n}", "{\r\n\tTrue -> 1,\r\n\tFalse -> F,\r\n}"),
        ("{\n    True -> 1 // yes\n  }", "{\n    True -> 1, // yes\n    False -> F\n  }"),
        ("{\n  True -> 1 }", "{\n  True -> 1,\n  False -> F }"),
        ("{}", "{ False -> F, True -> T }"),
        ("{\n}", "{\n  False -> F,\n  True -> T,\n}"),
    ],
)
def test_arms_sit_like_their_neighbours(before, after):
    head = "fn f(x: Bool) -> Int = match x "
    after = after.replace("-> F", f"-> {todo('False')}").replace("-> T", f"-> {todo('True')}")
    assert repaired(ARMS, head + before) == head + after


def test_an_arm_imports_its_constructor_or_else_is_a_catch_all():
    text = "use Lib.{Shape, Circle%s}\nfn f(s: Shape) → Int = match s { Circle → 0%s }\n"
    before, taken = text % ("", ""), "type Mine = Square"
    assert repaired(ARMS, before, lib=LIB) == text % (", Square", f", Square(_) → {todo('Square')}")
    assert repaired(ARMS, before + taken, lib=LIB) == text % ("", f", _ → {todo('_')}") + taken


ACTOR = """actor Tally {
  state: Int,
  message: Msg = Bump | Set(Int, Int) | Reset,
  init: fn() = 0,
  handle Bump, n = Continue(n + 1),
%s} ! {}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_unhandled_message_gets_a_handler(newline):
    added = (
        f"  handle Set(_, _), _ ! {{}} = {todo('Set')},\n"
        f"  handle Reset, _ ! {{}} = {todo('Reset')},\n"
    )
    before, after = ((ACTOR % text).replace("\n", newline) for text in ("", added))
    assert repaired(HANDLER, before) == after


def test_a_misspelt_handler_is_not_given_a_twin():
    misspelt = "  handle Rest, _ = Continue(0),\n"
    text = repaired(HANDLER, ACTOR % misspelt, left=["C0041", "C0007"])
    assert text == ACTOR % f"{misspelt}  handle Set(_, _), _ ! {{}} = {todo('Set')},\n"


def test_a_stub_for_a_short_field_keeps_the_label():
    assert repaired(STUB, "fn f() → { gap: Int } = { gap }").endswith("{ gap: gap() }")


@pytest.mark.parametrize(
    ("arms", "added"),
    [
        ("{ on: True, .. } → 1", "{ on: False, .. }"),
        ("{ n: 0 | 1, .. } → 1, { on: False, n: _ } → 2", "{ on: True, .. }"),
        ("{ n, .. } if n > 0 → 1", "_"),
    ],
)
def test_arms_for_records_alternatives_and_guards(arms, added):
    head = f"fn f(r: {{ on: Bool, n: Int }}) → Int = match r {{ {arms}"
    assert repaired(ARMS, head + " }") == f"{head}, {added} → {todo(added)} }}"
