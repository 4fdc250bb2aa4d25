"""Marking stops at a firewall, and goes on only if the firewall changed."""

import pytest

from hird_db import Database, Input, MisuseError, firewall, query

text = Input("text", "")


@firewall(1)
def header(db):
    return text.get(db, None).partition("=")[0]


@firewall(1)
def header_length(db):
    return len(header(db))


@firewall(2)
def name(db):
    return header(db).strip()


@firewall(3)
def title(db):
    return name(db).title()


@query
def caller(db, number):
    return f"{number} calls {title(db)}"


@query
def callers(db):
    return [caller(db, number) for number in range(100)]


@pytest.fixture
def db():
    db = Database()
    text.set(db, None, "f = 1")
    assert callers(db)[0] == "0 calls F"
    return db


def test_nothing_behind_an_unchanged_firewall_is_even_visited(db):
    before = db.stats()
    text.set(db, None, "f = 2")
    with db.trace() as ran:
        assert callers(db)[0] == "0 calls F"
    assert list(ran.keys) == ["header"]
    assert all(db.stats()[behind] == before[behind] for behind in ("name", "title", "caller"))


def test_marking_stops_at_a_later_rank_too(db):
    before = db.stats()["caller"]
    text.set(db, None, "f   = 1")
    with db.trace() as ran:
        assert callers(db)[0] == "0 calls F"
    assert list(ran.keys) == ["header", "name"]
    assert db.stats()["caller"] == before


def test_a_change_passes_every_rank(db):
    text.set(db, None, "g = 1")
    assert callers(db)[99] == "99 calls G"


def test_a_firewall_sees_a_change_in_one_of_its_own_rank(db):
    assert header_length(db) == 2
    text.set(db, None, "long = 1")
    assert header_length(db) == 5


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_within_one_rank_is_fresh_whichever_end_settles_first(db, order):
    other = Input("other", "")

    @firewall(1)
    def both(db):
        return other.get(db, None), header_length(db)

    assert both(db) == ("", 2)
    for table, value in [(text, "long = 1"), (other, "new")][::order]:
        table.set(db, None, value)
    assert both(db) == ("new", 5)


def test_reading_a_low_rank_leaves_the_higher_ones_for_later(db):
    text.set(db, None, "g = 1")
    with db.trace() as ran:
        assert header(db) == "g "
    assert list(ran.keys) == ["header"]
    assert caller(db, 0) == "0 calls G"


@pytest.mark.parametrize("read", [name, callers])
def test_reading_upwards_is_refused_with_both_names(db, read):
    @firewall(1)
    def too_low(db):
        return read(db)

    with pytest.raises(MisuseError, match=rf"firewall too_low\(\) reads {read.__name__}\(\)"):
        too_low(db)


def test_reading_upwards_while_settling_leaves_no_other_result_stale(db):
    other = Input("other", 0)

    @query
    def both(db):
        return other.get(db, None), title(db)

    @firewall(1)
    def too_low(db):
        return both(db) if other.get(db, None) else None

    assert (too_low(db), both(db)) == (None, (0, "F"))
    other.set(db, None, 1)
    text.set(db, None, "g = 1")
    assert both(db) == (1, "G")


@pytest.mark.parametrize("rank", [0, 32])
def test_a_rank_out_of_range_is_refused(rank):
    with pytest.raises(ValueError, match="from 1 to 31"):
        firewall(rank)
