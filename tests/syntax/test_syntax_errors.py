import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hird_queries.syntax import tree
from hird_queries.syntax.cut import cut
from hird_queries.syntax.lexer import RESERVED, SYMBOLS, lex, scan
from hird_queries.syntax.lines import LineIndex
from hird_queries.syntax.parse import parse_text

CASES = sorted((Path(__file__).parents[2] / "conformance").rglob("*.hird"))
FRAGMENTS = [
    *sorted(RESERVED | SYMBOLS),
    *("x", "T", "aB", "1", "message", "alias", '"', '"""', '"\\q"', "\\", "//", "/*", "*/"),
    *("\n", "\r", "fn f() = ", "actor A { ", '"\\{', '}"', "\\{"),
]


def parsed(text):
    pieces = cut("M", text)
    for index, decl in enumerate(pieces.ids):
        yield pieces.starts[index], parse_text(pieces.text_at(index), decl.kind)


def broken(text):
    return next(found for found in parsed(text) if isinstance(found[1], tree.BrokenDecl))


def test_conformance_cases_have_the_marked_syntax_errors():
    found, marked = [], []
    for case in CASES:
        text = case.read_bytes().decode()
        lines = LineIndex(text)
        for start, decl in parsed(text):
            if isinstance(decl, tree.BrokenDecl):
                found.append((case.name, lines.line_of(start + decl.error.start), decl.error.code))
        for mark in re.finditer(r"// expect:([^\r\n]*)", text):
            line = lines.line_of(mark.start())
            marked += [(case.name, line, code) for code in re.findall(r"P00[023]\d", mark[1])]
    assert marked
    assert found == marked


@pytest.mark.parametrize(
    ("code", "source", "words"),
    [
        ("P0001", "fn f() → Int ‹12›", "`=`"),
        ("P0001", "fn f() = (1‹› // open", "`)`"),
        ("P0001", "fn f() = x. ‹if›", "field name"),
        ("P0001", "fn ‹maxSize›() = 1", "case rule"),
        ("P0001", "fn f() = { ..p, ‹?› }", "U+003F"),
        ("P0001", "fn f() = send(a, b‹,›)", "`)`"),
        ("P0001", "fn f(x: List<Int‹>=› 1", "`>`"),
        ("P0001", "type alias ‹=› A", "name"),
        ("P0001", "actor A { handle M ‹=› 1 }", "`,`"),
        ("P0002", "fn f() = [‹..›xs]", "cannot come first"),
        ("P0002", "fn f() = [1, ..xs, ‹?›]", "expression"),
        ("P0002", "fn f() = g(1,‹›", "expression"),
        ("P0002", "fn f() = match x { A → 1, ‹+› }", "pattern"),
        ("P0002", "fn f() = 1 ‹)›", "declaration"),
        ("P0002", "fn f() = ‹\u00a0›1", "no-break space (U+00A0)"),
        ("P0002", 'fn f() = ‹"open ›\n', "unterminated string"),
        ("P0002", "fn f() = 1 ‹/* /* */ fn g()›", "unterminated block comment"),
        ("P0002", "pub opaque ‹fn› f() = 1", "`type`"),
        ("P0002", 'pub extern ‹module› "m"', "`pub`"),
        ("P0002", "pub ‹use› M", "declaration"),
        ("P0002", "use A ‹module› M", "declaration"),
        ("P0003", "fn f() ! {A, ‹1›} = 1", "a type"),
        ("P0003", "fn f() = handle { ‹1› } in 2", "a type"),
        ("P0003", "type T = A(‹›", "a type"),
        pytest.param("P0004", f"fn f() = {'(' * 220}‹(›{'[' * 100_000}", "220", id="P0004"),
        ("P0005", "fn f() = a < b + 1 ‹==› c ∧ ?", "parentheses"),
        ("P0006", "actor A { init: fn() ‹->› Int = 1 }", "`state`"),
        ("P0006", "actor A { handle M, s ‹→› Int = 1 }", "`state`"),
        ("P0007", "pub ‹opaque› type alias A = Int", "alias"),
        ("P0008", "fn f() = [1, ..a, ‹..›b]", "last"),
        ("P0008", "fn f() = { ..p, ‹x›: 0 }", "last"),
        ("P0008", "fn f() = let [a, ..b, ‹c›] = d in 1", "last"),
        ("P0009", 'fn f() = "ok" ++ ‹"\\d\\w"› ++ ?', "`\\d`"),
        ("P0009", 'extern module ‹"\\u{DFFF}"›', "surrogate"),
        ("P0009", 'fn f() = "\\{1‹}\\d"›', "`\\d`"),
        ("P0002", 'fn f() = "a\\{‹}b"›', "ends the `\\{`"),
        ("P0001", 'fn f() = "a\\{x‹} b›\n', "unterminated string"),
        ("P0025", 'fn f() = g({ text: "a ‹\\{›x" })', "never closed"),
        ("P0025", 'fn f() = match y {\n  A → "\\{a} ‹\\{›x\n  B → 1,\n}', "never closed"),
        ("P0026", "fn f() = x |> g ‹++› y", "more tightly"),
        ("P0027", 'fn f() = match x { Some(‹"a\\{›b}") → 1 }', "a pattern"),
        ("P0027", 'extern fn f() → Int = "m" : ‹"\\{›f}"', "extern"),
    ],
)
def test_code_span_and_message(code, source, words):
    start, decl = broken(source.replace("‹", "").replace("›", ""))
    error = decl.error
    span = source.index("‹"), source.index("›") - 1
    assert (error.code, (start + error.start, start + error.end)) == (code, span)
    assert words in error.message


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("fn f() = { return 1 }", "no `return`"),
        ("fn f() = return -1;", "no `return`"),
        ("fn f() → Int { 1 }", "block"),
        ("fn f() → Int { return 1; }", "block"),
        ("fn f() = { let x = 1 in x }", "blocks"),
        ("def f(x):", "`fn`"),
        ("fn f() = 1\ndef g(a, b):\n  a", "`fn`"),
        ("import os", "`use`"),
        ("# note", "`//`"),
        ("fn f() = 'a'", "double quotes"),
        ("fn f() = “a”", "straight"),
        ("fn f() = match x { A => 1 }", "`->`"),
        ("fn f() = !x", "no `!`"),
        ("fn f() = maxHTTPSize", "`max_http_size`"),
        ("fn f() = g { n: 1 }", "f({ n: 1 })"),
        ("fn f() = match x { A → 1 B → 2 }", "comma"),
        ("fn f(a: Int b: Int) = 1", "comma"),
        ("fn f() = if a then b", "`else`"),
    ],
)
def test_habits_from_other_languages_get_help(source, advice):
    assert advice in broken(source)[1].error.help


