"""The tree-sitter grammar accepts whatever the compiler's parser does."""

import random
from itertools import islice

import pytest
from parsimonious import Grammar
from parsimonious.expressions import Literal, Lookahead, OneOf, Quantifier

from hird_queries.syntax import lexer, tree
from hird_queries.syntax.cut import cut
from hird_queries.syntax.parse import parse_text
from tests.support import REPO

GRAMMAR = REPO / "editors/tree-sitter-hird"
SPELLINGS = {
    "lower": ["x", "_y1"],
    "upper": ["A", "_Bc"],
    "int": ["7"],
    "float": ["0.5"],
    "string": ['""', '"/* \\" //"', '"""a\n"b" """'],
    "dotted": ["type"],
    "string_start": ['"\\{', '"// \\{'],
    "string_middle": ["}\\{", "} /* \\{"],
    "string_end": ['}"', '} \\n"'],
    **{symbol: [symbol, plain] for plain, symbol in lexer.UNICODE_SPELLINGS.items()},
}
DEEPEST = 25
MOST_TOKENS = 120


@pytest.fixture(scope="module")
def tree_sitter(user):
    def run(*arguments):
        return user.run("tree-sitter", *arguments, cwd=GRAMMAR)

    run("generate", "--js-runtime", "native")
    return run


def compiler_parses(text):
    pieces = cut("Main", text)
    trees = (parse_text(pieces.text_at(at), decl.kind) for at, decl in enumerate(pieces.ids))
    return not any(isinstance(decl, tree.BrokenDecl) for decl in trees)


def derive(rule, chance, depth=0):
    """Yield random tokens for a rule. Lookaheads are ignored, so some results are not valid."""
    if isinstance(rule, Literal):
        yield chance.choice(SPELLINGS.get(rule.literal, [rule.literal]))
        return
    members = rule.members
    if isinstance(rule, Lookahead):
        members = ()
    elif isinstance(rule, OneOf):
        if rule.name in ("expr", "type_app", "single_pattern") and depth > DEEPEST:
            yield "x"
            return
        members = [chance.choice(members)]
    elif isinstance(rule, Quantifier):
        members *= min(rule.min + int(chance.expovariate(1 + depth / 5)), rule.max)
    for member in members:
        yield from derive(member, chance, depth + 1)


def test_the_corpus_passes(tree_sitter):
    assert "failed parses: 0" in tree_sitter("test")


def test_demos_and_valid_conformance_programs_have_no_error_node(tree_sitter):
    programs = [
        path
        for path in sorted(REPO.glob("conformance/**/*.hird"))
        if compiler_parses(path.read_bytes().decode(errors="replace"))
    ]
    demos = sorted(REPO.glob("demo/**/*.hird"))
    assert demos and len(programs) > 200
    tree_sitter("parse", "--quiet", *demos, *programs)


def test_random_declarations_of_the_compilers_grammar_have_no_error_node(tree_sitter, tmp_path):
    rules = Grammar((REPO / "hird_queries/syntax/grammar.peg").read_text(encoding="utf-8"))
    chance = random.Random(0)
    starts = ["declaration", "exportable", "function", "actor"] * 600
    tokens = (islice(derive(rules[start], chance), MOST_TOKENS) for start in starts)
    drawn = (" ".join(each).replace(". type", ".type") for each in tokens)
    valid = [text for text in drawn if compiler_parses(text)]
    assert len(valid) > 1000
    (tmp_path / "drawn.hird").write_text("\n".join(valid), encoding="utf-8")
    tree_sitter("parse", "--quiet", tmp_path / "drawn.hird")
