"""The difference between two versions of a source, by whole lines."""

from __future__ import annotations

from collections.abc import Iterator
from io import StringIO
from itertools import accumulate

from hird_queries.repairs.model import Edit
from hird_service.operations.fixing.matching import LineMatcher
from hird_service.report.printable import printable_lines


def diff_text(path: str, old: str, new: str) -> str:
    """A unified diff that `patch -p0` accepts."""
    name = f"{path}\t" if " " in path else path  # the tab tells `patch` where the name ends
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in _unified(name, _lines(old), _lines(new))
    )


def shown_diff(diff: str, *, terminal: bool) -> str:
    """A pipe may lead to `patch`, and gets the exact text."""
    return printable_lines(diff.replace("\r\n", "\n")) if terminal else diff


def line_edits(module: str, old: str, new: str) -> list[Edit]:
    before, after = _lines(old), _lines(new)
    starts = [0, *accumulate(map(len, before))]
    return [
        Edit(module, starts[first], starts[last], "".join(after[new_first:new_last]))
        for tag, first, last, new_first, new_last in LineMatcher(before, after).get_opcodes()
        if tag != "equal"
    ]


def _unified(name: str, before: list[str], after: list[str]) -> Iterator[str]:
    if before == after:
        return
    yield from (f"--- {name}\n", f"+++ {name}\n")
    for hunk in LineMatcher(before, after).get_grouped_opcodes():
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@\n"
        for tag, first, last, new_first, new_last in hunk:
            yield from [(" " if tag == "equal" else "-") + line for line in before[first:last]]
            if tag != "equal":
                yield from ["+" + line for line in after[new_first:new_last]]


def _span(first: int, last: int) -> str:
    """An empty span is named by the line before it."""
    return str(last) if last - first == 1 else f"{first + (last > first)},{last - first}"


def _lines(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()  # `splitlines` also cuts at U+2028
