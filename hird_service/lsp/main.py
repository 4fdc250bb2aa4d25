"""The `hird-lsp` command."""

from __future__ import annotations

from hird_service.lsp.conversation import EditorConversation
from hird_service.pump.command import run_as_command
from hird_service.pump.framing import HeaderFraming
from hird_service.pump.relay import Pump


def main() -> None:
    run_as_command("lsp", serve_standard_streams, "--stdio")


def serve_standard_streams(no_daemon: bool) -> int:
    return Pump("lsp", HeaderFraming(), EditorConversation(), no_daemon).run()
