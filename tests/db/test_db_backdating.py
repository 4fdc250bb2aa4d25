"""A query that runs again and gives an equal result stops the change there."""

import pytest

from hird_db import Database, Input, query

text = Input("text", "")


@query
def words(db):
    return text.get(db, None).split()


@query
def word_count(db):
    return len(words(db))


@pytest.fixture
def db():
    db = Database()
    text.set(db, None, "one two")
    assert word_count(db) == 2
    return db


def test_readers_of_an_equal_result_do_not_run(db):
    text.set(db, None, " one   two ")
    with db.trace() as ran:
        assert word_count(db) == 2
    assert list(ran.keys) == ["words"]


def test_the_old_object_is_kept_so_that_later_comparisons_are_by_identity(db):
    old = words(db)
    text.set(db, None, " one   two ")
    assert words(db) is old


def test_a_change_that_the_reader_missed_survives_a_later_backdating(db):
    for edit in ("one two three", "one two  three"):
        text.set(db, None, edit)
        words(db)
    assert word_count(db) == 3


def test_an_edit_undone_before_any_read_stops_at_the_first_query(db):
    text.set(db, None, "other")
    text.set(db, None, "one two")
    with db.trace() as ran:
        assert word_count(db) == 2
    assert list(ran.keys) == ["words"]


def test_a_result_too_deep_to_compare_counts_as_changed(db):
    class Bottomless(list):
        def __eq__(self, other):
            raise RecursionError

    @query
    def deep(db):
        return Bottomless(words(db))

    @query
    def last(db):
        return deep(db)[-1]

    assert last(db) == "two"
    text.set(db, None, "one three")
    assert last(db) == "three"
