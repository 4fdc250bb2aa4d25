"""One process serving many requests gives the bytes that a fresh command does."""

import json
import marshal
import os

import pytest

from hird_service.cli.dispatch import dispatch
from hird_service.operations.request import Request
from hird_service.workspace.warm import WarmState


@pytest.fixture
def serve(hird, tmp_path):
    warm = WarmState()

    def serve(*argv):
        out, err = [], []
        request = Request(str(tmp_path), hird.env, out.append, err.append, False, False, 100, warm)
        return dispatch(argv, request), "".join(out), "".join(err)

    yield serve
    warm.close()


@pytest.mark.parametrize("argument", [".", "a.hird"])
def test_every_change_on_disk_is_seen(serve, hird, tmp_path, argument):
    a, b, c = (tmp_path / f"{name}.hird" for name in "abc")
    a.write_text("use B\nfn f() -> Int = B.g()\n")
    b.write_text("pub fn g() -> Int = 123\n")

    def break_keeping_size_and_time():
        before = b.stat()
        b.write_text('pub fn g() -> Int = "x"\n')
        os.utime(b, ns=(before.st_atime_ns, before.st_mtime_ns))

    for change in [
        lambda: None,
        break_keeping_size_and_time,
        lambda: b.rename(c),
        lambda: b.symlink_to("gone"),
        lambda: c.replace(b),
        lambda: b.write_bytes(b"\xff"),
        lambda: a.write_text("fn f() -> Int = 1\n"),
    ]:
        change()
        fresh = hird("check", argument)
        assert serve("check", argument) == (fresh.returncode, fresh.stdout, fresh.stderr)


def test_help_is_an_answer_like_any_other(serve, hird):
    assert serve("run", "--help") == (0, hird("run", "--help").stdout, "")


def test_counters_hold_only_the_work_of_their_request(serve, tmp_path):
    def checked():
        report = json.loads(serve("check", "--timings=json")[2].splitlines()[-1])
        return report["counters"]["declarations_checked"]

    source = tmp_path / "a.hird"
    source.write_text("fn f() -> Int = 1\nfn g() -> Int = f()\n")
    assert [checked(), checked()] == [2, 0]
    source.write_text("\nfn f() -> Int = 22\nfn g() -> Int = f()\n")
    assert checked() == 1


def test_a_rebuild_uses_the_warm_compiler_and_returns_plain_data(serve, tmp_path):
    boots = []
    for number in (1, 2):
        (tmp_path / "a.hird").write_text(f'fn f() -> String = "{tmp_path} {number}"\n')
        follow_up, _, _ = serve("build")
        assert marshal.loads(marshal.dumps(follow_up)) == follow_up
        boots.append(follow_up["timings"]["counters"]["emulator_boots"])
    assert boots == [1, 0]
    assert follow_up["timings"]["counters"]["modules_compiled"] == 1
