"""A query that needs its own result is reported with the whole loop."""

import pytest

from hird_db import CycleError, Database, Input, query

parent = Input("parent", None)


@query
def depth(db, node):
    above = parent.get(db, node)
    return 0 if above is None else depth(db, above) + 1


def link(db, **parents):
    for node, above in parents.items():
        parent.set(db, node, above)
    return db


def test_the_error_lists_the_loop_and_not_the_way_to_it():
    db = link(Database(), a="b", b="c", c="b")
    with pytest.raises(CycleError) as raised:
        depth(db, "a")
    assert str(raised.value) == "query cycle: depth('b') → depth('c') → depth('b')"


def test_an_edit_can_make_a_cycle_and_another_can_break_it():
    db = link(Database(), a="b", b="c")
    assert depth(db, "a") == 2
    link(db, c="a")
    with pytest.raises(CycleError):
        depth(db, "a")
    link(db, c="d")
    assert depth(db, "a") == 3


def test_reversing_an_edge_is_no_cycle():
    db = link(Database(), a="b")
    assert depth(db, "a") == 1
    link(db, a=None, b="a")
    assert depth(db, "b") == 1


def test_an_abandoned_cycle_is_collected():
    db = link(Database(max_roots=1), a="b", b="a")
    with pytest.raises(CycleError):
        depth(db, "a")
    depth(db, "elsewhere")
    db.collect()
    assert db.stats()["depth"].memos == 1
