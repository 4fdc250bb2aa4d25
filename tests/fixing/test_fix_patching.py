"""Following offsets through edits, against a model that tracks every character."""

from hypothesis import given
from hypothesis import strategies as st

from hird_queries.repairs.model import Edit, Plan
from hird_queries.repairs.patching import Claims, patches_of

TEXT = "abcdefghijkl"
OFFSETS = st.integers(0, len(TEXT))
EDITS = st.builds(
    lambda one, two, text: Edit("A", min(one, two), max(one, two), text),
    OFFSETS,
    OFFSETS,
    st.text("#", max_size=3),
)


@given(st.lists(EDITS, min_size=1, max_size=6))
def test_claims_and_offsets_agree_with_the_model(edits):
    claims, taken = Claims(), []
    for edit in edits:
        conflicts = any(
            (it.start, it.end) == (edit.start, edit.end)
            or (it.start < edit.end and edit.start < it.end)
            for it in taken
        )
        assert claims.take(Plan("id", "safe", "", [edit])) is not conflicts
        taken += [] if conflicts else [edit]
    patch = patches_of([Plan("id", "safe", "", taken)])["A"]
    result = patch.apply(TEXT)
    for offset, letter in enumerate(TEXT):
        at = result.index(letter) if letter in result else None
        assert patch.moved(offset) == at
        if at is not None:
            assert at in patch.reach(offset)
            assert patch.origin(at, at + 1) == range(offset, offset + 1)
    assert not any(patch.origin(at, at + 1) for at, new in enumerate(result) if new == "#")
