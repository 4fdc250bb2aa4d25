"""Replaying one log against several programs, for `hird compare` and `hird demo`.

These commands work in the user's process, and ask the daemon only to build.
"""

from __future__ import annotations

import os
import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Final, NamedTuple

from hird_codegen.beam.toolchain import find_erlang
from hird_service.base.errors import CommandError
from hird_service.cli.scratch import scratch
from hird_service.dev.compiler import Compiler
from hird_service.link.executor import Executor
from hird_service.operations.building.finish_build import build_earlier
from hird_service.operations.request import Request
from hird_service.operations.running.replaying import Outcome, Replay
from hird_service.report.printable import printable

_NAME_COLUMNS: Final = 16
_OWN_DESCRIPTORS: Final = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")


class Built(NamedTuple):
    erl: str
    out_dir: str


class Comparison:
    """Each program is built into a folder of its own, which nothing else can disturb."""

    def __init__(self, folder: str, executor: Executor, request: Request) -> None:
        self._folder, self._executor, self._request = folder, executor, request
        self._builds: dict[str, Built | Outcome] = {}

    def build(self, as_typed: str) -> Built | Outcome:
        """The runnable program at INPUT, or why there is none."""
        if as_typed not in self._builds:
            self._builds[as_typed] = self._build(as_typed)
        return self._builds[as_typed]

    def replay(self, log: str, inputs: Sequence[str]) -> list[Outcome]:
        """One outcome for each input. A program replays while the next one is being built."""
        readable = self._readable_by_all(log)
        replays: list[Replay] = []
        pending: list[Future[Outcome] | Outcome] = []
        with ThreadPoolExecutor(max(2, os.cpu_count() or 1)) as pool:
            try:
                for as_typed in inputs:
                    built = self.build(as_typed)
                    if isinstance(built, Built):
                        replays.append(Replay(built.erl, built.out_dir, readable, build_earlier))
                        pending.append(pool.submit(replays[-1].run))
                    else:
                        pending.append(built)
                self._request.progress(f"replaying {log}")
                return [each.result() if isinstance(each, Future) else each for each in pending]
            finally:
                for replay in replays:
                    replay.cancel()

    def _readable_by_all(self, log: str) -> str:
        """A pipe can be read only once, and a descriptor only by this process: copy those."""
        try:
            if not (os.path.abspath(log).startswith(_OWN_DESCRIPTORS) or Path(log).is_fifo()):
                return log
            with open(log, "rb") as source, open(f"{self._folder}/piped.jsonl", "wb") as copy:
                shutil.copyfileobj(source, copy)
        except OSError as failure:
            raise CommandError(f"cannot read {log}: {failure.strerror}", "read_error") from None
        return copy.name

    def _build(self, as_typed: str) -> Built | Outcome:
        self._request.progress(f"building {as_typed}")
        compiler = Compiler(self._request.cwd, as_typed, self._executor)
        work, said = compiler.build(Path(self._folder, str(len(self._builds))), None, [], warn=True)
        if work is None:
            return Outcome("build_failed", {}, None, said)
        return Built(work["erl"], work["out_dir"])


@contextmanager
def comparison(args: Namespace, request: Request) -> Iterator[Comparison]:
    """Use it on the main thread. However it ends, no emulator and no folder is left."""
    find_erlang(request.env, request.cwd)  # to say so once, and not for each program
    with scratch(args, request, "hird-compare-") as (folder, executor):
        yield Comparison(folder, executor, request)


def verdict_lines(named: Sequence[tuple[str, Outcome]]) -> str:
    rows = [(printable(name), outcome.summary) for name, outcome in named]
    longest = max(len(name) for name, _ in rows)
    columns = _NAME_COLUMNS if longest < _NAME_COLUMNS else longest + 2
    return "".join(f"{name:{columns}}{summary}\n" for name, summary in rows)


def explanations(named: Sequence[tuple[str, Outcome]]) -> str:
    """What went wrong for each name. Those with the same story, as of a bad log, share it."""
    stories: dict[str, list[str]] = {}
    for name, outcome in named:
        if story := outcome.messages.strip("\n"):
            stories.setdefault(story, []).append(name)
    lines = []
    for story, sharers in stories.items():
        lines += [f"{', '.join(sharers)}:", *(f"  {line}" for line in story.split("\n")), ""]
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)
