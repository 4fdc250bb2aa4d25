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


def test_running_out_of_stack_leaves_the_database_sound():
    @query
    def down(db, steps):
        return divisor.get(db, None) if steps == 0 else down(db, steps - 1)

    db = Database()
    with pytest.raises(RecursionError):
        down(db, 10**9)
    assert (down(db, 10), report(db)) == (1, 12)
