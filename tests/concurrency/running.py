"""The life of one program: recorded, resumed three times, and replayed, all on one log.

The seed chooses the signals and their moments. It cannot choose how the processes race, so each
run leaves a folder `runN/` with its output, and with the log and the trace as it found them.
"""

import contextlib
import shutil
import subprocess
import time
from random import Random
from signal import SIGINT, SIGKILL, SIGTERM, Signals
from typing import NamedTuple

from tests.concurrency.evidence import LOG, NOTES, Run, read_executions
from tests.concurrency.verdict import CALLS_TO_RETRY
from tests.support import wait_until
from tests.support.waiting import PATIENCE_SECONDS


class Step(NamedTuple):
    option: str
    signal: Signals | None = None
    calls: int = 0
    """The signal is sent once this many executions have begun."""
    start_up: float = 0
    """With no `calls`, it is sent after this share of the time that the last start-up took."""


def plan(seed, program):
    chance = Random(f"runs of {seed}")
    stands = "stand" in program.features

    def once_live(option, signal):
        return Step(option, signal, calls=chance.randint(1, 30 if stands else 5))

    # A log that ends in a kill has no end for a replay to agree with, so a stop comes last.
    last, other = chance.sample([SIGTERM, SIGINT], 2)
    if chance.random() < 0.75:
        steps = [once_live("audit-file", chance.choice([SIGTERM, SIGINT]))]
    else:
        steps = [once_live("resume", chance.choice([SIGTERM, SIGINT, SIGKILL]))]
    for signal in chance.sample([SIGKILL, other], 2):
        early = Step("resume", signal, start_up=chance.uniform(0.5, 1.05))
        steps.append(early if chance.random() < 0.15 else once_live("resume", signal))
    return [*steps, once_live("resume", last if stands else None), Step("replay")]


def run_all(seed, program, folder, launcher, patience=PATIENCE_SECONDS):
    """Return the runs in order. They end early if one hangs."""
    program.write(folder)
    launcher.prepare(program, folder)
    (folder / NOTES).touch()
    runner, runs = _Runner(folder, launcher, patience), []
    for number, step in enumerate(plan(seed, program)):
        if step.calls and any(run.signal is None for run in runs):
            step = step._replace(calls=CALLS_TO_RETRY)
        runs.append(runner.run(step, folder / f"run{number}"))
        if runs[-1].status is None:
            break
    return runs


class _Runner:
    def __init__(self, folder, launcher, patience):
        self._folder = folder
        self._launcher = launcher
        self._patience = patience
        self._start_up_seconds = 0

    def run(self, step, kept):
        kept.mkdir()
        for file in self._folder.glob(f"{LOG}*"):
            shutil.copy(file, kept)
        known = len(_read(self._folder / NOTES))

        def notes():
            return _read(self._folder / NOTES)[known:]

        signal, early, status = None, False, None
        with (
            open(kept / "stdout", "wb") as stdout,
            open(kept / "stderr", "wb") as stderr,
            self._launcher.start(self._folder, step.option, stdout=stdout, stderr=stderr) as it,
            contextlib.suppress(AssertionError, subprocess.TimeoutExpired),  # it hung
        ):
            process, send = it
            if step.signal:
                self._await_moment(step, process, notes)
                if process.poll() is None:
                    signal, early = step.signal, not notes()
                    send(signal)
            status = process.wait(self._patience)
            status = status if status >= 0 else 128 - status
        output = [_read(kept / name).decode(errors="replace") for name in ("stdout", "stderr")]
        log, executions = _read(self._folder / LOG), read_executions(notes())
        run = Run(step.option, signal, early, status, *output, log, executions)
        (kept / NOTES).write_bytes(notes())
        (kept / "ending").write_text(f"--{step.option}: {run.ending}\nstatus: {status}\n")
        return run

    def _await_moment(self, step, process, notes):
        if not step.calls:
            time.sleep(step.start_up * self._start_up_seconds)
            return

        def await_calls(count):
            def reached():
                return process.poll() is not None or notes().count(b"begin ") >= count

            wait_until(reached, timeout=self._patience)

        started = time.monotonic()
        await_calls(1)
        self._start_up_seconds = time.monotonic() - started
        await_calls(step.calls)


def _read(path):
    return path.read_bytes() if path.exists() else b""
