"""The `hird-lsp` command."""

from __future__ import annotations

from hird_service.link.framing import HeaderFraming
from hird_service.link.relay import Relay
from hird_service.link.relay_command import run_as_command
from hird_service.lsp.conversation import EditorConversation


def main() -> None:
    run_as_command("lsp", serve_standard_streams, "--stdio")


def serve_standard_streams(no_daemon: bool, no_cache: bool = False) -> int:
    conversation = EditorConversation()
    relay = Relay("lsp", HeaderFraming(), conversation, no_daemon, no_cache)
    conversation.tell = relay.tell
    return relay.run()
