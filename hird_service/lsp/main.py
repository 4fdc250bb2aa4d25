"""The `hird-lsp` command."""

from __future__ import annotations

import os
import sys

from hird_service import streams
from hird_service.lsp.conversation import EditorConversation
from hird_service.pump.framing import HeaderFraming
from hird_service.pump.relay import Pump

_INTERRUPTED = 130


def main() -> None:
    options = set(sys.argv[1:])
    if not options <= {"--stdio", "--no-daemon"}:
        from hird_service import client

        if options.isdisjoint(("-V", "--version")):
            sys.argv.insert(1, "lsp")
        client.main()
    streams.occupy_standard_descriptors()
    try:
        status = serve_standard_streams("--no-daemon" in options)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    os._exit(status)


def serve_standard_streams(no_daemon: bool) -> int:
    return Pump("lsp", HeaderFraming(), EditorConversation(), no_daemon).run()
