"""The gate's report for a pull request: as annotations of its lines, or as a comment."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from hird_queries.effects.diff.compare import Change, Report
from hird_queries.effects.diff.text import counts, described, verdict
from hird_queries.reach.why import Chain
from hird_queries.sources import is_standard
from hird_service.report.brevity import brief
from hird_service.report.chains import chain_lines
from hird_service.report.github import annotation
from hird_service.report.printable import printable

_COMMENT_LIMIT: Final = 60_000  # GitHub refuses a comment of over 65,536 characters.


class Explained(NamedTuple):
    change: Change
    chain: Chain
    place: tuple[str, int]
    """The path and line to annotate if there is no chain."""


def annotated(found: Sequence[Explained], exact: bool, shown_path: Callable[[str], str]) -> str:
    """One for each change, at the last call of its chain that is in the repository's own files."""
    lines = []
    for change, chain, place in found:
        own = [it for it in chain if not is_standard(it.module) and it.kind != "handler"]
        own = [it for it in own if not it.file.startswith(("/", "../"))] or own
        path, line = (shown_path(own[-1].file), own[-1].line) if own else place
        level = "error" if exact or change["severity"] == "widened" else "notice"
        text = [printable(described(change)), *chain_lines(chain, shown_path)]
        lines.append(annotation(level, path, f"line={line}", f"reach {change['severity']}", text))
    return "".join(lines)


def comment(report: Report, found: Sequence[Explained], shown_path: Callable[[str], str]) -> str:
    """Whatever comes from the program or the baseline is in a code block, where it is only text."""
    parts = [f"### {verdict(report).capitalize()}\n\n{counts(report).capitalize()}.\n"]
    room = _COMMENT_LIMIT
    ranked = sorted(found, key=lambda it: it.change["severity"] != "widened")
    for shown, (change, chain, _) in enumerate(ranked):
        steps = [f"  {line}" for line in chain_lines(chain, shown_path)]
        text = brief("\n".join(map(printable, [described(change), *steps])))
        fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
        parts.append(f"**{change['severity']}**\n\n{fence}text\n{text}\n{fence}\n")
        if (room := room - len(parts[-1])) < 0:
            parts[-1] = f"{len(found) - shown} more are not shown.\n"
            break
    return "\n".join(parts)
