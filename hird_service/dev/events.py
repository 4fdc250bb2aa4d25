"""What happens in a session, in one form for the screen, the log and JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hird_service.dev.compiler import CheckReport
from hird_service.report.envelope import Json
from hird_service.report.printable import printable_lines

Tone = Literal["good", "warning", "bad", "active", "quiet"]


class Event(NamedTuple):
    name: str
    """The `event` of the JSON line. On the screen, it replaces the last event of this name."""
    fields: Json
    tone: Tone
    headline: str
    details: Sequence[str] = ()
    blocks: Sequence[str] = ()
    """Paragraphs that are safe to print, the most urgent first."""


def check_event(report: CheckReport, seconds: float) -> Event:
    answer, checked = report["answer"], report["declarations_checked"]
    fields = {"diagnostics": [], **answer, "declarations_checked": checked}
    fields = {"ok": answer["ok"], **fields}
    if isinstance(error := answer.get("error"), dict):
        block = f"hird: {printable_lines(error['message'])}\n"
        return Event("check", fields, "bad", "cannot check", ["waiting for a change"], [block])
    errors, warnings = report["errors"], report["warnings"]
    counts = [counted(len(errors), "error") if errors else "no errors"]
    if warnings:
        counts.append(counted(len(warnings), "warning"))
    details = [
        duration(seconds),
        f"{counted(checked, 'declaration')} checked",
        counted(len(report["modules"]), "module"),
    ]
    tone: Tone = "bad" if errors else "warning" if warnings else "good"
    return Event("check", fields, tone, ", ".join(counts), details, [*errors, *warnings])


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{max(seconds * 1000, 1):.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
