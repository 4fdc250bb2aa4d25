"""The table of keyword forms agrees with the grammar, and with what explains its effects."""

from typing import get_args

import pytest

from hird_queries.context.effect_meanings import explain_effect
from hird_queries.forms import FORMS
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse_text
from hird_queries.types.display import Printer


def test_every_keyword_is_described():
    assert set(FORMS) == set(get_args(tree.Keyword))


@pytest.mark.parametrize("spec", FORMS.values(), ids=FORMS)
def test_the_grammar_takes_what_the_table_describes(spec):
    names = ["Owner"] * bool(spec.owner) + ["id"] * spec.names_child
    required = sum(not argument.optional for argument in spec.arguments)
    for count in range(6):
        text = f"fn f() = {spec.written}({', '.join(names + ['x'] * count)})"
        body = getattr(parse_text(text, "fn"), "body", None)
        is_form = isinstance(body, tree.Form) and len(body.names) == len(names)
        assert is_form == (spec.passes_to_init or required <= count <= len(spec.arguments)), text
        assert not is_form or (body.keyword, len(body.args)) == (spec.keyword, count)


def test_every_effect_of_a_form_is_explained_as_built_in():
    for effect in [effect for spec in FORMS.values() for effect in spec.effects]:
        assert "itself declares" not in explain_effect(Printer([effect]), effect)
