"""A recalled result is a memo like any other."""

from hird_db import Database, Input, query

NUMBER = Input("number", 0)
SAVED = Input("saved", None)


@query
def double(db):
    return 2 * NUMBER.get(db, None)


@query
def successor(db):
    return double(db) + 1


def test_it_stands_for_a_run_until_what_the_recall_read_changes():
    db = Database()
    db.recall_with(double, lambda db: SAVED.get(db, None))
    NUMBER.set(db, None, 2)

    def ran():
        with db.trace() as trace:
            assert successor(db) == 5
        return list(trace.keys)

    SAVED.set(db, None, 4)
    assert ran() == ["successor"]
    SAVED.clear(db, None)
    assert ran() == ["double"]
    SAVED.set(db, None, 100)  # what was computed does not depend on it
    assert ran() == []
