"""The `hird` command. Until it has to work alone, it imports nothing slower than `_socket`."""

from __future__ import annotations

import gc
import os
import sys

from hird_service.base import streams
from hird_service.base.caller import this_caller
from hird_service.base.follow_up import FollowUp, carry_out
from hird_service.base.startup import prepare_process
from hird_service.cli.commands import command_in
from hird_service.link.executor import Executor

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import NoReturn

    from hird_service.link.executor import Write

_INTERRUPTED = 130
_DISPATCH = "hird_service.cli.dispatch:dispatch"


def main() -> NoReturn:
    prepare_process()
    console = streams.Console()
    try:
        status = _answer(sys.argv[1:], console)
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


def run_command(
    executor: Executor, argv: list[str], out: Write, err: Write, progress: Write
) -> int | FollowUp:
    """Return the exit status, or the work that is left for this process."""
    options = _options(argv)
    command = command_in(options)
    try:
        caller = this_caller()
    except OSError as failure:
        if command is not None and command.needs_directory:
            from hird_service.cli.dispatch import fails_as_json
            from hird_service.operations.failures import lost_directory
            from hird_service.report.envelope import report_failure

            return report_failure(lost_directory(failure), fails_as_json(options), out, err)
        os.chdir(os.sep)
        caller = this_caller()
    if command is None or command.local:
        from hird_service.cli.dispatch import dispatch

        return dispatch(argv, executor.own_request(caller, out, err, progress))
    outcome: int | FollowUp = executor.run(_DISPATCH, [argv], caller, out, err, progress)
    return outcome


def _options(argv: list[str]) -> list[str]:
    return argv[: argv.index("--")] if "--" in argv else argv


def _answer(argv: list[str], console: streams.Console) -> int:
    executor = Executor("--no-daemon" in _options(argv), once=True)
    try:
        outcome = run_command(executor, argv, console.out, console.err, console.progress)
    except KeyboardInterrupt:
        # The command may still be running, and would report the end of its compiler as a failure.
        console.mute()
        raise
    finally:
        executor.close()
    if isinstance(outcome, int):
        return outcome
    # What follows may last as long as a program runs, and make garbage of its own.
    gc.freeze()
    gc.enable()
    return carry_out(outcome, console.out, console.err)
