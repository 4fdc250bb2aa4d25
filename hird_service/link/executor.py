"""Having a function run: by the daemon if it can be, and otherwise in this process."""

from __future__ import annotations

import gc
import os

from hird_service.base.caller import anchored, this_caller
from hird_service.base.follow_up import function_named
from hird_service.link import sockets

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from hird_service.base.caller import Caller
    from hird_service.operations.request import Request
    from hird_service.workspace.warm import WarmState

    T = TypeVar("T")
    Write = Callable[[str], None]


def _ignore(_text: str) -> None:
    pass


class Executor:
    """Runs functions one at a time. What it computes by itself stays warm.

    A function takes plain arguments and then a `Request`, and returns plain data.
    """

    def __init__(
        self, no_daemon: bool = False, no_cache: bool = False, *, once: bool = False
    ) -> None:
        """With `once` there is one function only, and its garbage is never collected."""
        self._no_daemon, self._no_cache, self._once = no_daemon, no_cache, once
        self._warm: WarmState | None = None

    def call(self, function: Callable[..., T], *arguments: object, err: Write = _ignore) -> T:
        """Raises `CommandError` for whatever goes wrong in `function`. Its text has no colour."""
        from hird_service.base.errors import CommandError
        from hird_service.operations import failures

        wrapped = [f"{function.__module__}:{function.__name__}", arguments]
        try:
            caller = this_caller(colour=False, no_cache=self._no_cache)
        except OSError as lost:
            raise failures.lost_directory(lost) from None
        value: T
        value, failure = self.run(f"{failures.__name__}:attempt", wrapped, caller, _ignore, err)
        if failure is not None:
            raise CommandError(*failure)
        return value

    def run(
        self,
        function: str,
        arguments: Sequence[object],
        caller: Caller,
        out: Write,
        err: Write,
        progress: Write = _ignore,
    ) -> Any:
        """Like `call`, for a `module:function` that reports its own failures."""
        if not self._no_daemon and sockets.daemon_wanted():
            try:
                result, output = sockets.run_in_daemon(function, arguments, caller, progress)
            except OSError:
                pass  # nothing has been printed, and no source written: start again here
            else:
                progress("")
                for descriptor, text in output:
                    (out if descriptor == 1 else err)(text)
                return result

        if self._once:
            gc.disable()  # nearly all that compiling allocates is in use until the end
        from hird_service.base.deep_stack import run_deep

        found, request = function_named(function), self.own_request(caller, out, err, progress)
        return run_deep(lambda: found(*arguments, request))

    def own_request(self, caller: Caller, out: Write, err: Write, progress: Write) -> Request:
        """For work in this process, which sees the whole environment."""
        from hird_service.operations.request import Request
        from hird_service.workspace.warm import WarmState

        self._warm = self._warm or WarmState()
        caller["env"] = anchored(dict(os.environ), caller["cwd"])
        return Request(**caller, out=out, err=err, progress=progress, warm=self._warm)

    def close(self) -> None:
        if self._warm is not None:
            self._warm.close()
