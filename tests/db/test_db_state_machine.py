"""After any history, a read gives what a fresh database gives.

The queries are a small interpreter. Each node's formula is itself an input, so edits rewire the
graph, at every rank, and can make a node fail or close a cycle.
"""

from itertools import count, product
from typing import NamedTuple

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from hird_db import Cancelled, CycleError, Database, Durability, Input, firewall, query
from tests.support import THOROUGH

CELLS, LAZY, WIDTH = 0, 4, 3
NODES = list(product(range(1, LAZY + 1), range(WIDTH)))


class Formula(NamedTuple):
    """`(test + (then if test else otherwise)) % 3`, failing if that is `fails_on`."""

    test: tuple[int, int]
    then: tuple[int, int]
    otherwise: tuple[int, int]
    fails_on: int | None


cell = Input("cell", 0)
formula = Input("formula", Formula((CELLS, 0), (CELLS, 1), (CELLS, 2), None))


class PlannedFailure(Exception):
    pass


def declare(level):
    def compute(db, index):
        written = formula.get(db, (level, index))
        test = read(db, written.test)
        result = (test + read(db, written.then if test else written.otherwise)) % 3
        if result == written.fails_on:
            raise PlannedFailure
        return result

    compute.__name__ = f"level_{level}"
    return query(compute) if level == LAZY else firewall(level)(compute)


LEVELS = [cell.get, *map(declare, range(1, LAZY + 1))]


def read(db, node):
    level, index = node
    return LEVELS[level](db, index)


def outcome(db, node):
    try:
        return read(db, node)
    except PlannedFailure:
        return "failure"
    except CycleError as error:
        return error.queries


def formulas(node):
    # Mostly the nodes just before this one, so that chains are long and cycles are the exception.
    allowed = list(product(range(node[0] + 1), range(WIDTH)))
    earlier = [other for other in allowed if other < node]
    operand = st.sampled_from(earlier[::-1] * 3 + earlier[-4:] * 6 + allowed)
    return st.builds(Formula, operand, operand, operand, st.sampled_from([None] * 30 + [0, 1, 2]))


nodes = st.sampled_from(NODES[::-1])
rewirings = st.one_of([st.tuples(st.just(node), formulas(node)) for node in NODES])
durabilities = st.sampled_from([Durability.LOW] * 7 + [Durability.HIGH])


class Histories(RuleBasedStateMachine):
    @initialize(graph=st.tuples(*map(formulas, NODES)), max_roots=st.sampled_from([20, 2, 1]))
    def start(self, graph, max_roots):
        self.db = Database(max_roots)
        self.inputs = {}
        for node, written in zip(NODES, graph, strict=True):
            self.set(formula, node, written, Durability.LOW)
        self.read_all(NODES)

    def set(self, table, key, value, durability):
        self.inputs[table, key] = value
        table.set(self.db, key, value, durability)

    def fresh(self):
        db = Database()
        for (table, key), value in self.inputs.items():
            table.set(db, key, value)
        return db

    @rule(index=st.integers(0, WIDTH - 1), value=st.integers(0, 2), durability=durabilities)
    def edit_cell(self, index, value, durability):
        self.set(cell, index, value, durability)

    @rule(edits=st.lists(st.tuples(*[st.integers(0, 2)] * WIDTH), min_size=3, max_size=6))
    def edit_every_cell_and_read(self, edits):
        for values in edits:
            for index, value in enumerate(values):
                self.edit_cell(index, value, Durability.LOW)
            self.read_all(NODES[::-1])

    @rule(rewiring=rewirings, durability=durabilities)
    def rewire(self, rewiring, durability):
        self.set(formula, *rewiring, durability)

    @rule(node=nodes)
    def clear_formula(self, node):
        self.inputs.pop((formula, node), None)
        formula.clear(self.db, node)

    @rule(node=nodes)
    def read_one(self, node):
        assert outcome(self.db, node) == outcome(self.fresh(), node)

    @rule(order=st.sampled_from([NODES[::-1], NODES]))
    def read_all(self, order):
        for node in order:
            self.read_one(node)

    @rule(node=nodes, after=st.integers(0, 5))
    def read_and_cancel(self, node, after):
        asked = count()
        self.db.should_cancel = lambda: next(asked) >= after
        try:
            self.read_one(node)
        except Cancelled:
            assert next(asked) > after
        finally:
            self.db.should_cancel = None

    @rule()
    def collect(self):
        self.db.collect()

    def teardown(self):
        if hasattr(self, "db"):
            self.read_all(NODES[::-1])


TestHistories = Histories.TestCase
TestHistories.settings = settings(max_examples=300 if THOROUGH else 40, stateful_step_count=40)
