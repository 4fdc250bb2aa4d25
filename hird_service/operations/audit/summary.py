"""Counts by tool."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hird_service.operations.audit.records import Record
from hird_service.operations.audit.table import BOLD, RED
from hird_service.operations.audit.values import cells, padded, show_name
from hird_service.report.printable import paint


class Summary:
    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._calls[record.tool] += 1
            self._errors[record.tool] += record.failed

    def text(self, colour: bool) -> str:
        """The most called tool first, and the total last."""
        tools = sorted(self._calls, key=lambda tool: (-self._calls[tool], tool))
        rows = [(show_name(tool, 60), self._calls[tool], self._errors[tool]) for tool in tools]
        rows.append(("total", self._calls.total(), self._errors.total()))
        names = max(cells(name) for name, _, _ in rows)
        digits = max(len(str(self._calls.total())), len("ERRORS"))
        lines = [
            paint(f"{'TOOL':{names}}  {'CALLS':>{digits}}  {'ERRORS':>{digits}}", BOLD, colour)
        ]
        for name, calls, errors in rows:
            failed = paint(f"{errors:{digits}}", RED if errors else "", colour)
            lines.append(f"{padded(name, names)}  {calls:{digits}}  {failed}")
        return "\n".join(lines) + "\n"
