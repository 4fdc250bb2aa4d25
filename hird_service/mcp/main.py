"""The `hird-mcp` command."""

from __future__ import annotations

from hird_service.link.framing import LineFraming
from hird_service.link.relay import Relay
from hird_service.link.relay_command import run_as_command
from hird_service.mcp.conversation import AgentConversation


def main() -> None:
    run_as_command("mcp", serve_standard_streams)


def serve_standard_streams(no_daemon: bool, no_cache: bool = False) -> int:
    return Relay("mcp", LineFraming(), AgentConversation(), no_daemon, no_cache).run()
