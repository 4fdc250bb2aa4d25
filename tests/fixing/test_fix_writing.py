"""Sources are written all or none."""

import errno
import os

import pytest

BROKEN = 'fn both() → String = "a" + "b"\n'
FIXED = BROKEN.replace("+", "++")


@pytest.fixture(autouse=True)
def two_files(folder):
    folder.write(a=BROKEN, b=BROKEN)


def contents(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.path.iterdir()}


def fail_renames(monkeypatch, *numbers, failure=None):
    real, calls = os.replace, []

    def replace(source, target):
        calls.append(target)
        if len(calls) in numbers:
            raise failure or OSError(errno.EIO, "Input/output error")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_links_and_permissions_are_kept_and_clean_files_are_untouched(folder):
    folder.write(c=FIXED)
    a, b, c = (folder.path / f"{stem}.hird" for stem in "abc")
    a.chmod(0o640)
    b.symlink_to(b.rename(folder.path / "real.txt"))
    inode = c.stat().st_ino
    assert list(folder.fix()["files"]) == ["a.hird", "b.hird"]
    assert (a.stat().st_mode & 0o777, b.is_symlink(), c.stat().st_ino) == (0o640, True, inode)
    assert contents(folder) == dict.fromkeys(["a.hird", "b.hird", "c.hird", "real.txt"], FIXED)


def test_a_read_only_file_stops_every_write(folder):
    (folder.path / "b.hird").chmod(0o444)
    assert folder.fix()["error"]["code"] == "write_error"
    assert contents(folder) == {"a.hird": BROKEN, "b.hird": BROKEN}


def test_a_save_after_the_read_is_not_overwritten(folder):
    answer = folder.fix(before_writing=lambda: folder.write(b="// saved"))
    assert answer["error"]["code"] == "stale_plan"
    assert contents(folder) == {"a.hird": BROKEN, "b.hird": "// saved"}


def test_a_failure_between_two_renames_is_undone(folder, monkeypatch):
    fail_renames(monkeypatch, 2)
    assert folder.fix()["error"]["code"] == "write_error"
    assert contents(folder) == {"a.hird": BROKEN, "b.hird": BROKEN}


def test_so_is_an_interrupt(folder, monkeypatch):
    fail_renames(monkeypatch, 2, failure=KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        folder.fix()
    assert contents(folder) == {"a.hird": BROKEN, "b.hird": BROKEN}


def test_old_text_that_cannot_be_restored_is_kept_and_named(folder, monkeypatch):
    fail_renames(monkeypatch, 2, 3)
    message = folder.fix()["error"]["message"]
    (backup,) = folder.path.glob(".hird-*")
    assert (backup.name in message, backup.read_text(encoding="utf-8")) == (True, BROKEN)
