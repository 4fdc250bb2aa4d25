"""A long chain of queries runs in stages on a short stack, and nothing else about it changes."""

import sys
from collections import Counter

import pytest

from hird_db import Cancelled, CycleError, Database, Input, query
from hird_db._database import STAGE_DEPTH

LENGTH = 10 * STAGE_DEPTH + 1
end = Input("end", 0)
starts = Input("starts", None)


@query
def link(db, n):
    frame, nested = sys._getframe(), 0
    while frame := frame.f_back:
        nested += frame.f_code.co_name == "link"
    starts.get(db, ()).append((n, nested))
    if n < LENGTH:
        return link(db, n + 1) + 1
    return link(db, 1) if end.get(db, ()) is None else end.get(db, ())


@pytest.fixture
def db():
    db = Database()
    starts.set(db, (), [])
    return db


def test_the_stack_holds_a_bounded_part_of_the_chain(db):
    assert link(db, 1) == LENGTH - 1
    assert max(nested for _, nested in starts.get(db, ())) < 2 * STAGE_DEPTH
    assert max(Counter(n for n, _ in starts.get(db, ())).values()) == 2
    end.set(db, (), 10)
    assert link(db, 1) == LENGTH + 9


@pytest.mark.parametrize("depth", range(2 * STAGE_DEPTH - 2, 2 * STAGE_DEPTH + 2))
def test_a_wide_query_at_the_end_of_a_stage_starts_at_most_twice(db, depth):
    runs = []

    @query
    def leaf(db, n):
        return n

    @query
    def stem(db, n):
        if n < depth:
            return stem(db, n + 1)
        runs.append(n)
        return sum(leaf(db, n) for n in range(100))

    assert stem(db, 1) == 4950
    assert len(runs) <= 2


def test_a_cycle_is_found_across_stages(db):
    end.set(db, (), None)
    with pytest.raises(CycleError) as cycle:
        link(db, 1)
    assert len(cycle.value.queries) == LENGTH
    end.set(db, (), 1)
    assert link(db, 1) == LENGTH


def test_cancellation_crosses_stages(db):
    started = starts.get(db, ())
    db.should_cancel = lambda: len(started) == LENGTH - 1
    with pytest.raises(Cancelled):
        link(db, 1)
    db.should_cancel = None
    assert link(db, 1) == LENGTH - 1
