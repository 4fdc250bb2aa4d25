"""The difference between two versions of a source, by whole lines."""

from __future__ import annotations

from difflib import SequenceMatcher, unified_diff
from io import StringIO
from itertools import accumulate

from hird_queries.repairs.model import Edit
from hird_service.report.printable import printable_lines


def diff_text(path: str, old: str, new: str) -> str:
    """A unified diff that `patch -p0` accepts."""
    name = f"{path}\t" if " " in path else path  # the tab tells `patch` where the name ends
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in unified_diff(_lines(old), _lines(new), name, name)
    )


def shown_diff(diff: str, *, terminal: bool) -> str:
    """A pipe may lead to `patch`, and gets the exact text."""
    return printable_lines(diff.replace("\r\n", "\n")) if terminal else diff


def line_edits(module: str, old: str, new: str) -> list[Edit]:
    before, after = _lines(old), _lines(new)
    starts = [0, *accumulate(map(len, before))]
    return [
        Edit(module, starts[first], starts[last], "".join(after[new_first:new_last]))
        for tag, first, last, new_first, new_last in SequenceMatcher(
            None, before, after
        ).get_opcodes()
        if tag != "equal"
    ]


def _lines(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()  # `splitlines` also cuts at U+2028
