"""An exception that nobody expected: a sentence for the user, and details for the log."""

from traceback import format_exception
from typing import Final

_SEE_THE_LOG: Final = "`hird daemon log` has the details to report"
_FRAMES: Final = 200
_MESSAGE_CHARACTERS: Final = 200


def bug_message(bug: BaseException, advice: str = _SEE_THE_LOG) -> str:
    what = f"{type(bug).__name__}: {str(bug)[:_MESSAGE_CHARACTERS]}"
    return f"internal error: {what}. This is a bug in hird; {advice}"


def bug_details(bug: BaseException) -> str:
    """The innermost frames: a runaway recursion has hundreds of thousands."""
    return "".join(format_exception(bug, limit=-_FRAMES))
