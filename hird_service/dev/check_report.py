"""All that `hird dev` needs to know of a check."""

from __future__ import annotations

from typing import TypedDict

from hird_service.base.errors import CommandError
from hird_service.report.envelope import Json, failure


class CheckReport(TypedDict):
    answer: Json
    """What `check --json` prints."""
    errors: list[str]
    """Each one rendered, as are the warnings."""
    warnings: list[str]
    modules: list[str]
    declarations_checked: int
    externs: dict[str, str]
    """The absolute path of each extern module's source. Known only after a clean check."""


def failed_check(error: CommandError) -> CheckReport:
    """The report of a program that could not be read."""
    return {
        "answer": failure(error),
        "errors": [],
        "warnings": [],
        "modules": [],
        "declarations_checked": 0,
        "externs": {},
    }
