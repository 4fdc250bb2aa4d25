"""Diagnostics as JSON values."""

from __future__ import annotations

from collections.abc import Sequence

from hird_queries.sources import SourceFile
from hird_service.base.timings import Timings
from hird_service.report.brevity import brief
from hird_service.report.envelope import Json, envelope
from hird_service.workspace.located import Located, error_count


def check_json(diagnostics: Sequence[Located], timings: Timings) -> Json:
    """The answer of `hird check --json`."""
    phases = timings["phases"]
    spent = {
        "parse_ms": phases.get("parse", 0),
        "check_ms": phases.get("check", 0),
        "total_ms": sum(phases.values()),
    }
    return envelope(
        error_count(diagnostics) == 0,
        timings={name: round(nanoseconds / 1e6, 1) for name, nanoseconds in spent.items()},
        diagnostics=[diagnostic_json(located) for located in diagnostics],
    )


def diagnostic_json(located: Located) -> Json:
    path, source, diagnostic = located
    document: Json = {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": brief(diagnostic.message),
        "file": path,
        **_range(source, diagnostic.start, diagnostic.end),
        "start_byte": source.lines.byte_offset(diagnostic.start),
        "end_byte": source.lines.byte_offset(diagnostic.end),
        "help": diagnostic.help and brief(diagnostic.help),
        "related": [
            {"message": brief(place.message), **_range(source, place.start, place.end)}
            for place in diagnostic.related
        ],
    }
    for key, fact in (("expected", diagnostic.expected), ("actual", diagnostic.actual)):
        if fact is not None:
            document[key] = {name: _fact_json(value) for name, value in fact}
    if (repair := diagnostic.repair) is not None:
        summary = brief(repair.summary)
        document["repair"] = {"id": repair.id, "safety": repair.safety, "summary": summary}
    return document


def _fact_json(value: str | int | tuple[str, ...]) -> str | int | list[str]:
    if isinstance(value, tuple):
        return [*map(brief, value)]
    return brief(value) if isinstance(value, str) else value


def _range(source: SourceFile, start: int, end: int) -> dict[str, int]:
    line, column = source.lines.position(start)
    end_line, end_column = source.lines.position(end)
    return {"line": line, "column": column, "end_line": end_line, "end_column": end_column}
