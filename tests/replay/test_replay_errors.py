"""Each way in which a replay fails has its own message, and none lets an extern run."""

import pytest

from tests.replay.stage import LOG, calls, reports

LINE = (
    '{{"schema_version":1,"tool":"{}","args":{},"result":{{"ok":{}}},'
    '"timestamp":"2030-01-02T03:04:05.006Z","caller":"{}"}}\n'
)
PARCEL = '{"parcel":{"to":{"city":"Bergen","zip":4021},"weights":[1,2]},"rush":%s}'
ECHO = LINE.format("Echo", 4021, 4021, "Order.main")
SHIP = LINE.format("Ship", PARCEL % '{"ctor":"True","args":[]}', 4021, "Order.main")
NOTE = LINE.format("Note", '{"n":4021,"who":"sent"}', "null", "World.tell")


@pytest.fixture
def order(stage):
    return stage("order")


def failure(program, text, agreed):
    """The stderr of a replay of `text`, which must fail after that many records."""
    program.log.write_text(text)
    done = program.replay()
    assert done.returncode == 1, done.stderr
    assert calls(done.stdout) == calls(text)[:agreed] if agreed else done.stdout == ""
    assert program.log.read_text() == text
    return done.stderr


def test_the_log_that_these_tests_spoil_is_the_program_s_own(order):
    order.record()
    assert order.calls() == calls(ECHO + SHIP + NOTE)
    order.assert_agrees()


def test_an_extra_call_exhausts_the_log(order):
    stderr = failure(order, ECHO + SHIP, agreed=2)
    assert "replay_divergence" in stderr and "world.hird:" in stderr
    assert reports(stderr, kind="log_exhausted", position=2, log_size=2, offered="Note"), stderr


def test_a_missing_last_call_leaves_the_replay_incomplete(order):
    stderr = failure(order, ECHO + SHIP + NOTE + NOTE, agreed=3)
    assert "replay_incomplete" in stderr
    assert reports(stderr, consumed=3, log_size=4), stderr


def test_a_missing_call_in_the_middle_is_not_skipped(order):
    stderr = failure(order, ECHO + NOTE + SHIP + NOTE, agreed=1)
    assert reports(stderr, kind="tool_mismatch", position=1, expected="Note", offered="Ship")


def test_a_changed_nested_field_is_named_with_both_values(order):
    order.edit("Bergen", "Bodø")
    stderr = failure(order, ECHO + SHIP + NOTE, agreed=1)
    assert reports(stderr, kind="args_mismatch", position=1, log_size=3), stderr
    for part in ("parcel.to.city", "Bergen", "Bodø", "order.hird:12"):
        assert part in stderr


def test_a_generic_result_of_another_type_is_a_mismatch_at_its_call(order):
    stderr = failure(order, LINE.format("Echo", 4021, '"text"', "Order.main") + SHIP, agreed=0)
    assert reports(stderr, kind="args_mismatch", position=0), stderr


def test_a_torn_last_line_is_called_that(order):
    stderr = failure(order, ECHO + SHIP + NOTE[:50], agreed=0)
    assert "replay_load_error" in stderr and "torn" in stderr
    assert reports(stderr, line=3), stderr


def test_another_schema_version_is_refused_before_anything_runs(order):
    stderr = failure(order, ECHO + SHIP.replace(":1,", ":2,", 1) + NOTE, agreed=0)
    assert "replay_load_error" in stderr and "schema_version" in stderr and "torn" not in stderr
    assert reports(stderr, line=2), stderr


def test_a_missing_file_is_named(order):
    done = order.replay()
    assert (done.returncode, done.stdout) == (1, "")
    assert "replay_load_error" in done.stderr and LOG in done.stderr
    assert "no such file" in done.stderr.lower()
    assert not order.log.exists()
