"""A long chain of queries moves to a new stack at intervals, and nothing else about it changes."""

from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import pytest

from hird_db import Cancelled, CycleError, Database, Input, query
from hird_db._database import QUERIES_PER_STACK

LENGTH = 3 * QUERIES_PER_STACK + 1
end = Input("end", 0)
threads = Input("threads", None)


@query
def link(db, n):
    threads.get(db, ()).append(get_ident())
    if n < LENGTH:
        return link(db, n + 1) + 1
    return link(db, 1) if end.get(db, ()) is None else end.get(db, ())


def on_new_thread(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


@pytest.fixture
def db():
    db = Database()
    db.on_new_stack = on_new_thread
    threads.set(db, (), [])
    return db


def test_each_stack_holds_a_bounded_part_of_the_chain(db):
    assert link(db, 1) == LENGTH - 1
    ran_on = threads.get(db, ())
    assert max(map(ran_on.count, ran_on)) == QUERIES_PER_STACK
    end.set(db, (), 10)
    assert link(db, 1) == LENGTH + 9


def test_a_cycle_is_found_across_stacks(db):
    end.set(db, (), None)
    with pytest.raises(CycleError) as cycle:
        link(db, 1)
    assert len(cycle.value.queries) == LENGTH


def test_cancellation_crosses_stacks(db):
    ran_on = threads.get(db, ())
    db.should_cancel = lambda: len(ran_on) == LENGTH - 1
    with pytest.raises(Cancelled):
        link(db, 1)
    db.should_cancel = None
    assert link(db, 1) == LENGTH - 1
