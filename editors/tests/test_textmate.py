"""The TextMate grammar, run by VS Code's own tokenizer."""

import json

import pytest

from hird_queries.syntax import lexer
from tests.support import REPO

EXTENSION = REPO / "editors/vscode"


@pytest.fixture
def tokenize(user):
    def run(text):
        pairs = json.loads(user.run("node", "tokenize.js", cwd=EXTENSION, stdin=text))
        return [(token, scope.removesuffix(".hird")) for token, scope in pairs]

    return run


@pytest.mark.parametrize(
    ("source", "token", "scope"),
    [
        ("pub fn total(n: Int) → Int", "total", "entity.name.function"),
        ("use Std.List as L", "as", "keyword.control.import"),
        ("effect alias Support = {Clock}", "alias", "storage.type"),
        ("effect alias<a>", "alias", "variable.other"),
        ("let as = 1", "as", "variable.other"),
        ("{ actor: Planner }", "actor", "variable.other.property"),
        ("event.type", "type", "variable.other.property"),
        ("[1, ..if a then b else c]", "if", "keyword.control"),
        ("λx → 1", "x", "variable.other"),
        ("/* a /* b */ fn */ 1", "fn", "comment.block"),
        ("/* a /* b */ c */ 1", "1", "constant.numeric"),
        ('"a\\u{F0}"', "\\u{F0}", "constant.character.escape"),
        ('"a\\d"', "\\d", "invalid.illegal.escape"),
        ('"a \\{f({ b: "\\{1}" })} c"', "1", "constant.numeric"),
        ('"a \\{f({ b: 1 })} if"', "if", "string.quoted.double"),
        ('"open \\{x\nfn f() = 1\nfn g() = 2', "2", "constant.numeric"),
        ("x |> f", "|>", "keyword.operator"),
        ('"cut short\nfn f() = 1', "fn", "storage.type.function"),
        ('"carried \\\nfn\\n"', "fn", "string.quoted.double"),
        ('"""\n\\d\n"""', "\\d", "string.quoted.triple"),
    ],
)
def test_a_token_gets_its_scope(tokenize, source, token, scope):
    assert (token, scope) in tokenize(source)


def test_every_reserved_word_stands_out(tokenize):
    scopes = dict(tokenize("\n".join(lexer.RESERVED)))
    assert scopes.keys() == lexer.RESERVED
    assert {scope.split(".")[0] for scope in scopes.values()} == {"keyword", "storage", "support"}


def test_only_brackets_go_without_a_scope_in_the_demos(tokenize):
    demos = "\n".join(path.read_text(encoding="utf-8") for path in REPO.glob("demo/**/*.hird"))
    unscoped = "".join(token for token, scope in tokenize(demos) if scope == "source")
    assert set(unscoped) - {" "} == set("()[]{}")
