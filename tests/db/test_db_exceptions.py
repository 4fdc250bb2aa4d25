"""An exception costs one read. It is never memoized, and hides no edit."""

import pytest

from hird_db import Database, Input, MisuseError, firewall, query

divisor = Input("divisor", 1)
wanted = Input("wanted", True)


@firewall(1)
def quotient(db):
    return 12 // divisor.get(db, None)


@query
def report(db):
    return quotient(db) if wanted.get(db, None) else None


@pytest.fixture
def db():
    db = Database()
    assert report(db) == 12
    divisor.set(db, None, 0)
    return db


@pytest.mark.parametrize(("mended", "expected"), [(1, 12), (4, 3)])
def test_it_is_raised_on_every_read_until_an_edit_mends_it(db, mended, expected):
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            report(db)
    divisor.set(db, None, mended)
    assert report(db) == expected


def test_a_failing_firewall_troubles_only_those_who_read_it(db):
    wanted.set(db, None, False)
    assert report(db) is None


def test_a_query_that_swallows_one_is_refused(db):
    @query
    def careless(db):
        try:
            return quotient(db)
        except ZeroDivisionError:
            return 0

    with pytest.raises(MisuseError, match=r"careless\(\) caught an exception"):
        careless(db)
    divisor.set(db, None, 2)
    assert careless(db) == 6


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda db: divisor.set(db, None, 2), "sets the input divisor"),
        (Database.collect, "collects"),
    ],
)
def test_a_query_cannot_change_the_database(action, message):
    @query
    def meddler(db):
        action(db)

    with pytest.raises(MisuseError, match=rf"meddler\(\) {message}"):
        meddler(Database())


def test_one_at_the_end_of_a_long_chain_leaves_the_database_sound(db):
    def overflow():
        raise RecursionError

    @query
    def down(db, n):
        if n < 200:
            return down(db, n + 1)
        return divisor.get(db, None) or overflow()

    with pytest.raises(RecursionError):
        down(db, 0)
    divisor.set(db, None, 3)
    assert (down(db, 0), report(db)) == (3, 4)


def test_a_query_that_absorbs_one_runs_again_when_it_may_be_mended(db):
    @query
    def careful(db):
        try:
            return report(db)
        except ZeroDivisionError as failure:
            db.absorb(failure)
            return "lost"

    told = []
    db.on_absorbed = told.append
    assert [careful(db), careful(db)] == ["lost", "lost"]
    assert [type(failure) for failure in told] == [ZeroDivisionError]
    db.collect()
    for value, expected in [(1, 12), (0, "lost"), (4, 3), (0, "lost")]:
        divisor.set(db, None, value)
        assert careful(db) == expected
    wanted.set(db, None, False)
    assert careful(db) is None
