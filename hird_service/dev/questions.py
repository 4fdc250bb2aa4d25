"""Asking commands about one INPUT, and keeping what they print."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import NamedTuple, cast

from hird_service.asking import Asker
from hird_service.dev.survey import Survey, failed_survey
from hird_service.errors import CommandError
from hird_service.follow_up import FollowUp


class Answer(NamedTuple):
    outcome: int | FollowUp
    out: str
    err: str


class Questions:
    def __init__(self, cwd: str, as_typed: str, *, no_daemon: bool, no_cache: bool) -> None:
        self._cwd = cwd
        self._input = os.path.join(".", as_typed) if as_typed.startswith("-") else as_typed
        self._flags = ["--no-cache"] if no_cache else []
        self._asker = Asker(no_daemon=no_daemon)

    def ask(
        self,
        command: str,
        flags: Sequence[str],
        forwarded: Sequence[str] = (),
        *,
        before_input: Sequence[str] = (),
        colour: bool = False,
    ) -> Answer:
        argv = [command, *before_input, self._input, *flags, *self._flags]
        if forwarded:
            argv += ["--", *forwarded]
        out: list[str] = []
        err: list[str] = []
        outcome = self._asker.ask(argv, out.append, err.append, colour=colour)
        return Answer(outcome, "".join(out), "".join(err))

    def survey(self, colour: bool, width: int) -> Survey:
        try:
            os.chdir(self._cwd)  # by name: the folder may have been deleted and made again
        except OSError as failure:
            if not os.path.isabs(self._input):
                message = f"cannot read {self._cwd}: {failure.strerror}"
                return failed_survey(CommandError(message, "file_not_found"))
            os.chdir("/")
        # An answer from the cache folder would leave the database cold for the first edit.
        flags = ["--json", f"--survey={width}", "--no-cache"]
        _, out, err = self.ask("check", flags, colour=colour)
        if not out:
            return failed_survey(CommandError(err.removeprefix("hird: ").strip(), "read_error"))
        document = json.loads(out)
        if "error" in document:
            error = document["error"]
            return failed_survey(CommandError(error["message"], error["code"]))
        return cast(Survey, document)

    def close(self) -> None:
        self._asker.close()