@pytest.mark.parametrize(
    ("source", "name", "message", "names"),
    [
        ("pub type T = A(Int | b | C", "T", None, ["A", "C"]),
        ("use A.{b, C", "A", None, ["A", "b", "C"]),
        ("actor W { state: { message: S } message: M = A | B", "W", "M", ["A", "B"]),
        ("actor W { message: M = | A | B ?", "W", "M", ["A", "B"]),
        ("pub extern fn f(", "f", None, []),
        ("type alias = Int", None, None, []),
    ],
)
def test_a_broken_declaration_keeps_its_names(source, name, message, names):
    _, decl = broken(source)
    assert (decl.name and decl.name.text, decl.message and decl.message.text) == (name, message)
    assert [found.text for found in decl.names] == names
    assert decl.public == source.startswith("pub")


def test_a_signature_survives_only_with_its_equals_sign():
    assert broken("pub fn f(n: Int) → Int = +")[1].signature.result.name.text == "Int"
    assert broken("pub fn f(n: Int) → Int 1")[1].signature is None


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=25),
    st.sampled_from(["", " "]),
)
def test_any_text_gives_trees_or_errors(fragments, gap):
    text = gap.join(fragments)
    for start, decl in parsed(text):
        assert 0 == decl.start < decl.end <= len(text) - start
        if isinstance(decl, tree.BrokenDecl):
            assert 0 <= decl.error.start <= decl.error.end <= decl.end
    tokens = lex(text)
    at_once = list(zip(tokens.kinds, tokens.texts, tokens.starts, tokens.ends, strict=True))
    assert at_once[:-1] == [token for token in scan(text) if token.kind != "comment"]
