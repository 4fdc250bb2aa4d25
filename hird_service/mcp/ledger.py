"""Which requests are still owed an answer. The relay and the session count them alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Generic, TypeVar

from hird_service.link.jsonrpc import Json

T = TypeVar("T")


class Ledger(Generic[T]):
    def __init__(self) -> None:
        # A list, because a careless client may use one id for several requests at once.
        self._open: dict[object, list[T]] = {}

    def note(self, message: Json, entry: T) -> None:
        """Keep `entry` if the message is a request. A cancelled request gets no answer."""
        if "method" in message and "id" in message:
            self._open.setdefault(message["id"], []).append(entry)
        elif message.get("method") == "notifications/cancelled":
            params = message.get("params")
            request = params.get("requestId") if isinstance(params, dict) else None
            if type(request) is str or type(request) is int:
                # The SDK takes 7 and "7" for the same request.
                for other in [key for key in self._open if str(key) == str(request)]:
                    del self._open[other]

    def settle(self, request: object) -> T | None:
        entries = self._open.get(request)
        if not entries:
            return None
        if len(entries) == 1:
            del self._open[request]
        return entries.pop(0)

    def __iter__(self) -> Iterator[T]:
        return (entry for entries in self._open.values() for entry in entries)

    def __bool__(self) -> bool:
        return bool(self._open)
