"""Memory follows what is live: results for keys that are gone can be dropped."""

from hird_db import Database, Input, firewall, query

names = Input("names", ())
text = Input("text", ())


@firewall(1)
def length(db, name):
    return len(text.get(db, name))


@query
def total(db):
    return sum(length(db, name) for name in names.get(db, None))


def memos(db):
    return {name: stats.memos for name, stats in db.stats().items()}


def test_renaming_again_and_again_does_not_grow_the_database():
    db = Database()
    for name in range(50):
        text.clear(db, name - 1)
        text.set(db, name, "abc")
        names.set(db, None, (name,))
        assert total(db) == 3
        db.collect()
    assert memos(db) == {"names": 1, "text": 1, "length": 1, "total": 1}


def test_what_a_root_needs_is_kept():
    db = Database()
    names.set(db, None, ("a", "b"))
    total(db)
    assert db.collect() == 0
    with db.trace() as ran:
        assert total(db) == 0
    assert ran.keys == {}


def test_only_the_roots_read_last_are_kept():
    db = Database(max_roots=2)
    for name in "abac":
        length(db, name)
    db.collect()
    with db.trace() as ran:
        assert [length(db, name) for name in "acb"] == [0, 0, 0]
    assert ran.keys_of(length) == ["b"]


def test_reads_of_one_query_do_not_push_out_the_root_of_another():
    db = Database(max_roots=1)
    total(db)
    for name in "abc":
        length(db, name)
    db.collect()
    with db.trace() as ran:
        assert total(db) == 0
    assert ran.keys == {}


def test_a_read_in_passing_keeps_nothing_and_drops_no_root():
    db = Database()
    length(db, "a")
    with db.in_passing():
        assert [length(db, name) for name in "ab"] == [0, 0]
    db.collect()
    with db.trace() as ran:
        assert [length(db, name) for name in "ab"] == [0, 0]
    assert ran.keys_of(length) == ["b"]


def test_an_input_that_is_set_outlives_its_readers():
    db = Database(max_roots=0)
    text.set(db, "a", "abc")
    length(db, "a")
    assert db.collect() == 1
    assert length(db, "a") == 3


def test_a_cleared_input_goes_even_if_its_value_equalled_the_default():
    items = Input("items", [])
    db = Database()
    items.set(db, "a", [1])
    items.set(db, "a", [])
    items.clear(db, "a")
    assert db.collect() == 1


def test_a_collected_firewall_is_not_settled():
    db = Database(max_roots=1)
    length(db, "a")
    length(db, "b")
    total(db)
    text.set(db, "a", "abc")
    db.collect()
    with db.trace() as ran:
        assert total(db) == 0
    assert ran.keys == {}
