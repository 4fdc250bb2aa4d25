"""Replaying a built program against a log, for its verdict alone. It runs in the user's process."""

from __future__ import annotations

import json
import os
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hird_service.operations.running.earlier_programs import Build, EarlierPrograms
from hird_service.operations.running.launcher import program_arguments
from hird_service.operations.running.quiet_run import QuietRun


class Outcome(NamedTuple):
    """How one program fared against one log."""

    verdict: str
    """`agreed`, `diverged`, `incomplete` or `load_error` from the runtime; else `crashed`,
    `build_failed` or `cancelled`."""
    details: Mapping[str, Any]
    """The runtime's other fields: `kind`, `position`, `consumed`, `log_size`, `message`, …"""
    status: int | None
    """The exit status, if the program ran."""
    messages: str
    """The end of what it wrote to standard error, or why it never ran. Not yet made printable."""

    @property
    def agreed(self) -> bool:
        return self.verdict == "agreed"

    @property
    def summary(self) -> str:
        """The verdict in a few words, such as `parted at call 2 (tool_mismatch)`."""
        details = self.details
        match self.verdict:
            case "agreed":
                return f"agreed with all {details['log_size']} calls"
            case "diverged":
                return f"parted at call {details['position']} ({details['kind']})"
            case "incomplete":
                made = f"{details['consumed']} of {details['log_size']}"
                return f"stopped after {made} calls (replay_incomplete)"
            case "load_error":
                place = f" at line {details['line']}" if details.get("line") else ""
                return f"could not read the log{place} (replay_load_error)"
            case "crashed":
                return f"crashed (status {self.status})"
            case "build_failed":
                return "failed to build"
        return self.verdict

    def as_json(self) -> dict[str, object]:
        """`verdict`, `summary`, `status` and the details. A failure always has a `message`."""
        fields = {"verdict": self.verdict, "summary": self.summary, "status": self.status}
        return fields | ({} if self.agreed else {"message": self.messages}) | dict(self.details)


class Replay:
    """One replay of the program in `out_dir`. `run` blocks; any thread may `cancel` at any time."""

    def __init__(
        self,
        erl: str,
        out_dir: str,
        log: str,
        build: Build,
        arguments: Sequence[str] = (),
        debug: Callable[[bytes], None] | None = None,
    ) -> None:
        """`arguments` are the program's own. `debug` is as for `QuietRun`."""
        self._erl, self._out_dir, self._debug = erl, out_dir, debug
        self._run = QuietRun(erl, out_dir, debug)
        self._build = build
        self._lock, self._said = threading.Lock(), ""
        self._flags = ["-hird_replay", os.path.join(os.getcwd(), log)]
        self._flags += program_arguments(arguments)

    def run(self) -> Outcome:
        try:
            with tempfile.TemporaryDirectory(prefix="hird-replay-") as folder:
                verdict_file = Path(folder, "verdict.json")
                self._flags = ["-hird_verdict", str(verdict_file), *self._flags]
                earlier = EarlierPrograms(
                    self._erl, self._out_dir, self._flags, folder, self._say, self._build
                )
                status, said = earlier.run(self._start), self._said
                details = _read_verdict(verdict_file)
        except OSError as failure:
            return Outcome("crashed", {}, 1, f"hird: cannot start the replay: {failure}\n")
        if self._run.cancelled:
            return Outcome("cancelled", {}, status, said)
        verdict = details.pop("verdict", "crashed")
        if verdict == "agreed" and status != 0:
            verdict, details = "crashed", {}  # every call matched, but the run failed
        return Outcome(verdict, details, status, said)

    def cancel(self) -> None:
        """End it at once. A replay runs no extern and writes no log, so nothing is lost."""
        with self._lock:
            self._run.cancel()

    def _start(self, out_dir: str, first: list[str]) -> int:
        with self._lock:
            if not self._run.cancelled:
                self._run = QuietRun(self._erl, out_dir, self._debug)
        status, said = self._run.run([*first, *self._flags])
        self._say(said)
        return status

    def _say(self, text: str) -> None:
        self._said += text


def _read_verdict(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes(), parse_int=_integer))
    except (OSError, ValueError, RecursionError):
        return {}


def _integer(digits: str) -> int | str:
    """An `Int` may have more digits than Python is willing to convert."""
    try:
        return int(digits)
    except ValueError:
        return digits
