"""The step of `--baseline`."""

from __future__ import annotations

from pathlib import Path

from hird_queries.effects.diff import text
from hird_queries.effects.diff.compare import Report
from hird_service.base.errors import CommandError
from hird_service.dev.compiler import CheckReport, Compiler
from hird_service.dev.display import Display
from hird_service.dev.events import Event, Tone
from hird_service.dev.session import Step
from hird_service.report.envelope import envelope, failure
from hird_service.report.printable import as_lines, printable
from hird_service.workspace.baseline_file import is_special


class EffectWatch(Step):
    def __init__(self, baseline: Path, shown: str, compiler: Compiler, display: Display) -> None:
        self._baseline, self._shown = baseline, shown
        self._compiler, self._display = compiler, display
        self.inputs = (baseline,)
        self._closed = False

    def outdate(self) -> None:
        self._display.withdraw("effects")

    def after_clean_check(self, report: CheckReport) -> None:
        if is_special(self._baseline):  # reading a pipe would hold up every later check
            reason = f"cannot use the baseline {self._shown}: it is not a regular file"
            self._display.show(self._failed(reason))
            return
        self._display.busy("effects", "comparing effects")
        try:
            compared = self._compiler.compare_effects(self._baseline, self._shown)
            event = compared and self._compared(*compared)
        except CommandError as error:
            event = self._failed(error.message)
        if self._closed or event is None:
            self.outdate()  # an edit since the check has broken the program
        else:
            self._display.show(event)

    def close(self) -> None:
        self._closed = True

    def _compared(self, report: Report, notes: list[str]) -> Event:
        widens, changes = report["widens"], report["changes"]
        fields = envelope(not widens, baseline=self._shown, widens=widens, changes=changes)
        tone: Tone = "bad" if widens else "warning" if changes else "good"
        lines = [*map(text.change_line, changes), *notes]
        blocks = [as_lines(lines)] if lines else []
        details = [text.counts(report), self._shown]
        return Event("effects", fields, tone, text.verdict(report), details, blocks)

    def _failed(self, message: str) -> Event:
        fields = {**failure(CommandError(message, "read_error")), "baseline": self._shown}
        block = f"hird: {printable(message)}\n"
        return Event("effects", fields, "bad", "cannot compare", [self._shown], [block])
