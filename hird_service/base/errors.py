"""Failures other than diagnostics, in a form that every front can report."""

from typing import Literal

ErrorCode = Literal[
    "invalid_params",
    "file_not_found",
    "read_error",
    "write_error",
    "unknown_code",
    "invalid_plan",
    "stale_plan",
    "build_error",
    "internal_error",
]


class CommandError(Exception):
    """A request could not do its work. `invalid_params` means that the fault is one of usage."""

    def __init__(self, message: str, code: ErrorCode = "build_error") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class Abandoned(BaseException):
    """Whoever asked no longer waits for the answer. No broad `except` may swallow it."""


class Decline(BaseException):
    """The daemon could not give the answer that the client's own process would.

    Unlike a `CommandError` it is never shown: the client starts again, by itself.
    """
