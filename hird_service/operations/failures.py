"""Whatever goes wrong in an operation, as a `CommandError` that any front can report."""

from __future__ import annotations

from collections.abc import Sequence

from hird_service.base.bugs import bug_details, bug_message
from hird_service.base.errors import CommandError
from hird_service.base.follow_up import function_named
from hird_service.operations.request import Request


def attempt(
    function: str, arguments: Sequence[object], request: Request
) -> tuple[object, tuple[str, str] | None]:
    """A function's result, or else the message and code of its failure, as plain data."""
    try:
        return function_named(function)(*arguments, request), None
    except Exception as failure:
        error = as_command_error(failure, request)
        return None, (error.message, error.code)


def as_command_error(failure: Exception, request: Request) -> CommandError:
    if isinstance(failure, CommandError):
        return failure
    from hird_codegen.beam.toolchain import ErlangNotFoundError

    if isinstance(failure, ErlangNotFoundError):
        return CommandError(str(failure))
    if isinstance(failure, OSError):  # the machine's state, such as a full disk, and not a bug
        place = "cannot go on" if failure.filename is None else f"cannot use {failure.filename}"
        return CommandError(f"{place}: {failure.strerror or failure}")
    details = bug_details(failure)
    request.log(f"internal error in {request.cwd}\n{details}")
    if request.env.get("HIRD_TRACEBACK"):
        request.err(details)
    advice = "set HIRD_TRACEBACK=1 for the details to report"
    return CommandError(bug_message(failure, advice), "internal_error")


def lost_directory(failure: OSError) -> CommandError:
    reason = "it was deleted" if isinstance(failure, FileNotFoundError) else failure.strerror
    return CommandError(f"cannot use the current directory: {reason}", "read_error")
