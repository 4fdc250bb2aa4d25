"""A log's lines as they become available, in memory bounded by the longest record."""

from __future__ import annotations

import codecs
import os
import select
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final, NamedTuple

from hird_service.base.errors import CommandError
from hird_service.workspace import source_files

MAX_LINE_BYTES: Final = 64 << 20
"""For a line that does not begin as the runtime's records do. Those may have any length."""
_RECORD_START: Final = b'{"schema_version":1,"tool":"'
_CHUNK_BYTES: Final = 1 << 16
_MARK_BYTES: Final = 512
_POLL_SECONDS: Final = 0.05


class Line(NamedTuple):
    number: int
    """From 1, blank lines included. It starts again if a followed log does."""
    content: bytes | None
    """None if it is over the limit."""
    terminated: bool = True


class _Cutter:
    """Cuts one file's bytes into lines, and remembers enough to tell if the file was rewritten."""

    def __init__(self, shown: str) -> None:
        self._shown = shown
        self._number = 0
        self._held = bytearray()
        self.offset = 0
        self._line_start = 0
        self._before_line = b""
        self._before_offset = b""

    def feed(self, chunk: bytes) -> list[Line]:
        if self.offset < 2:
            _refuse_other_formats(self._before_offset + chunk, self._shown)
        *ended, rest = chunk.split(b"\n")
        lines = []
        if ended:
            self._hold(ended[0])
            lines = [self._take(terminated=True)]
            lines += [Line(number, text) for number, text in enumerate(ended[1:], self._number + 1)]
            self._number = lines[-1].number
            whole = len(chunk) - len(rest)
            self._line_start = self.offset + whole
            self._before_line = (self._before_offset + chunk[:whole])[-_MARK_BYTES:]
        self._hold(rest)
        self.offset += len(chunk)
        self._before_offset = (self._before_offset + chunk)[-_MARK_BYTES:]
        return lines

    def finish(self) -> list[Line]:
        return [self._take(terminated=False)] if self._held else []

    def lines_stand_in(self, descriptor: int) -> bool:
        return _ends_with(descriptor, self._line_start, self._before_line)

    def drop_if_cut(self, descriptor: int) -> bool:
        """Forget an unfinished line that is no longer there, as after `--resume`."""
        if _ends_with(descriptor, self.offset, self._before_offset):
            return False
        self._held.clear()
        self.offset, self._before_offset = self._line_start, self._before_line
        return True

    def _hold(self, part: bytes) -> None:
        if self._within_limit():
            self._held += part

    def _within_limit(self) -> bool:
        return len(self._held) <= MAX_LINE_BYTES or self._held.startswith(_RECORD_START)

    def _take(self, *, terminated: bool) -> Line:
        content = bytes(self._held) if self._within_limit() else None
        self._held.clear()
        self._number += 1
        if content and self._number == 1:
            content = content.removeprefix(codecs.BOM_UTF8)
        return Line(self._number, content, terminated)


def read_lines(
    path: Path | None, shown: str, *, follow: bool, note: Callable[[str], None]
) -> Iterator[list[Line]]:
    """Yield the lines of `path`, or of standard input, in batches: empty ones while it waits."""
    try:
        if path is None:
            yield from _to_the_end(0, shown)
            return
        while True:
            if follow and _is_absent(path):
                note(f"waiting for {shown} to appear")
                while _is_absent(path):
                    yield _pause()
            with path.open("rb", buffering=0) as file:
                if not (follow and stat.S_ISREG(os.fstat(file.fileno()).st_mode)):
                    yield from _to_the_end(file.fileno(), shown)
                    return
                yield from _until_replaced(file.fileno(), path, shown)
            note(f"{shown} was truncated or replaced; positions start again from 0")
    except OSError as failure:
        raise source_files.unreadable(path or Path(shown), shown, failure) from None


def _is_absent(path: Path) -> bool:
    """Raises `OSError` for what waiting will not mend, such as a loop of links."""
    try:
        path.stat()
    except FileNotFoundError:
        return True
    return False


def _to_the_end(descriptor: int, shown: str) -> Iterator[list[Line]]:
    cutter = _Cutter(shown)
    while True:
        if not select.select([descriptor], [], [], _POLL_SECONDS)[0]:
            yield []
        elif chunk := os.read(descriptor, _CHUNK_BYTES):
            yield cutter.feed(chunk)
        else:
            yield cutter.finish()
            return


def _until_replaced(descriptor: int, path: Path, shown: str) -> Iterator[list[Line]]:
    cutter = _Cutter(shown)
    while True:
        replaced = _names_another_file(path, descriptor)
        chunk = os.pread(descriptor, _CHUNK_BYTES, cutter.offset)
        # By content, and after the read: a truncated file may have grown back already.
        if not cutter.lines_stand_in(descriptor):
            return
        if cutter.drop_if_cut(descriptor):
            continue
        if replaced and not chunk:
            yield cutter.finish()
            return
        yield cutter.feed(chunk) if chunk else _pause()


def _pause() -> list[Line]:
    time.sleep(_POLL_SECONDS)
    return []


def _names_another_file(path: Path, descriptor: int) -> bool:
    try:
        return not os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False  # a run may still be writing to the file that was moved away


def _ends_with(descriptor: int, end: int, mark: bytes) -> bool:
    return os.pread(descriptor, len(mark), end - len(mark)) == mark


def _refuse_other_formats(start: bytes, shown: str) -> None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\0", b"\0{")):
        message = (
            f"{shown} is UTF-16, and a log is UTF-8; convert it with `iconv -f UTF-16 -t UTF-8`"
        )
        raise CommandError(message, "read_error")
    if start.startswith(b"\x1f\x8b"):
        message = f"{shown} is compressed; pipe it through `gzip -dc` into `hird audit -`"
        raise CommandError(message, "read_error")
