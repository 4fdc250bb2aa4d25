"""Building into a temporary folder, where a failure disturbs nothing."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final, cast

from hird_service.building.finish_build import BuildFollowUp, finish_without_running
from hird_service.dev.questions import Questions

# A build begins by repeating the check's warnings, up to their count.
_REPEATED_WARNINGS: Final = re.compile(r"\A.*?^\d+ warnings?\n", re.DOTALL | re.MULTILINE)


class Staging:
    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self.folder = Path(tempfile.mkdtemp(prefix="hird-dev-"))

    def build(
        self, flags: Sequence[str] = (), arguments: Sequence[str] = ()
    ) -> tuple[BuildFollowUp | None, str]:
        """Build as `hird run` would. Return how to start the program, and what the build said."""
        work, _, text = self._questions.ask("run", [f"--out-dir={self.folder}", *flags], arguments)
        said = [_REPEATED_WARNINGS.sub("", text)]
        if isinstance(work, int):
            return None, said[0]
        build = cast(BuildFollowUp, work)
        finished = finish_without_running(build, said.append)
        return build if finished else None, "".join(said)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
