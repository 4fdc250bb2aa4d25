"""JSON-RPC messages as plain data, read the same way by the pump and by the session."""

from __future__ import annotations

import json
from typing import Any, Final

Json = dict[str, Any]

PARSE_ERROR: Final = -32700
INVALID_REQUEST: Final = -32600

DID_OPEN: Final = "textDocument/didOpen"
DID_CHANGE: Final = "textDocument/didChange"
DID_CLOSE: Final = "textDocument/didClose"
DID_CHANGE_FOLDERS: Final = "workspace/didChangeWorkspaceFolders"
PUBLISH_DIAGNOSTICS: Final = "textDocument/publishDiagnostics"
RESUME: Final = "$/hird/resume"
"""From the pump to a new session: the open `documents`, and the URIs that are `diagnosed`."""

MISSHAPEN: Final = (AttributeError, KeyError, TypeError, ValueError)
"""What reading parameters raises if they are not as the protocol says."""


class MalformedError(Exception):
    def __init__(self, code: int, reason: str, request: int | str | None = None) -> None:
        super().__init__(reason)
        self.answer = failure(request, code, reason)


def decode(body: bytes) -> Json:
    """Return a request, a notification or a response, or raise `MalformedError`."""
    try:
        message = json.loads(body.decode())
    except (ValueError, RecursionError) as fault:
        raise MalformedError(PARSE_ERROR, f"the message is not JSON: {fault}") from None
    if not isinstance(message, dict):
        raise MalformedError(INVALID_REQUEST, "the message is not a JSON object")
    if "method" not in message and ("result" in message or "error" in message):
        return message
    if type(message.get("id", 0)) not in (int, str):
        raise MalformedError(INVALID_REQUEST, "`id` must be an integer or a string")
    if message.get("jsonrpc") != "2.0" or not isinstance(message.get("method"), str):
        reason = 'a message needs `"jsonrpc": "2.0"` and a `method`'
        raise MalformedError(INVALID_REQUEST, reason, message.get("id"))
    return message


def encode(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode()


def failure(request: int | str | None, code: int, reason: str) -> bytes:
    return encode(id=request, error={"code": code, "message": reason})


def is_exit(message: Json) -> bool:
    return message.get("method") == "exit" and "id" not in message


def opened_document(params: Json) -> Json:
    """The `uri`, `text` and `version` of a `didOpen`."""
    named = params["textDocument"]
    if not (isinstance(named["uri"], str) and isinstance(named["text"], str)):
        raise TypeError("`uri` and `text` must be strings")
    return {"uri": named["uri"], "text": named["text"], "version": named.get("version")}


def changed_folders(uris: list[str], params: Json) -> list[str]:
    """The workspace folders after a `didChangeWorkspaceFolders`."""
    removed = {folder["uri"] for folder in params["event"]["removed"]}
    added = [str(folder["uri"]) for folder in params["event"]["added"]]
    return [uri for uri in uris if uri not in removed] + added


def document_uri(message: Json) -> str | None:
    try:
        uri = message["params"]["textDocument"]["uri"]
    except MISSHAPEN:
        return None
    return uri if isinstance(uri, str) else None
