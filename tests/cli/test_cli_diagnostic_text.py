"""The layout of a diagnostic, on sources that make it hard."""

import re

from hypothesis import given
from hypothesis import strategies as st

from hird_db import Database
from hird_queries.diagnostic import Diagnostic, Related
from hird_queries.sources import set_module, source_file
from hird_service.report.diagnostic_text import Style, render_diagnostic
from hird_service.workspace.located import Located


def span(text, part):
    return text.index(part), text.index(part) + len(part)


def render(text, start, end, colour=False, width=80, **fields):
    db = Database()
    set_module(db, "A", "a.hird", text)
    diagnostic = Diagnostic("C0030", start, end, "it is wrong", **fields)
    located = Located("a.hird", source_file(db, "A"), diagnostic)
    return render_diagnostic(located, Style(colour, width))


def snippet(*args, **fields):
    return render(*args, **fields).splitlines()[2:]


def test_both_places_and_the_hint():
    text = "fn f() → () ! {} =\n  say(1)\n"
    fields = {
        "label": "but this performs Tool<Say>",
        "related": (Related("this allows nothing", *span(text, "! {}")),),
        "help": "declare it:\n    ! {Tool<Say>}",
    }
    plain = render(text, *span(text, "say(1)"), **fields)
    assert plain.splitlines() == [
        "error[C0030]: it is wrong",
        "  ┌─ a.hird:2:3",
        "1 │ fn f() → () ! {} =",
        "  │             ---- this allows nothing",
        "2 │   say(1)",
        "  │   ^^^^^^ but this performs Tool<Say>",
        "",
        "Hint: declare it:",
        "    ! {Tool<Say>}",
    ]
    coloured = render(text, *span(text, "say(1)"), colour=True, **fields)
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain != coloured


def test_tabs_and_wide_and_combining_characters_keep_the_carets_in_place():
    text = "\t日本e\u0301 語x"
    assert snippet(text, *span(text, "語x")) == ["1 │     日本e\u0301 語x", "  │           ^^^"]


def test_control_characters_are_shown_and_not_obeyed():
    text = "\x1b[2J\u202e x"
    assert snippet(text, *span(text, "x")) == ["1 │ ␛[2J<U+202E> x", "  │              ^"]


def test_a_byte_order_mark_takes_no_room():
    assert snippet("\ufeffab", 2, 3) == ["1 │ ab", "  │  ^"]


def test_an_empty_span_at_the_end_has_a_caret():
    assert snippet("fn f(", 5, 5) == ["1 │ fn f(", "  │      ^"]


def test_a_long_line_is_cut_around_each_place():
    text = "a" * 5000 + "HERE" + "b" * 5000 + "THERE"
    related = (Related("r", *span(text, "THERE")),)
    assert snippet(text, *span(text, "HERE"), width=26, related=related) == [
        "1 │ …aaaaaaaaaaHEREbbbbbb…",
        "  │            ^^^^",
        "1 │ …bbbbbbbbbbTHERE",
        "  │            ----- r",
    ]


def test_a_span_over_many_lines_shows_its_ends():
    text = "x = [\n" + "  1,\n" * 10 + "] + y"
    assert snippet(text, text.index("["), text.index("]") + 1, label="all this") == [
        " 1 │ x = [",
        "   │     ^",
        " 2 │   1,",
        "   │   ^^",
        " 3 │   1,",
        "   │   ^^",
        "   ·",
        "12 │ ] + y",
        "   │ ^ all this",
    ]


@given(st.text("a \t\r\n\x1b語\u0301\ufeff\u2028", min_size=1, max_size=120), st.data())
def test_any_span_of_any_text_is_marked_within_the_width(text, data):
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    shown = "\n".join(snippet(text, start, end, width=40))
    assert "^" in shown and "\x1b" not in shown
    assert all(len(row.replace("\u0301", "")) <= 41 for row in shown.splitlines())
