"""Where one message ends and the next begins."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Protocol
else:
    Protocol = object

MAX_MESSAGE_BYTES = 64 << 20
_CHUNK_BYTES = 1 << 16
_MAX_HEADER_BYTES = 1 << 16
_MAX_LENGTH_DIGITS = 20
_LENGTH_FIELD = b"content-length:"


class Refusal:
    """Stands for input that is not passed on as a message."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


TOO_LARGE = Refusal(f"the message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")


class Stream:
    """Buffers what `receive(size)` gives. Its methods raise `EOFError` if that ends too soon."""

    def __init__(self, receive: Callable[[int], bytes]) -> None:
        self._receive = receive
        self._held = bytearray()

    def line(self, limit: int) -> bytes:
        """The next line with its end, or else the first `limit` bytes of it."""
        searched = 0
        while (end := self._held.find(b"\n", searched, limit)) < 0 and len(self._held) < limit:
            searched = len(self._held)
            self._fill()
        return self.take(limit if end < 0 else end + 1)

    def take(self, size: int) -> bytes:
        while len(self._held) < size:
            self._fill()
        taken = bytes(self._held[:size])
        del self._held[:size]
        return taken

    def rest(self) -> bytes:
        """What was left when the input ended."""
        return self.take(len(self._held))

    def skip(self, size: int) -> None:
        while size:
            size -= len(self.take(min(size, _CHUNK_BYTES)))

    def _fill(self) -> None:
        chunk = self._receive(_CHUNK_BYTES)
        if not chunk:
            raise EOFError
        self._held += chunk


class Framing(Protocol):
    def frame(self, body: bytes) -> bytes: ...

    def messages(self, stream: Stream, limit: int | None = None) -> Iterator[bytes | Refusal]:
        """Each body, until the stream ends. One over `limit` is refused before it has all come."""
        ...


class LineFraming:
    """One message a line. The last needs no line end."""

    def frame(self, body: bytes) -> bytes:
        return body + b"\n"

    def messages(self, stream: Stream, limit: int | None = None) -> Iterator[bytes | Refusal]:
        longest = sys.maxsize if limit is None else limit + 1
        skipping = False
        try:
            while True:
                line = stream.line(_CHUNK_BYTES if skipping else longest)
                whole = line.endswith(b"\n")
                if not skipping:
                    yield line[:-1] if whole else TOO_LARGE
                skipping = not whole
        except EOFError:
            if not skipping and (last := stream.rest()):
                yield last


class HeaderFraming:
    """`Content-Length: N`, an empty line, and N bytes."""

    def frame(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def messages(self, stream: Stream, limit: int | None = None) -> Iterator[bytes | Refusal]:
        try:
            while True:
                length = self._read_header(stream)
                if length is None:
                    yield Refusal("the message has no valid Content-Length header")
                elif limit is not None and length > limit:
                    yield TOO_LARGE
                    stream.skip(length)
                else:
                    yield stream.take(length)
        except EOFError:
            return

    def _read_header(self, stream: Stream) -> int | None:
        length, begun = None, False
        while (line := stream.line(_MAX_HEADER_BYTES).strip()) or not begun:
            begun = begun or bool(line)
            # Sought anywhere in the line, which may start with the body of a refused message.
            _, field, value = line.lower().rpartition(_LENGTH_FIELD)
            if field and value.strip().isdigit() and len(value) <= _MAX_LENGTH_DIGITS:
                length = int(value)
        return length
