"""What passes between the command and a worker: a job one way, and a report per batch back."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterator
from typing import IO, Any, NamedTuple


class Job(NamedTuple):
    fingerprint: str
    """A worker that finds other code installed does nothing."""
    root: str
    sources: dict[str, Any]
    """The view, as `plain_view` gives it."""
    batches: list[list[str]]
    for_cache: bool


class BatchReport(NamedTuple):
    batch: int
    findings: tuple[Any, ...]
    """The fields of a `SavedPart`. They hold dependencies only if the cache is in use."""
    parsed: list[tuple[Any, ...]]
    """The declarations that the batch had its process parse, those of other modules included."""
    checked: list[tuple[Any, ...]]


def encode(message: Job | BatchReport) -> bytes:
    # Wrapped once more, as `marshal.load` would otherwise read a stream value by value.
    return marshal.dumps(marshal.dumps(tuple(message)))


def receive(stream: IO[bytes]) -> Any:
    """The fields of the next message. Raises `EOFError` if it is missing or cut short."""
    return marshal.loads(marshal.load(stream))


def claims(tickets: int) -> Iterator[int]:
    """Batch numbers from a pipe that all processes share, so that each goes to only one."""
    while ticket := os.read(tickets, 1):
        yield ticket[0]
