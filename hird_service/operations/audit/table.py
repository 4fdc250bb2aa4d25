"""Records as rows. The rest of the log is unknown, so columns fit what has been seen so far."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from hird_service.operations.audit.records import Record
from hird_service.operations.audit.values import cells, padded, shortened, show_name, show_value
from hird_service.report.printable import paint

BOLD, DIM, RED, CYAN = "1", "2", "31", "36"

_TIMESTAMP: Final = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d\.\d{3})Z", re.ASCII)
_GAP: Final = "  "
_PIPED_VALUE: Final = 80
_WIDEST: Final = 200
_NARROWEST: Final = 6
_ROOM_FOR_MILLISECONDS: Final = 100


class _Row(NamedTuple):
    position: str
    time: str
    caller: str
    tool: str
    args: str
    result: str


_HEADER: Final = _Row("#", "TIME", "CALLER", "TOOL", "ARGUMENTS", "RESULT")


class Table:
    def __init__(self, colour: bool) -> None:
        self._colour = colour
        self._wanted = [3, *map(len, _HEADER[1:])]
        self._started = False
        self._day = ""

    def rows(self, records: Sequence[Record], width: int | None) -> str:
        """The next rows, for a terminal of `width` or, with None, for a pipe."""
        if not records:
            return ""
        rows = [_row(record, width) for record in records]
        seen = (max(map(cells, column)) for column in zip(*rows, strict=True))
        self._wanted = list(map(max, self._wanted, seen))
        widths = self._wanted if width is None else _fitted(self._wanted, width)
        lines = [] if self._started else [self._line(_HEADER, widths, [BOLD] * len(widths))]
        self._started = True
        for record, row in zip(records, rows, strict=True):
            stamp = _TIMESTAMP.fullmatch(record.timestamp) if width else None
            if stamp and stamp[1] != self._day:
                self._day = stamp[1]
                lines.append(paint(f"{'':{widths[0]}}{_GAP}{self._day} UTC", DIM, self._colour))
            outcome = RED if record.failed else ""
            styles = [outcome or DIM, DIM, "", outcome or CYAN, "", outcome]
            lines.append(self._line(row, widths, styles))
        return "\n".join(lines) + "\n"

    def _line(self, row: _Row, widths: Sequence[int], styles: Sequence[str]) -> str:
        position, *middle, result = map(shortened, row, widths)
        texts = [position.rjust(widths[0]), *map(padded, middle, widths[1:]), result]
        if self._colour:
            texts = [paint(text, style, True) for text, style in zip(texts, styles, strict=True)]
        return _GAP.join(texts)


def _row(record: Record, width: int | None) -> _Row:
    room = _PIPED_VALUE if width is None else min(max(width, _NARROWEST), _WIDEST)
    if width and (stamp := _TIMESTAMP.fullmatch(record.timestamp)):
        time = stamp[2] if width >= _ROOM_FOR_MILLISECONDS else stamp[2].partition(".")[0]
    else:
        time = show_name(record.timestamp, 40)
    return _Row(
        str(record.position),
        time,
        show_name(record.caller, _WIDEST),
        show_name(record.tool, _WIDEST),
        show_value(record.args, room),
        "error " * record.failed + show_value(record.result, room),
    )


def _fitted(wanted: Sequence[int], width: int) -> list[int]:
    """Take cells from the widest of the text columns, sparing the tool and the arguments most."""
    position, time, *texts = wanted
    weights = (1.0, 0.7, 0.7, 1.0)
    excess = sum(wanted) + len(_GAP) * (len(wanted) - 1) - width
    for _ in range(excess):
        spare = [index for index, size in enumerate(texts) if size > _NARROWEST]
        if not spare:
            break
        texts[max(spare, key=lambda index: texts[index] * weights[index])] -= 1
    return [position, time, *texts]
