"""What comes of running a program: audit records, the verdicts of replays, and `dev`'s events."""

from __future__ import annotations

from typing import Final

from hird_service.schemas.common import DIAGNOSTICS, ENVELOPE, FAILED, FAILURE, answer
from hird_service.schemas.compiler import CHECK_FIELDS
from hird_service.schemas.effects import DIFF_FIELDS
from hird_service.schemas.words import (
    ANY,
    BOOLEAN,
    COUNT,
    INTEGER,
    POSITIVE,
    STRING,
    STRINGS,
    VERSION_1,
    Fields,
    array,
    fields,
    if_it_has,
    matching,
    nullable,
    one_of,
    table,
    tagged,
    union,
)

AUDIT_RECORD: Final = fields(
    {
        "schema_version": VERSION_1,
        "tool": STRING,
        "args": ANY,
        "result": if_it_has("err", fields({"err": ANY}), fields({"ok": ANY})),
        "timestamp": matching(r"[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}\.[0-9]{3}Z"),
        "caller": STRING,
    },
    {"meta": table(ANY)},
)

_CALL: Final = fields({"tool": STRING, "args": ANY})
_VERDICT: Final[Fields] = {
    "ok": BOOLEAN,
    "verdict": one_of("agreed", "diverged", "incomplete", "load_error", "crashed", "build_failed"),
    "summary": STRING,
    "status": nullable(INTEGER),
}
_VERDICT_DETAILS: Final[Fields] = {
    "message": STRING,
    "log_size": COUNT,
    "consumed": COUNT,
    "kind": one_of("log_exhausted", "tool_mismatch", "args_mismatch", "state_mismatch"),
    "position": COUNT,
    "line": POSITIVE,
    "expected": _CALL,
    "offered": _CALL,
    "at": STRING,
    "difference": fields({"path": STRING}, {"expected": ANY, "offered": ANY, "cause": STRING}),
}
COMPARE: Final = answer(
    {"log": STRING, "results": array(fields({"input": STRING, **_VERDICT}, _VERDICT_DETAILS))}
)

_SIDE: Final = nullable(STRING)
_DIFFERENCES: Final = array(fields({"path": STRING, "got": _SIDE, "want": _SIDE}))
_TEST_FAILURE: Final[Fields] = {
    "kind": one_of(
        "assertion", "crash", "unhandled_tool", "deadlock", "endless", "bad_schedule", "aborted"
    ),
    "message": STRING,
    "file": STRING,
    "line": POSITIVE,
    "diff": nullable(fields({"got": STRING, "want": STRING, "differences": _DIFFERENCES})),
    "story": STRINGS,
    "schedule": nullable(STRING),
    "command": STRING,
}
_TEST_RESULT: Final[Fields] = {
    "module": STRING,
    "name": STRING,
    "file": STRING,
    "line": POSITIVE,
    "status": one_of("passed", "failed"),
    "schedules": COUNT,
    "ms": COUNT,
    "output": STRINGS,
}
_TESTED: Final[Fields] = {
    "passed": COUNT,
    "failed": COUNT,
    "tests": array(fields(_TEST_RESULT, {"failure": fields(_TEST_FAILURE)})),
}
TEST: Final = answer({**_TESTED, "diagnostics": DIAGNOSTICS})

_EVENT: Final[Fields] = {"event": STRING, **ENVELOPE}
_CHECKED: Final[Fields] = {**_EVENT, "diagnostics": DIAGNOSTICS, "declarations_checked": COUNT}
_COMPARED: Final[Fields] = {**_EVENT, "baseline": STRING}
_ENDED: Final[Fields] = {**_EVENT, "pid": POSITIVE, "status": INTEGER}
_EVENTS: Final = {
    "check": if_it_has(
        "error", fields({**_CHECKED, **FAILED}), fields({**_CHECKED, **CHECK_FIELDS})
    ),
    "run": union(
        "state",
        {
            "started": {**_EVENT, "pid": POSITIVE},
            "stopped": _ENDED,
            "exited": _ENDED,
            "failed": {**_EVENT, "running": BOOLEAN},
        },
        {"started": {"message": STRING}, "failed": {"message": STRING}},
    ),
    "replay": fields({**_EVENT, "log": STRING, **_VERDICT}, _VERDICT_DETAILS),
    "test": if_it_has(
        "error", fields({**_EVENT, **FAILED}), fields({**_EVENT, **_TESTED, "unaffected": COUNT})
    ),
    "effects": if_it_has(
        "error", fields({**_COMPARED, **FAILED}), fields({**_COMPARED, **DIFF_FIELDS})
    ),
}
DEV_EVENT: Final = if_it_has("event", tagged("event", _EVENTS), FAILURE)
