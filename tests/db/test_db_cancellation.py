"""A cancelled read leaves every memo valid, and the next read goes on from there."""

from itertools import count

import pytest

from hird_db import Cancelled, Database, Input, MisuseError, firewall, query

number = Input("number", 1)


@firewall(1)
def square(db, index):
    return number.get(db, index) ** 2


@query
def total(db):
    return sum(square(db, index) for index in range(4))


def read_and_cancel(db, after):
    asked = count()
    db.should_cancel = lambda: next(asked) >= after
    with pytest.raises(Cancelled):
        total(db)
    db.should_cancel = None


def test_finished_work_is_kept_even_through_a_collection():
    db = Database()
    read_and_cancel(db, after=3)
    db.collect()
    with db.trace() as ran:
        assert total(db) == 4
    assert ran.keys_of(square) == [2, 3]


@pytest.mark.parametrize("after", range(5))
def test_cancelling_at_any_point_after_an_edit_loses_none_of_it(after):
    db = Database()
    total(db)
    for index in range(4):
        number.set(db, index, 2)
    read_and_cancel(db, after)
    assert total(db) == 16


def test_a_result_that_is_up_to_date_is_given_without_asking():
    db = Database()
    total(db)
    db.should_cancel = lambda: True
    assert total(db) == 4


def test_a_broad_except_does_not_swallow_it():
    @query
    def careless(db):
        db.should_cancel = lambda: True
        try:
            return total(db)
        except Exception:
            return 0

    with pytest.raises(Cancelled):
        careless(Database())


def test_the_callback_cannot_edit_under_a_read():
    db = Database()
    db.should_cancel = lambda: number.set(db, 0, 5)
    with pytest.raises(MisuseError, match="sets the input number"):
        total(db)
