"""The results of tests: their form in JSON, and as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from hird_service.report.envelope import Json, envelope
from hird_service.report.printable import as_lines, paint, printable


class Failure(TypedDict):
    kind: str
    message: str
    file: str
    line: int
    diff: Json | None
    story: list[str]
    schedule: str | None
    """None for the one schedule of a plain run."""
    command: str


class Result(TypedDict):
    module: str
    name: str
    file: str
    line: int
    status: Literal["passed", "failed"]
    schedules: int
    ms: int
    output: list[str]
    failure: NotRequired[Failure]


def title_of(module: str, name: str) -> str:
    return f"{module}: {name}"


def failed_count(results: Sequence[Result]) -> int:
    return sum("failure" in result for result in results)


def results_json(results: Sequence[Result], checks: bool = True, **more: object) -> Json:
    failed = failed_count(results)
    counts = {"passed": len(results) - failed, "failed": failed}
    return envelope(checks and not failed, **counts, tests=list(results), **more)


def summary(results: Sequence[Result]) -> str:
    failed = failed_count(results)
    if not results:
        return "no tests"
    return f"{len(results) - failed} passed" + (f", {failed} failed" if failed else "")


def result_text(result: Result, colour: bool = False) -> str:
    """One line, and below that of a failure its explanation."""
    mark = paint("FAIL", "1;31", colour) if "failure" in result else paint("ok  ", "32", colour)
    count = f" ({result['schedules']:,} schedules)" if result["schedules"] > 1 else ""
    head = f"{mark} {printable(title_of(result['module'], result['name']))}{count}\n"
    return head + as_lines(f"     {line}".rstrip() for line in explanation(result))


def explanation(result: Result) -> list[str]:
    failure = result.get("failure")
    if failure is None:
        return []
    lines = f"{failure['file']}:{failure['line']}: {failure['message']}".split("\n")
    story = failure["story"] if failure["schedule"] else []
    for heading, texts in (("what happened:", story), ("printed:", result["output"])):
        if texts:
            lines += [heading, *(f"  {line}" for text in texts for line in text.split("\n"))]
    return [*lines, f"repeat it: {failure['command']}"]
