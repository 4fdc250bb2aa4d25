"""Getting one command answered: by the daemon if it can be, and otherwise in this process."""

from __future__ import annotations

import gc
import os

from hird_service.caller import anchored, this_caller
from hird_service.cli.commands import command_in
from hird_service.daemon import link

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hird_service.follow_up import FollowUp
    from hird_service.workspace.warm import WarmState


def _ignore(_text: str) -> None:
    pass


class Asker:
    """Asks any number of commands, one at a time. What it computes by itself stays warm."""

    def __init__(self, no_daemon: bool = False, *, once: bool = False) -> None:
        """With `once` there is one command only, and its garbage is never collected."""
        self._no_daemon = no_daemon
        self._once = once
        self._warm: WarmState | None = None

    def ask(
        self,
        argv: Sequence[str],
        out: Callable[[str], None],
        err: Callable[[str], None],
        *,
        colour: bool | None = None,
        width: int | None = None,
        progress: Callable[[str], None] = _ignore,
    ) -> int | FollowUp:
        """Return the exit status, or the work that is left for this process."""
        options = argv[: argv.index("--")] if "--" in argv else argv
        command = command_in(options)
        try:
            caller = this_caller(colour, width)
        except OSError as failure:
            if command is not None and command.needs_directory:
                return _refuse_directory(failure, options, out, err)
            os.chdir(os.sep)
            caller = this_caller(colour, width)
        local = command is None or command.local
        if not (local or self._no_daemon or "--no-daemon" in options) and link.daemon_wanted():
            try:
                outcome, output = link.ask_command(argv, caller, progress)
            except OSError:
                pass  # nothing has been printed, and no source written: start again here
            else:
                progress("")
                for descriptor, text in output:
                    (out if descriptor == 1 else err)(text)
                return outcome

        if self._once and not local:
            gc.disable()  # nearly all that compiling allocates is in use until the end
        from hird_service.cli.dispatch import dispatch
        from hird_service.cli.request import Request
        from hird_service.deep_stack import run_deep

        caller["env"] = anchored(dict(os.environ), caller["cwd"])
        request = Request(**caller, out=out, err=err, progress=progress, warm=self._own_state())
        return dispatch(argv, request) if local else run_deep(lambda: dispatch(argv, request))

    def close(self) -> None:
        if self._warm is not None:
            self._warm.close()

    def _own_state(self) -> WarmState:
        from hird_service.workspace.warm import WarmState

        if self._warm is None:
            self._warm = WarmState()
        return self._warm


def _refuse_directory(
    failure: OSError, options: Sequence[str], out: Callable[[str], None], err: Callable[[str], None]
) -> int:
    from hird_service.cli.dispatch import fails_as_json
    from hird_service.errors import CommandError
    from hird_service.report.envelope import report_failure

    reason = "it was deleted" if isinstance(failure, FileNotFoundError) else failure.strerror
    error = CommandError(f"cannot use the current directory: {reason}", "read_error")
    return report_failure(error, fails_as_json(options), out, err)
