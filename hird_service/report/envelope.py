"""The fields that every `--json` answer has."""

import json
from collections.abc import Callable

from hird_service import __version__
from hird_service.base.errors import CommandError
from hird_service.report.printable import as_utf8, printable_lines

Json = dict[str, object]


def envelope(ok: bool, **fields: object) -> Json:
    return {"schema_version": 1, "version": __version__, "ok": ok, **fields}


def failure(error: CommandError) -> Json:
    return envelope(False, error={"code": error.code, "message": error.message})


def failure_line(error: CommandError) -> str:
    return f"hird: {printable_lines(error.message)}\n"


def report_failure(
    error: CommandError, as_json: bool, out: Callable[[str], None], err: Callable[[str], None]
) -> int:
    """Return the exit status."""
    if as_json:
        out(json_line(failure(error)))
        return 2
    err(failure_line(error))
    return 2 if error.code == "invalid_params" else 1


def json_line(document: Json) -> str:
    return as_utf8(json.dumps(document, ensure_ascii=False, separators=(",", ":"))) + "\n"
