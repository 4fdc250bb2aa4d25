"""Connections that last, and speak a protocol of their own.

A kind of session is a module, imported on first use, that defines:

    def serve(connection: socket.socket, context: SessionContext) -> None

It runs on a deep stack of its own until its client is done. The connection is a blocking byte
stream, which the daemon closes afterwards. `link.open_session` returns the other end.
"""

from __future__ import annotations

import socket
from collections.abc import Callable
from importlib import import_module
from typing import Final, NamedTuple

from hird_service.caller import Caller
from hird_service.daemon.reply import Reply
from hird_service.deep_stack import run_deep
from hird_service.workspace.warm import WarmState

SESSION_MODULES: Final[dict[str, str]] = {
    "lsp": "hird_service.lsp.session",
    "mcp": "hird_service.mcp.session",
}
"""The name of the module for each kind."""


class SessionContext(NamedTuple):
    caller: Caller
    warm: WarmState
    log: Callable[[str], None]
    worked: Callable[[], None]
    """To call after each piece of work, so that the daemon tidies up in the next pause."""


def run_session(
    kind: str, connection: socket.socket, reply: Reply, context: SessionContext
) -> None:
    loaded = []
    # An import may take seconds, and meanwhile the client must hear that we are alive.
    reply.send_result_of(lambda: loaded.append(import_module(SESSION_MODULES[kind])))
    if loaded:
        connection.settimeout(None)
        run_deep(lambda: loaded[0].serve(connection, context))
