"""`Std.Json` on BEAM, against Python's `json`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.std.std_emulator import ctor, some

texts = st.text('a"\\/\n\t\x00\x7fð\u2028😀', max_size=4)
finite = st.floats(allow_nan=False, allow_infinity=False)
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | finite | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
LEAVES = {bool: "boolean", int: "integer", float: "number", str: "text"}


@pytest.fixture(scope="module")
def jsons(emulator):
    return emulator.module("std@json")


def as_json(value):
    match value:
        case None:
            return ctor("null")
        case list():
            return ctor("array", [as_json(item) for item in value])
        case dict():
            return ctor("object", [(key, as_json(item)) for key, item in value.items()])
    return ctor(LEAVES[type(value)], value)


@given(documents, st.sampled_from([None, 2]), st.booleans())
def test_json_is_read_and_written_as_by_python(jsons, value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    assert jsons.parse(text) == some(as_json(value))
    compact = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    assert jsons.to_string(as_json(value)) == compact


@pytest.mark.parametrize(
    "text",
    ["", " ", "{", "[1,]", "[1] 2", "01", "1.", "NaN", "'a'", '"\n"', '"\\ud800"', "[1e999]"],
)
def test_what_is_not_json_is_a_miss(jsons, text):
    assert jsons.parse(text) is None


def test_an_exponent_makes_a_number(jsons):
    numbers = [("integer", 100), ("number", 100.0), ("number", 0.0)]
    assert jsons.parse("[100, 1E2, 1e-999]") == some(("array", numbers))


def test_members_keep_their_order_and_the_last_of_a_key_is_its_field(jsons):
    members = [("b", as_json(1)), ("a", as_json(None)), ("b", as_json(2))]
    document = ctor("object", members)
    assert jsons.parse('{"b": 1, "a": null, "b": 2}') == some(document)
    assert [jsons.field(document, key) for key in "abc"] == [some("null"), some(as_json(2)), None]
    assert jsons.field(as_json(["a"]), "a") is None


def test_depth_is_no_obstacle(callers):
    assert callers.deep_json_survives(100_000) is True
