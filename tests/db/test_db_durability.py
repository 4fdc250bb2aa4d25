"""What rests on durable inputs alone is never verified again, yet still follows a change."""

import pytest

from hird_db import Database, Durability, Input, query

text = Input("text", "")


@query
def length(db, name):
    return len(text.get(db, name))


@query
def total(db):
    return length(db, "library") + length(db, "program")


@pytest.fixture
def db():
    db = Database()
    text.set(db, "library", "abc", Durability.HIGH)
    text.set(db, "program", "d")
    assert total(db) == 4
    return db


def test_an_ordinary_edit_leaves_durable_results_alone(db):
    text.set(db, "program", "de")
    with db.trace() as ran:
        assert total(db) == 5
    assert ran.keys_of(length) == ["program"]


@pytest.mark.parametrize("durability", Durability)
def test_changing_a_durable_input_is_seen(db, durability):
    text.set(db, "library", "abcdef", durability)
    assert total(db) == 7
    text.clear(db, "library")
    assert total(db) == 1


def test_setting_a_durable_input_to_its_value_discards_nothing(db):
    text.set(db, "library", "abc", Durability.HIGH)
    with db.trace() as ran:
        assert total(db) == 4
    assert ran.keys == {}


def test_an_input_can_become_durable_after_it_was_read(db):
    text.set(db, "program", "de", Durability.HIGH)
    assert total(db) == 5
    text.set(db, "program", "")
    assert total(db) == 3


def test_a_durable_input_that_holds_the_default_outlives_a_collection():
    db = Database()
    text.set(db, "library", "", Durability.HIGH)
    assert total(db) == 0
    db.collect()
    text.set(db, "library", "abc")
    assert total(db) == 3
