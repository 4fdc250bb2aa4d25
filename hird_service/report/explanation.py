"""The explanation of a code, as JSON and as terminal text."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import fill, indent

from hird_queries.explain.codes import ENTRIES
from hird_queries.explain.entry import Entry
from hird_queries.repairs.catalogue import repairs_for
from hird_service.report.envelope import Json, envelope


def index_json() -> Json:
    codes = [{"code": e.code, "severity": e.severity, "title": e.title} for e in ENTRIES.values()]
    return envelope(True, codes=codes)


def index_text() -> str:
    return "".join(f"{e.code}  {e.severity:7}  {e.title}\n" for e in ENTRIES.values())


def entry_json(entry: Entry) -> Json:
    shown = entry.examples
    return envelope(
        True,
        code=entry.code,
        severity=entry.severity,
        retired=entry.retired,
        title=entry.title,
        summary=entry.summary,
        why=entry.why,
        repairs=[
            {"id": repair.id, "safety": repair.safety, "summary": repair.summary}
            for repair in repairs_for(entry.code)
        ],
        examples=None if shown is None else {"bad": dict(shown.bad), "good": dict(shown.good)},
    )


def entry_text(entry: Entry, width: int) -> str:
    parts = [f"{entry.severity}[{entry.code}]: {entry.title}"]
    parts += [
        fill(prose, width, break_long_words=False, break_on_hyphens=False)
        for prose in (entry.summary, f"Why: {entry.why}")
    ]
    if entry.examples is not None:
        parts += [f"This reports {entry.code}:", *_sources(entry.examples.bad)]
        parts += ["This does not:", *_sources(entry.examples.good)]
    if repairs := repairs_for(entry.code):
        rows = [f"  {repair.id} ({repair.safety}): {repair.summary}" for repair in repairs]
        parts.append("\n".join(["Repairs that `hird fix` may offer:", *rows]))
    return "\n\n".join(parts) + "\n"


def _sources(files: Mapping[str, str]) -> list[str]:
    return [indent(f"// {file}\n{text.rstrip()}", "    ") for file, text in files.items()]
