"""The life of one program: recorded, resumed three times, and replayed, all on one log.

The seed chooses the signals and their moments, the checkpoints, rotations and deploys, and whether
the disk fills up. It cannot choose how the processes race, so each
run leaves a folder `runN/` with its output, and with the log and the trace as it found them.
"""

import contextlib
import re
import resource
import shutil
import subprocess
import time
from random import Random
from signal import SIGINT, SIGKILL, SIGTERM, Signals
from typing import NamedTuple

from tests.concurrency.evidence import LOG, NOTES, Run, read_executions, read_log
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
    checkpoint_every: int = 0
    rotate: int = 0
    deploys: bool = False
    """Whether the sources have changed, though not what they do."""
    waits_for: str = ""
    """A file of `LOG.state/` that is there only during a checkpoint or a rotation."""
    room: int = 0
    """In place of a signal, the disk is full once the log or the trace has grown this much."""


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
    steps.append(once_live("resume", last if stands else None))
    return [*(_varied(step, chance) for step in steps), Step("replay")]


def _varied(step, chance):
    if step.option != "resume":
        return step
    step = step._replace(
        checkpoint_every=chance.choice([0, 1, chance.randint(2, 40), chance.randint(2, 200)]),
        deploys=chance.random() < 0.2,
    )
    if step.checkpoint_every and chance.random() < 0.5:
        step = step._replace(rotate=chance.randint(1, 3000))
    if step.signal != SIGKILL or not step.calls:
        return step
    if chance.random() < 0.25:
        return step._replace(calls=1, rotate=0, room=chance.randint(1, 3000))
    aims = [
        "",
        *["unfinished"] * bool(step.checkpoint_every),
        *["next.trace"] * 2 * bool(step.rotate),
    ]
    return step._replace(waits_for=chance.choice(aims))


def run_all(seed, program, folder, launcher, patience=PATIENCE_SECONDS):
    """Return the runs in order. They end early if one hangs."""
    program.write(folder)
    launcher.prepare(program, folder)
    runner, runs = _Runner(folder, launcher, patience), []
    for number, step in enumerate(plan(seed, program)):
        if step.calls and any(run.signal is None for run in runs):
            step = step._replace(calls=CALLS_TO_RETRY)
        if _has_failed(folder, runs):
            step = step._replace(deploys=False)
        runs.append(runner.run(step, folder / f"run{number}"))
        if runs[-1].status is None:
            break
    return runs


def _has_failed(folder, runs):
    """Whether `main` may have crashed. A new version that crashes there too is refused."""
    traces = b"".join(map(_read, folder.glob("*.trace")))
    fatal = re.search(rb"^0 (unanswered|failed|down|child \S+ no_)", traces, re.MULTILINE)
    return bool(fatal) or any("runtime error: bug" in run.stderr for run in runs)


class _Runner:
    def __init__(self, folder, launcher, patience):
        self._folder = folder
        self._launcher = launcher
        self._patience = patience
        self._start_up_seconds = 0

    def run(self, step, kept):
        kept.mkdir()
        for file in self._folder.glob(f"{LOG}*"):
            (shutil.copytree if file.is_dir() else shutil.copy)(file, kept / file.name)
        (self._folder / NOTES).write_bytes(b"")

        def notes():
            return _read(self._folder / NOTES)

        signal, early, status = None, False, None
        with (
            open(kept / "stdout", "wb") as stdout,
            open(kept / "stderr", "wb") as stderr,
            self._launcher.start(self._folder, step, stdout=stdout, stderr=stderr) as it,
            contextlib.suppress(AssertionError, subprocess.TimeoutExpired),  # it hung
        ):
            process, send = it
            if step.signal:
                self._await_moment(step, process, notes)
                if step.room and self._launcher.starts_the_emulator:
                    self._fill_disk(process, step.room, notes)
                if process.poll() is None:
                    signal, early = step.signal, not notes()
                    send(signal)
            status = process.wait(self._patience)
            status = status if status >= 0 else 128 - status
        output = [_read(kept / name).decode(errors="replace") for name in ("stdout", "stderr")]
        state = self._folder / f"{LOG}.state"
        events = {
            "a full disk": "file too large" in output[1],
            "a deploy": "note: deployed" in output[1],
            "a kill in a checkpoint": signal == SIGKILL and (state / "unfinished").exists(),
            "a kill in a rotation": signal == SIGKILL and (state / "next.trace").exists(),
            "a checkpoint to start from": any(kept.glob("*.state/checkpoint-*")),
            "closed segments": any(self._folder.glob(f"{LOG}.0*")),
        }
        if events["a full disk"] and status == 1:
            signal = SIGKILL  # it ends a run as suddenly, and no more may be lost
        log, executions = read_log(self._folder), read_executions(notes())
        happened = frozenset(event for event, holds in events.items() if holds)
        run = Run(step.option, signal, early, status, *output, log, executions, happened)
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
        passing, patience = self._folder / f"{LOG}.state" / step.waits_for, time.monotonic() + 0.1
        while step.waits_for and not passing.exists() and time.monotonic() < patience:
            pass

    def _fill_disk(self, process, room, notes):
        """A limit on the size of files stands for it. The externs' notes grow more slowly."""
        sizes = [len(_read(self._folder / name)) for name in (LOG, f"{LOG}.trace")]
        limit = max(len(notes()) + 2000, max(sizes) + room)
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        wait_until(
            lambda: process.poll() is not None or len(notes()) > limit - 1000,
            timeout=self._patience,
        )


def _read(path):
    return path.read_bytes() if path.exists() else b""
