"""The fields that every `--json` answer has."""

import json

from hird_service import __version__
from hird_service.errors import CommandError
from hird_service.report.printable import as_utf8

Json = dict[str, object]


def envelope(ok: bool, **fields: object) -> Json:
    return {"schema_version": 1, "version": __version__, "ok": ok, **fields}


def failure(error: CommandError) -> Json:
    return envelope(False, error={"code": error.code, "message": error.message})


def json_line(document: Json) -> str:
    return as_utf8(json.dumps(document, ensure_ascii=False, separators=(",", ":"))) + "\n"
