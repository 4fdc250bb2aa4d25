"""Running built tests, in the user's own process. `hird_sim_suite.erl` is the other end."""

from __future__ import annotations

import json
import shlex
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from hird_service.base.errors import CommandError
from hird_service.operations.running.launcher import DEBUG_FLAG
from hird_service.operations.running.quiet_run import QuietRun
from hird_service.operations.testing.building import BuiltTests, ListedTest
from hird_service.report.printable import printable
from hird_service.report.test_results import Failure, Result, title_of

_MARK: Final = b"\x1ehird-test "
_PLAIN_SCHEDULE: Final = "s0"


class Search(NamedTuple):
    """Under which schedules each test runs."""

    explore: int = 0
    seed: int = 0
    faults: bool = False
    schedule: str | None = None

    def arguments(self) -> list[str]:
        words = ["-hird_explore", str(self.explore), "-hird_seed", str(self.seed)]
        words += ["-hird_faults"] if self.faults else []
        words += ["-hird_schedule", self.schedule] if self.schedule else []
        # Each schedule would show the same values again. The command that repeats one shows them.
        return words if self.explore else [*words, DEBUG_FLAG]


class Suite:
    """`run` blocks. Any thread may `cancel`."""

    def __init__(
        self, built: BuiltTests, as_typed: str, search: Search, say: Callable[[bytes], None]
    ) -> None:
        """`say` gets each line that `debug` or an extern writes."""
        self._built, self._input, self._search, self._say = built, as_typed, search, say
        self._lock = threading.Lock()
        self._emulator: QuietRun | None = None
        self.cancelled = False

    def run(
        self, tests: Sequence[ListedTest], ended: Callable[[Result], None] = lambda _: None
    ) -> list[Result]:
        """A test that ends the emulator fails, and the rest run in a new one."""
        waiting, results = deque(tests), list[Result]()

        def note(answer: dict[str, Any]) -> None:
            results.append(self._result(waiting.popleft(), answer))
            ended(results[-1])

        def take(line: bytes) -> bool:
            said, mark, answer = line.partition(_MARK)
            if said:
                self._say(said if said.endswith(b"\n") else said + b"\n")
            if mark and waiting and answer.endswith(b"}\n"):
                note(json.loads(answer))
            return True

        while waiting and (emulator := self._start()):
            numbers = [str(test["number"]) for test in waiting]
            try:
                status, _ = emulator.run([*self._search.arguments(), "-hird_tests", *numbers], take)
            except OSError as failure:
                raise CommandError(f"cannot start Erlang: {failure.strerror}") from None
            if waiting and not self.cancelled:
                message = f"the emulator ended with status {status} during this test"
                note({"status": "failed", "kind": "aborted", "message": message})
        return results

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            if self._emulator is not None:
                self._emulator.cancel()

    def _start(self) -> QuietRun | None:
        work = self._built["work"]
        assert work is not None, "a build with tests has files"
        with self._lock:
            self._emulator = None if self.cancelled else QuietRun(work["erl"], work["out_dir"])
            return self._emulator

    def _result(self, test: ListedTest, answer: dict[str, Any]) -> Result:
        result: Result = {
            "module": test["module"],
            "name": test["name"],
            "file": self._built["files"][test["label"]],
            "line": test["line"],
            "status": answer["status"],
            "schedules": answer.get("schedules", 0),
            "ms": round(answer.get("microseconds", 0) / 1000),
            "output": answer.get("output", []),
        }
        if answer["status"] == "failed":
            result["failure"] = self._failure(test, answer)
        return result

    def _failure(self, test: ListedTest, answer: dict[str, Any]) -> Failure:
        label, line = answer.get("at") or (test["label"], test["line"])
        schedule = answer.get("schedule", self._search.schedule)
        schedule = None if schedule == _PLAIN_SCHEDULE else schedule
        path = f"./{self._input}" if self._input.startswith("-") else self._input
        title = printable(title_of(test["module"], test["name"]))
        words = ["hird", "test", path, "-k", title, "--exact"]
        return {
            "kind": answer["kind"],
            "message": answer["message"],
            "file": self._built["files"].get(label, label),
            "line": line,
            "diff": answer.get("diff"),
            "story": answer.get("story", []),
            "schedule": schedule,
            "command": shlex.join([*words, *(["--schedule", schedule] if schedule else [])]),
        }
