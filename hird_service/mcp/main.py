"""The `hird-mcp` command."""

from __future__ import annotations

from hird_service.mcp.conversation import AgentConversation
from hird_service.pump.command import run_as_command
from hird_service.pump.framing import LineFraming
from hird_service.pump.relay import Pump


def main() -> None:
    run_as_command("mcp", serve_standard_streams)


def serve_standard_streams(no_daemon: bool) -> int:
    return Pump("mcp", LineFraming(), AgentConversation(), no_daemon).run()
