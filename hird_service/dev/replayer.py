"""The step of `--replay`. A replay runs in the background, so that it never holds up a check."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from hird_service.dev.compiler import CheckReport, Compiler
from hird_service.dev.display import Display
from hird_service.dev.events import Event, Tone, duration
from hird_service.dev.session import Step
from hird_service.operations.building.finish_build import build_earlier
from hird_service.operations.running.log_guard import trace_of
from hird_service.operations.running.replaying import Outcome, Replay
from hird_service.report.envelope import envelope
from hird_service.report.printable import printable_lines


class Replayer(Step):
    def __init__(
        self,
        log: Path,
        shown_log: str,
        arguments: Sequence[str],
        compiler: Compiler,
        display: Display,
    ) -> None:
        self._log, self._shown_log, self._arguments = log, shown_log, arguments
        self._compiler, self._display = compiler, display
        self._staging = Path(tempfile.mkdtemp(prefix="hird-dev-"))
        self.inputs = (log, Path(trace_of(str(log))))
        self._running: tuple[Replay, threading.Thread] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def outdate(self) -> None:
        self._cancel()
        self._display.withdraw("replay")

    def after_clean_check(self, report: CheckReport) -> None:
        start = perf_counter()
        self._display.busy("replay", "replaying")
        work, said = self._compiler.build(self._staging, None, self._arguments)
        if work is None:
            self._report(Outcome("build_failed", {}, None, said), start)
            return
        folder, log = str(self._staging), str(self._log)
        replay = Replay(
            work["erl"], folder, log, build_earlier, self._arguments, self._display.messages
        )
        thread = threading.Thread(target=lambda: self._report(replay.run(), start), daemon=True)
        with self._lock:
            if not self._closed:
                self._running = replay, thread
                thread.start()

    def close(self) -> None:
        self._closed = True
        self._cancel()
        shutil.rmtree(self._staging, ignore_errors=True)

    def _cancel(self) -> None:
        """Once this returns, no emulator reads the staging folder and no verdict is on its way."""
        with self._lock:
            if self._running is not None:
                replay, thread = self._running
                replay.cancel()
                thread.join()
                self._running = None

    def _report(self, outcome: Outcome, start: float) -> None:
        if self._closed or outcome.verdict == "cancelled":
            return
        fields = envelope(outcome.agreed, log=self._shown_log, **outcome.as_json())
        details = [duration(perf_counter() - start), self._shown_log]
        reasons = "" if outcome.agreed else printable_lines(outcome.messages.rstrip("\n"))
        blocks = [reasons + "\n"] if reasons else []
        tone: Tone = "good" if outcome.agreed else "bad"
        self._display.show(Event("replay", fields, tone, outcome.summary, details, blocks))
