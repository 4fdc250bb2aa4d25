"""`Std.Time` on BEAM, against Python's `datetime`."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.std.std_emulator import some

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def times(emulator):
    return emulator.module("std@time")


@given(
    moment=st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1)), offset=st.integers(-1439, 1439)
)
def test_times_agree_with_python(times, moment, offset):
    local = moment.replace(tzinfo=timezone(timedelta(minutes=offset)))
    ms = (local - EPOCH) // timedelta(milliseconds=1)
    assert times.parse(local.isoformat()) == some(ms)
    assert times.format(ms) == local.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def test_only_rfc_3339_is_read(times):
    assert times.parse("1969-12-31 23:59:60.5z") == some(500)
    wrong = ["2023-02-29T00:00:00Z", "2024-01-01T24:00:00Z", "2024-01-01T00:00:00", "2024-01-01"]
    wrong += ["2024-13-01T00:00:00Z", "2024-01-01T00:00:00Z\n", "2024-01-01T00:00:00.Z", ""]
    assert [times.parse(text) for text in wrong] == [None] * len(wrong)
