"""Holes in strings, pipes, short fields and alternatives, by position. `‸` marks the cursor."""

import pytest

from hird_queries.ide.completion import completions
from hird_queries.ide.hover import hover
from hird_queries.ide.rename import rename
from hird_queries.ide.semantic_tokens import semantic_tokens
from hird_queries.ide.signature_help import signature_help
from hird_queries.repairs.model import Refusal
from hird_queries.sources import module_decls
from tests.support.project import Project

PRELUDE = """\
type Size = Width(Int) | Height(Int) | Unsized
type alias Person = { name: String, age: Int }
fn add(left: Int, right: Int) → Int = left + right
"""
HEAD = "fn f(person: Person, size: Size, total: Int) = "


def ask(question, body, *more):
    text = f"{PRELUDE}{HEAD}{body}\nfn later() → Int = 1\n"
    project = Project({"a.hird": text.replace("‸", "")})
    assert module_decls(project.db, "A")[-1].name == "later"
    return project, question(project.db, "A", text.index("‸"), *more)


@pytest.mark.parametrize(
    ("body", "renamed"),
    [
        ('let ‸n = 1 in "n \\{n} \\{"\\{n}"}"', 'let new = 1 in "n \\{new} \\{"\\{new}"}"'),
        ("let ‸n = 1 in { n, m: n }.n", "let new = 1 in { n: new, m: new }.n"),
        ("let { ‸age, .. } = person in { age }", "let { age: new, .. } = person in { age: new }"),
        (
            "match size { Width(n) | Height(‸n) if n > 0 → n, _ → 0 }",
            "match size { Width(new) | Height(new) if new > 0 → new, _ → 0 }",
        ),
        ("(1, 2) |> λ(a, b) → ‸a + b", "(1, 2) |> λ(new, b) → new + b"),
    ],
)
def test_a_rename_reaches_every_place_and_keeps_labels(body, renamed):
    project, edits = ask(rename, body, "new")
    text = project.files["a.hird"]
    for edit in reversed(edits):
        text = text[: edit.start] + edit.text + text[edit.end :]
    assert HEAD + renamed + "\n" in text
    assert Project({"a.hird": text}).check() == ()


def test_a_short_field_is_not_renamed_to_a_name_in_use():
    assert isinstance(ask(rename, "let { ‸age, .. } = person in total + age", "total")[1], Refusal)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ('"ð \\{person.‸age}"', "age : Int"),
        ('"a \\{to‸tal', "total : Int"),
        ('"a ‸b \\{total}"', "String"),
        ("{ to‸tal }", "total : Int"),
        ("let { na‸me, .. } = person in 1", "name : String"),
        ("let { a‸ge: _, .. } = person in 1", "age : Int"),
        ("match size { Width(n) | Height(‸n) → 1, _ → 0 }", "n : Int"),
        ("total |‸> add(1) |> Some", "Option<Int>"),
    ],
)
def test_hover(body, shown):
    assert ask(hover, body)[1].signature == shown


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ('"a \\{person.‸}"', ["age", "name"]),
        ('add(1, String.length("a \\{person.‸"))', ["age", "name"]),
        ('match size {\n  Unsized → "a \\{person.‸\n  _ → "",\n}', ["age", "name"]),
        ('"a \\{tot‸', ["total"]),
        ('"a \\{total} tot‸"', []),
        ("total |> ad‸", ["add"]),
        ("{ tot‸ }", ["total"]),
        ("match person { { name, ‸ } → 1 }", ["age"]),
        ("match size { Width(_) | ‸ }", ["Height", "Unsized"]),
        ("match size { Width(wide) if wi‸", ["wide"]),
    ],
)
def test_completion(body, first):
    labels = [item.label for item in ask(completions, body)[1].items]
    assert labels[: len(first) or None] == first


def test_signature_help_counts_what_is_piped():
    found = ask(signature_help, "total |> add(‸")[1]
    assert found.label[slice(*found.parameters[found.active])] == "right: Int"


def test_tokens_inside_a_string():
    text = 'fn f(n: Int) = "a\\{n |> f}b"'
    found = semantic_tokens(Project({"a.hird": text}).db, "A", text.index('"'), len(text))
    assert [(text[it.start : it.end], it.role) for it in found] == [
        ('"a\\{', "string"),
        ("n", "parameter"),
        ("|>", "operator"),
        ("f", "function"),
        ('}b"', "string"),
    ]


def test_a_hole_opened_in_prose_cuts_no_declaration():
    project = Project({"a.hird": 'fn f() = "Please \\{use the tool now"\nfn g() = 1'})
    assert [decl.name for decl in module_decls(project.db, "A")] == ["f", "g"]
