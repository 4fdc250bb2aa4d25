"""What the screen shows, fitted to a size. It touches no terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from rich.console import Console
from rich.text import Text

from hird_service.dev.events import Event, counted
from hird_service.report.printable import printable

_LOOKS: Final = {
    "good": ("✓", "green"),
    "warning": ("▲", "yellow"),
    "bad": ("✗", "red"),
    "active": ("●", "green"),
    "quiet": ("○", "default"),
}
_SPINNER: Final = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SOURCE_ROW: Final = re.compile(r" *\d* [│·]")
_MARKER_ROW: Final = re.compile(r"( * │ )( *[-^]+) (?=\S)")
_ROOMY_HEIGHT: Final = 12


class Section(NamedTuple):
    event: Event | None = None
    at: str = ""
    """The time of day of the event."""
    doing: str = ""
    """Work in progress, once it has lasted long enough to be worth showing."""


class Picture(NamedTuple):
    title: str
    check: Section
    steps: Sequence[Section]
    output: Sequence[tuple[str, bool]]
    """The program's latest lines, and whether each is an audit record."""
    notices: Sequence[str]
    tick: int


def draw(picture: Picture, console: Console, width: int, height: int) -> list[Text]:
    """Exactly `height` rows: diagnostics, the status line, then each step and the output."""
    roomy = height >= _ROOMY_HEIGHT
    check = picture.check.event
    broken = check is not None and check.tone == "bad"
    footer = [Text(f" ▲ {printable(notice)}", "yellow") for notice in picture.notices]
    footer.append(_spread(Text(f" hird dev  {picture.title}", "dim"), "Ctrl-C to quit", width))
    footer = footer if roomy else []

    free = height - len(footer) - 1 - len(picture.steps)
    blocks = check.blocks if check else ()
    wanted = len(picture.output) + sum(
        block.count("\n") for step in picture.steps if step.event for block in step.event.blocks
    )
    # An error may take nearly all of the screen, and warnings leave more of it to the steps.
    kept = min(wanted, free // (4 if broken else 2)) if roomy else 0
    rows = _fit(blocks, console, width, max(free - kept - roomy, 1), spare=kept)
    if rows and roomy:
        rows.append(Text("─" * width, "dim"))
    rows.append(_status(picture.check, picture.tick, width))

    for index, step in enumerate(picture.steps):
        if broken and step.event and step.event.tone == "active":
            step = step._replace(event=step.event._replace(details=["the last good program"]))
        elif broken and step.event:
            step = step._replace(event=step.event._replace(blocks=()))  # they are of older text
        rows.append(_status(step, picture.tick, width))
        room = height - len(footer) - len(rows) - (len(picture.steps) - index - 1)
        if step.event and room > 0:
            rows += [_quoted(row) for row in _fit(step.event.blocks, console, width - 3, room)]
    room = height - len(footer) - len(rows)
    rows += _tail(picture.output, console, width, room)
    rows += [Text()] * (height - len(footer) - len(rows))
    rows = [*rows, *footer][:height]
    for row in rows:
        row.truncate(width, overflow="ellipsis")
    return rows


def _fit(
    blocks: Sequence[str], console: Console, width: int, room: int, spare: int = 0
) -> list[Text]:
    """As many whole blocks as fit. The first is always there, and may use the `spare` rows too."""
    rows: list[Text] = []
    for index, block in enumerate(blocks):
        lines = _wrapped(block, console, width, room + spare + 1)
        left = len(blocks) - index - 1
        if index == 0:
            rows = lines
            if len(rows) + bool(left) > room + spare:
                rows = [row for row in rows if row.plain.strip()]
            if len(rows) > room + spare > 3:
                return [*rows[: room + spare - 1], _more(left)]
            if len(rows) >= room + spare:
                return rows[: room + spare]
        elif len(rows) + 1 + len(lines) + bool(left) <= room:
            rows += [Text(), *lines]
        else:
            return [*rows, *[Text()] * (len(rows) + 2 <= room), _more(left + 1)]
    return rows


def _more(blocks: int) -> Text:
    return Text(f"… and {counted(blocks, 'more diagnostic')}" if blocks else "…", "dim")


def _wrapped(block: str, console: Console, width: int, limit: int) -> list[Text]:
    rows: list[Text] = []
    for line in map(Text.from_ansi, block.rstrip("\n").split("\n")[:limit]):
        if line.cell_len <= width:
            rows.append(line)
        elif marker := _MARKER_ROW.match(line.plain):
            # A label with no room beside its underline goes below it.
            gutter, label = line[: marker.end(1)], line[marker.end() :]
            room = max(width - gutter.cell_len, 1)
            indent = " " * max(min(marker[2].count(" "), room - label.cell_len), 0)
            rows.append(line[: marker.end(2)])
            rows += [gutter + indent + part for part in label.wrap(console, room)]
        elif _SOURCE_ROW.match(line.plain):
            rows.append(line)
        else:
            rows += line.wrap(console, width)
    return rows


def _status(section: Section, tick: int, width: int) -> Text:
    event = section.event
    if section.doing:
        return Text(f" {_SPINNER[tick % len(_SPINNER)]} {section.doing}…", "cyan")
    if event is None:
        return Text()
    mark, colour = _LOOKS[event.tone]
    line = Text.assemble((f" {mark} {event.headline}", f"bold {colour}"))
    for index, detail in enumerate(map(printable, event.details)):
        if line.cell_len + 3 + len(detail) > width:
            detail = detail.replace(" declarations ", " ").replace(" declaration ", " ")
        if line.cell_len + 3 + len(detail) > width:
            break
        line.append(" · ", "dim").append(detail, "dim" if index > 1 else None)
    return _spread(line, section.at, width)


def _spread(left: Text, right: str, width: int) -> Text:
    gap = width - left.cell_len - len(right) - 1
    return Text.assemble(left, " " * gap, (right, "dim")) if gap >= 2 else left


def _quoted(row: Text) -> Text:
    return Text.assemble((" │ ", "dim"), row)


def _tail(
    output: Sequence[tuple[str, bool]], console: Console, width: int, room: int
) -> list[Text]:
    rows: list[Text] = []
    for line, is_record in reversed(output):
        if len(rows) >= room:
            break
        if is_record:
            tool, _, rest = printable(line).partition(" ")
            rows.append(Text.assemble((tool, "cyan"), " ", rest))
        else:
            rows += reversed(Text(printable(line.expandtabs(4))).wrap(console, max(width - 3, 1)))
    return [_quoted(row) for row in reversed(rows[: max(room, 0)])]
