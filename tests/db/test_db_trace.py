"""A trace says which queries ran, and where the time went."""

from itertools import count

import pytest

from hird_db import Database, _trace, query


@query
def product(db, left, right):
    return left * right


@query
def square(db, number):
    return product(db, number, number)


def test_keys_are_listed_by_query_and_only_inside_the_block():
    db = Database()
    square(db, 1)
    with db.trace() as ran:
        assert [square(db, number) for number in (1, 3, 2)] == [1, 9, 4]
    square(db, 4)
    assert ran.keys_of(square) == [3, 2]
    assert ran.keys_of(product) == [(3, 3), (2, 2)]


def test_a_query_that_failed_is_not_listed():
    db = Database()
    with db.trace() as ran, pytest.raises(TypeError):
        square(db, "text")
    assert ran.keys == {}


def test_own_time_leaves_out_the_queries_that_were_read(monkeypatch):
    monkeypatch.setattr(_trace, "perf_counter_ns", count(step=10).__next__)
    db = Database()
    with db.trace() as ran:
        square(db, 2)
    assert ran.own_ns == {"square": 20, "product": 10}
