"""`Std.String` on BEAM, against Python's strings."""

from unicodedata import ucd_3_2_0

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

# Few letters, so that matches are common: one of each UTF-8 length, and a combining accent.
texts = st.text("að€😀\u0301", max_size=8)
parts = st.text("að😀\u0301", max_size=2)
positions = st.integers(-3, 10) | st.sampled_from([-(10**30), 10**30])
# Python also counts four separator controls as space, which Unicode does not.
SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f")


@pytest.fixture(scope="module")
def strings(emulator):
    return emulator.module("std@string")


@given(texts, parts, parts)
@example("aaa", "aa", "ð")
@example("", "", "a")
def test_searches_behave_as_pythons(strings, text, part, new):
    assert strings.contains(text, part) is (part in text)
    assert strings.starts_with(text, part) is text.startswith(part)
    assert strings.ends_with(text, part) is text.endswith(part)
    assert strings.split(text, part) == (text.split(part) if part else list(text))
    assert strings.replace(text, part, new) == text.replace(part, new)


@given(texts, positions, positions)
def test_positions_count_code_points(strings, text, start, end):
    assert strings.length(text) == len(text)
    assert strings.is_empty(text) is (not text)
    assert strings.slice(text, start, end) == text[max(start, 0) : max(end, 0)]


@given(st.lists(texts, max_size=4), parts)
def test_join(strings, pieces, separator):
    assert strings.join(pieces, separator) == separator.join(pieces)


@given(st.text("ð\r\n\u2028", max_size=8))
def test_lines_end_at_lf_crlf_or_cr(strings, text):
    assert strings.lines(text) == [line.decode() for line in text.encode().splitlines()]


@given(st.text(" \n\u00a0\u3000a€😀\u0301\u200b\u0105", max_size=6))
@example(f"{SPACES}a b{SPACES}")
def test_trim(strings, text):
    assert strings.trim(text) == text.strip(SPACES)


def test_every_cased_letter_changes_as_in_python(strings):
    # Only letters old enough for every Python and every OTP to agree on.
    letters = (c for c in map(chr, range(0x10500)) if c.lower() != c.upper())
    known = "".join(c for c in letters if "Cn" not in map(ucd_3_2_0.category, c.swapcase() + c))
    assert strings.to_lower(known) == "".join(map(str.lower, known))
    assert strings.to_upper(known) == known.upper()
    assert strings.to_lower("ΟΔΟΣ, 1€") == "οδοσ, 1€"


@given(texts, st.integers(-3, 12), parts)
def test_repeating_and_padding(strings, text, count, fill):
    assert strings.repeat(text, count) == text * count
    assert (
        strings.pad_start(text, count, fill) == (fill * count)[: max(count - len(text), 0)] + text
    )


def test_a_huge_count_of_nothing_is_nothing(strings):
    assert strings.repeat("", 10**30) == strings.repeat("a", -(10**30)) == ""
    assert strings.pad_start("a", 10**30, "") == strings.pad_start("a", -(10**30), "b") == "a"
