"""The cache folder's cap, and what can be stored in it."""

import marshal
import os
from hashlib import sha256

import attrs
import pytest

from hird_codegen.beam.store import LEDGER, Store
from hird_queries.diagnostic import Diagnostic, Related
from hird_queries.ids import DeclId
from hird_service.workspace.cache import plain

CAP = 20 * 4096


def key(number):
    return sha256(b"%d" % number).digest()


def test_the_least_lately_used_entries_of_both_sections_go_first(tmp_path):
    store, sections = Store(tmp_path, CAP), ("beam", "check")
    for n in range(20):
        store.put(sections[n % 2], key(n), b"x")
        os.utime(tmp_path / sections[n % 2] / key(n).hex(), (n, n))
    assert store.get("beam", key(0)) == b"x"
    store.put("beam", key(20), b"x")
    assert [n for n in range(21) if store.get(sections[n % 2], key(n))] == [0, *range(7, 21)]


def test_the_cap_holds_when_the_ledger_is_lost(tmp_path):
    store = Store(tmp_path, CAP)
    for n in range(100):
        store.put("check", key(n), bytes(4000))
        if n % 7 == 0:
            (tmp_path / LEDGER).unlink()
        assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= CAP


def test_an_entry_under_another_name_or_a_pipe_is_a_miss(tmp_path):
    store = Store(tmp_path)
    store.put("check", key(0), b"x")
    (tmp_path / "check" / key(0).hex()).rename(tmp_path / "check" / key(1).hex())
    os.mkfifo(tmp_path / "check" / key(0).hex())
    assert [store.get("check", key(n)) for n in (0, 1)] == [None, None]


def test_a_full_disk_leaves_no_draft(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", refuse)
    Store(tmp_path).put("check", key(0), b"x")
    assert list(tmp_path.glob("*/*")) == []


def test_a_diagnostic_comes_back_exactly():
    related = (Related("here", 1, 2, DeclId("A", "fn", "f", 1)),)
    fact = (("names", ("a", "b")), ("count", 2))
    diagnostic = Diagnostic("C0001", 0, 1, "ð\0\ud83d\ude00", related=related, expected=fact)
    stored = marshal.dumps(plain.flatten(diagnostic))
    assert repr(plain.restore(marshal.loads(stored))) == repr(diagnostic)
    with pytest.raises(plain.UnstorableError):
        plain.flatten(attrs.evolve(diagnostic, help=object()))
