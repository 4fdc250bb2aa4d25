"""`Std.Map` on BEAM, against Python's dictionaries."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.std.std_emulator import ctor, some

keys = st.text("ab€😀", max_size=2)
entries = st.lists(st.tuples(keys, st.integers(0, 9)), max_size=8)


@given(entries, entries, keys)
def test_a_map_behaves_as_a_sorted_dictionary(callers, pairs, changes, key):
    model = dict(pairs)
    ordered = sorted(model.items())
    assert callers.with_map(pairs, changes, key, 10) == {
        "to_list": ordered,
        "keys": [name for name, _ in ordered],
        "values": [value for _, value in ordered],
        "size": len(model),
        "get": some(model[key]) if key in model else None,
        "has": key in model,
        "put": sorted({**model, key: 10}.items()),
        "remove": [entry for entry in ordered if entry[0] != key],
        "merge": sorted((model | dict(changes)).items()),
        "equals_one_built_by_put": True,
    }


# Erlang keeps a map of more than 32 keys in the order of their hashes.
@pytest.mark.parametrize(
    "ordered",
    [
        [-(10**30), *range(-50, 50), 10**30],
        [n / 4 for n in range(-50, 50)],
        sorted(f"{letter}{n}" for letter in "Za\uffff😀" for n in range(20)),
        [(n, [*range(size)]) for n in range(10) for size in range(10)],
        [{"zz_made_first": z, "an_earlier_label": a} for a in range(10) for z in range(10)],
        [ctor("apple"), ctor("zebra"), ctor("bag", 1), ctor("bag", 2), ctor("ark", 0, 0)],
    ],
    ids=["integers", "floats", "strings", "tuples", "records", "constructors"],
)
def test_entries_come_in_key_order(callers, ordered):
    pairs = [(key, -position) for position, key in enumerate(ordered)]
    assert callers.folded_entries(random.Random(1).sample(pairs, len(pairs))) == pairs
