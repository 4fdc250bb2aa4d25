"""What the relay remembers of a client, so that a new session can take over from a lost one.

No tool changes anything, so a request that has no answer yet is simply sent again.
"""

from __future__ import annotations

import json
from typing import Final

from hird_service.link import jsonrpc
from hird_service.mcp.ledger import Ledger

_OWN_REQUEST: Final = "hird/restore"
# How a session starts each answer. The rest may be large, or too deep for this stack to parse.
_ANSWER_START: Final = b'{"jsonrpc":"2.0","id":'


class AgentConversation:
    def __init__(self) -> None:
        self._unanswered: Ledger[tuple[bytes, jsonrpc.Json]] = Ledger()
        self._initialize: jsonrpc.Json | None = None

    def from_client(self, body: bytes) -> bool:
        if body.strip():
            message = jsonrpc.decode(body)
            self._unanswered.note(message, (body, message))
        return True

    def from_session(self, body: bytes) -> bool:
        if not body.startswith(_ANSWER_START):
            return True
        text = body.decode()
        answered, end = json.JSONDecoder().raw_decode(text, len(_ANSWER_START))
        if waiting := self._unanswered.settle(answered):
            _, request = waiting
            if request["method"] == "initialize" and text.startswith(',"result"', end):
                self._initialize = request["params"]
            return True
        return bool(answered != _OWN_REQUEST)

    def compact(self) -> None:
        pass  # nothing is kept beyond its answer

    def replay(self) -> list[bytes]:
        bodies = []
        if self._initialize is not None:
            bodies += [
                jsonrpc.encode(id=_OWN_REQUEST, method="initialize", params=self._initialize),
                jsonrpc.encode(method="notifications/initialized"),
            ]
        return bodies + [body for body, _ in self._unanswered]

    def refusal(self, reason: str) -> bytes:
        return jsonrpc.failure(None, jsonrpc.INVALID_REQUEST, reason)

    def all_answered(self) -> bool:
        return not self._unanswered

    def expects_more(self) -> bool:
        return not self.all_answered()

    def exit_status(self) -> int:
        return 0
