"""From lines to the records that were asked for, with a word on each line that is none."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final

from hird_service.operations.audit.lines import Line
from hird_service.operations.audit.records import (
    BadLineError,
    Record,
    TornLineError,
    is_blank,
    read_record,
)

_REPORTED_FAULTS: Final = 10


class Selection:
    def __init__(
        self, shown: str, tools: Sequence[str], callers: Sequence[str], note: Callable[[str], None]
    ) -> None:
        self._shown, self._tools, self._callers, self._note = shown, tools, callers, note
        self._caller_prefixes = tuple(caller + mark for caller in callers for mark in "./")
        self._position = self._records = self._matches = 0
        self._file = shown
        self.faults = 0

    def pick(self, lines: Iterable[Line]) -> Iterator[list[Record]]:
        """Yield runs of records. A bad line ends a run, so that its note appears in its place."""
        run: list[Record] = []
        for line in lines:
            if line.opens is not None:
                self._file, first = line.opens
                self._position = self._position if first is None else first
            if is_blank(line):
                continue
            try:
                record = read_record(line, self._position)
            except BadLineError as fault:
                yield run
                run = []
                self._report(line, fault)
            else:
                self._records += 1
                if self._wanted(record):
                    self._matches += 1
                    run.append(record)
            self._position += 1  # for a bad line too: mending it will then move no position
        yield run

    def conclude(self) -> None:
        if self.faults > _REPORTED_FAULTS:
            self._note(f"{self._shown}: {self.faults:,} lines in all are not records")
        if self._records and not self._matches:
            self._note(f"no record matches, of {self._records:,} in {self._shown}")
        elif not self._records and not self.faults:
            self._note(f"{self._shown} has no records")

    def _wanted(self, record: Record) -> bool:
        if self._tools and record.tool not in self._tools:
            return False
        named = not self._callers or record.caller in self._callers
        return named or record.caller.startswith(self._caller_prefixes)

    def _report(self, line: Line, fault: BadLineError) -> None:
        if isinstance(fault, TornLineError):
            self._note(f"warning: {self._file}, line {line.number}: {fault}")
            return
        self.faults += 1
        if self.faults <= _REPORTED_FAULTS:
            self._note(f"{self._file}, line {line.number}: {fault}")
        elif self.faults == _REPORTED_FAULTS + 1:
            self._note("further bad lines are only counted")
