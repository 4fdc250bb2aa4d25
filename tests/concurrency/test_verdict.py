"""The verdict accepts a faultless history, and rejects each way of doctoring it."""

import json
from signal import SIGINT, SIGKILL, SIGTERM

import pytest

from tests.concurrency.evidence import Execution, Run
from tests.concurrency.verdict import judge

FEATURES = frozenset({"stand"})
OUTAGE = "hird: runtime error: outage\n"


def call(n, result=5, h=0, call_id=None):
    result = {"ok": result} if isinstance(result, int) else result
    return Execution(call_id or f"id{n}", "Op", {"who": 1, "n": n, "h": h}, result)


def log(*numbers):
    records = ({"tool": "Op", "args": call(n).args, "result": {"ok": 5}} for n in numbers)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def faultless():
    """A stop, a kill in mid-call, an outage, its retry, and a replay."""
    whole = log(0, 1, 2, 3)
    return [
        Run("audit-file", SIGTERM, False, 0, "", "", log(0), [call(0)]),
        Run("resume", SIGKILL, False, 137, "", "", log(0, 1) + b'{"to', [call(1), call(2, None)]),
        Run("resume", None, False, 1, "", OUTAGE, log(0, 1, 2), [call(2), call(3, "crash")]),
        Run("resume", SIGINT, False, 0, "", "", whole, [call(3)]),
        Run("replay", None, False, 0, whole.decode(), "", whole, []),
    ]


def test_a_faultless_history_passes():
    assert judge(FEATURES, faultless()) == []


@pytest.mark.parametrize(
    ("rule", "number", "changes"),
    [
        ("recorded_call_never_runs_again", 3, {"executions": [call(1), call(3)]}),
        ("no_id_is_shared", 1, {"executions": [call(1, call_id="id0")]}),
        ("repeat_has_same_id", 1, {"executions": [call(1), call(2, None, call_id="other")]}),
        ("repeat_has_same_arguments", 1, {"executions": [call(1), call(2, None, h=9)]}),
        ("no_call_has_two_records", 3, {"log": log(0, 1, 2, 3, 3)}),
        ("records_are_true", 0, {"executions": [call(0, 6)]}),
        ("log_only_grows", 2, {"log": log(1, 0, 2)}),
        ("stop_loses_no_call", 0, {"executions": [call(0), call(9)]}),
        ("stop_leaves_nothing_to_repeat", 0, {"executions": [call(0), call(1, None)]}),
        ("status_tells_what_happened", 0, {"status": 143}),
        ("status_tells_what_happened", 0, {"status": 1}),
        ("outage_is_retried", 3, {"signal": None, "stderr": OUTAGE, "executions": []}),
        ("bug_repeats", 2, {"stderr": "hird: runtime error: bug\n"}),
        ("finished_program_calls_nothing", 0, {"signal": None}),
        ("no_run_complains", 1, {"stderr": "hird: note: …; going on by the log alone\n"}),
        ("no_run_hangs", 3, {"status": None}),
        ("replay_agrees", 4, {"stdout": log(0, 1, 2).decode()}),
        ("replay_agrees", 4, {"executions": [call(9)]}),
    ],
)
def test_doctored_evidence_is_rejected(rule, number, changes):
    runs = faultless()
    vars(runs[number]).update(changes)
    assert rule in [problem.rule for problem in judge(FEATURES, runs)]
