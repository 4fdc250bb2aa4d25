"""The `hird` command. Until it has to work alone, it imports nothing slower than `_socket`."""

from __future__ import annotations

import gc
import os
import sys

from hird_service import streams
from hird_service.asking import Asker
from hird_service.startup import prepare_process

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import NoReturn

_INTERRUPTED = 130


def main() -> NoReturn:
    prepare_process()
    console, asker = streams.Console(), Asker(once=True)
    try:
        status = _answer(asker, sys.argv[1:], console)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except Exception as failure:
        console.err(f"hird: internal error: {type(failure).__name__}: {failure}\n")
        status = 1
    console.progress("")
    if console.stdout.failure is not None:
        console.err(f"hird: cannot write to standard output: {console.stdout.failure.strerror}\n")
        status = status or 1
    # Nothing is buffered, and freeing a large database object by object takes seconds.
    os._exit(status)


def _answer(asker: Asker, argv: list[str], console: streams.Console) -> int:

    try:
        outcome = asker.ask(argv, console.out, console.err, progress=console.progress)
    except KeyboardInterrupt:
        # The command may still be running, and would report the end of its compiler as a failure.
        console.mute()
        raise
    finally:
        asker.close()
    if isinstance(outcome, int):
        return outcome
    from hird_service.follow_up import carry_out

    # What follows may last as long as a program runs, and make garbage of its own.
    gc.freeze()
    gc.enable()
    return carry_out(outcome, console.out, console.err)
