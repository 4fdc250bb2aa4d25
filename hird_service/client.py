"""The `hird` command: the one place that reads the state of the user's process."""

from __future__ import annotations

import os
import sys

from hird_service import streams

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import NoReturn

    from hird_service.follow_up import FollowUp

_INTERRUPTED = 130


def main() -> NoReturn:
    streams.occupy_standard_descriptors()
    out, err = streams.Stream(1), streams.Stream(2)
    try:
        outcome = _answer_here(sys.argv[1:], out, err)
        if isinstance(outcome, int):
            status = outcome
        else:
            from hird_service.follow_up import carry_out

            status = carry_out(outcome, err.write)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except Exception as failure:
        err.write(f"hird: internal error: {type(failure).__name__}: {failure}\n")
        status = 1
    if out.failure is not None:
        err.write(f"hird: cannot write to standard output: {out.failure.strerror}\n")
        status = status or 1
    # Nothing is buffered, and freeing a large database object by object takes seconds.
    os._exit(status)


def _answer_here(argv: list[str], out: streams.Stream, err: streams.Stream) -> int | FollowUp:
    from hird_service.cli.dispatch import dispatch
    from hird_service.cli.request import Request
    from hird_service.deep_stack import run_deep
    from hird_service.warm import WarmState

    try:
        cwd = os.getcwd()
    except OSError as failure:
        err.write(f"hird: cannot use the current directory: {failure.strerror}\n")
        return 1
    request = Request(
        cwd=cwd,
        env=dict(os.environ),
        out=out.write,
        err=err.write,
        terminal=os.isatty(2),
        colour=streams.wants_colour(2),
        width=streams.terminal_width(),
        warm=WarmState(),
    )
    try:
        return run_deep(lambda: dispatch(argv, request))
    except KeyboardInterrupt:
        # The command is still running, and would report the end of its compiler as a failure.
        out.muted = err.muted = True
        raise
    finally:
        request.warm.close()
