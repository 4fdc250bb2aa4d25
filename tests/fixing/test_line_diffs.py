"""The diff that `fmt` and `fix` print, and the edits that an editor is sent."""

import random
from difflib import unified_diff

import pytest

from hird_queries.repairs.patching import Patch
from hird_service.operations.fixing.diffs import diff_text, line_edits


@pytest.mark.parametrize(("length", "kinds"), [(8, 3), (60, 50), (900, 2), (900, 2000)])
def test_the_edits_turn_one_text_into_the_other(length, kinds):
    rng = random.Random(length + kinds)
    for _ in range(20):
        old, new = (
            "".join(f"{rng.randrange(kinds)}\n" for _ in range(rng.randrange(length))) for _ in "ab"
        )
        assert Patch(line_edits("A", old, new)).apply(old) == new


@pytest.mark.parametrize(
    ("old", "new"),
    [("", "a"), ("a", ""), ("a", "a"), ("abcdefghijklmn", "aXcdefghijkmnY"), ("aaXaa", "aaYaa")],
)
def test_it_is_written_as_difflib_writes_it(old, new):
    before, after = ([f"{line}\n" for line in text] for text in (old, new))
    expected = "".join(unified_diff(before, after, "a.hird", "a.hird"))
    assert diff_text("a.hird", "".join(before), "".join(after)) == expected
