"""Running a test for an editor. The relay does this, as the process with the user's environment."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Final

from hird_service.link import jsonrpc
from hird_service.link.jsonrpc import Json
from hird_service.report.test_results import result_text

_REQUEST_FAILED: Final = -32803
_ERROR: Final = 1
_INFO: Final = 3


def run_test(request: int | str, arguments: list[str], tell: Callable[[bytes], None]) -> None:
    """Show the outcome, and answer the request with what `hird test --json` prints."""
    command = [sys.executable, "-P", "-m", "hird_service", "test", "--json", *arguments]
    try:
        ended = subprocess.run(
            command,
            cwd=os.path.dirname(arguments[0]),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        answer = json.loads(ended.stdout)
    except (OSError, ValueError) as failure:
        tell(jsonrpc.failure(request, _REQUEST_FAILED, f"`hird test` gave no answer: {failure}"))
        return
    text = _outcome(answer) + ended.stderr.decode("utf-8", "replace")
    shown = {"type": _INFO if answer["ok"] else _ERROR, "message": text.strip()}
    tell(jsonrpc.encode(method="window/showMessage", params=shown))
    tell(jsonrpc.encode(id=request, result=answer))


def _outcome(answer: Json) -> str:
    if "error" in answer:
        return f"{answer['error']['message']}\n"
    return "".join(map(result_text, answer["tests"])) or "The program has errors, so no test ran.\n"
