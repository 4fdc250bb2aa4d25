"""`Std.Int` and `Std.Float` on BEAM, against Python's numbers."""

import math
import sys
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.std.std_emulator import some

integers = st.integers() | st.integers(-(10**300), 10**300)
finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture(scope="module")
def ints(emulator):
    return emulator.module("std@int")


@pytest.fixture(scope="module")
def floats(emulator):
    return emulator.module("std@float")


def read_by(kind, text):
    try:
        number = kind(text)
    except ValueError:
        return None
    return None if number in (math.inf, -math.inf) else some(number)


@given(integers, integers, integers)
@example(2**128 + 2**75 + 1, 0, 0)
def test_integers_behave_as_pythons(ints, number, low, high):
    assert ints.to_string(number) == str(number)
    assert ints.parse(str(number)) == some(number)
    assert repr(ints.to_float(number)) == repr(float(number))
    assert ints.abs(number) == abs(number)
    assert (ints.min(low, high), ints.max(low, high)) == (min(low, high), max(low, high))
    assert ints.clamp(number, low, high) == (sorted([low, number, high])[1] if low <= high else low)


def test_huge_integers(ints):
    assert ints.parse("-" + "0" * 1500 + "9" * 3000) == some(1 - 10**3000)
    assert ints.to_float(10**400) == sys.float_info.max
    assert ints.to_float(-(10**400)) == -sys.float_info.max


@given(finite, finite)
@example(0.49999999999999994, 0.0)
@example(2.5, 0.0)
@example(-2.5, 0.0)
@example(-0.0, 1.0)
@example(2.0**52 + 1, 0.0)
def test_floats_behave_as_pythons(floats, number, other):
    assert floats.to_string(number) == repr(number)
    assert repr(floats.parse(repr(number))) == repr(some(number))
    assert (floats.floor(number), floats.ceiling(number)) == (math.floor(number), math.ceil(number))
    away_from_zero = math.floor(abs(Fraction(number)) + Fraction(1, 2))
    assert floats.round(number) == (-away_from_zero if number < 0 else away_from_zero)
    assert repr(floats.abs(number)) == repr(abs(number))
    assert floats.min(number, other) == min(number, other)
    assert floats.max(number, other) == max(number, other)


def test_the_notation_changes_where_pythons_does(floats):
    numbers = [float(f"{digits}e{power}") for digits in (1, -1.25) for power in range(-12, 24)]
    assert [floats.to_string(number) for number in numbers] == list(map(repr, numbers))


@given(st.lists(st.sampled_from(["0", "19", "+", "-", ".", "e", "E"]), max_size=6).map("".join))
@example("1e999")
@example("-1e-999")
@example("5e-324")
@example("0e" + "9" * 30)
@example("1e-" + "9" * 30)
@example("0." + "0" * 400 + "1e400")
def test_numbers_are_read_as_python_reads_them(ints, floats, text):
    assert repr(ints.parse(text)) == repr(read_by(int, text))
    assert repr(floats.parse(text)) == repr(read_by(float, text))


@pytest.mark.parametrize("text", ["", " 1", "1\n", "1_0", "1,5", "0x1", "nan", "inf", "\u0663"])
def test_nothing_else_is_a_number(ints, floats, text):
    assert (ints.parse(text), floats.parse(text)) == (None, None)
