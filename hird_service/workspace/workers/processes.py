"""Starting workers, gathering their reports and ending them.

They are new interpreters, not forks, because this process has threads.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from hird_service.workspace.workers.messages import BatchReport, Job, claims, encode, receive


class Workers(NamedTuple):
    unclaimed: Iterator[int]
    """Claims batches for this process, until none is left."""
    reports: dict[int, BatchReport]
    """By batch. It grows as the workers report."""


@contextmanager
def started_workers(job: Job, workers: int) -> Iterator[Workers]:
    """As many of `workers` as will start. None outlives the block."""
    reports: dict[int, BatchReport] = {}
    with ExitStack() as cleanup:
        tickets, inlet = os.pipe()
        cleanup.callback(os.close, tickets)
        with open(inlet, "wb") as pipe:
            pipe.write(bytes(range(len(job.batches))))
        message = encode(job)
        with suppress(OSError, RuntimeError):  # no more processes, or no more threads
            for _ in range(workers):
                cleanup.enter_context(_worker(tickets, message, reports))
        yield Workers(claims(tickets), reports)


@contextmanager
def _worker(tickets: int, job: bytes, reports: dict[int, BatchReport]) -> Iterator[None]:
    # -P keeps the user's directory off the path, so the worker imports just what we do.
    process = subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", "hird_service.workspace.workers", str(tickets)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=[tickets],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    try:
        threading.Thread(target=_attend, args=(process, job, reports), daemon=True).start()
        yield
    finally:
        process.kill()
        process.wait()


def _attend(process: subprocess.Popen[bytes], job: bytes, reports: dict[int, BatchReport]) -> None:
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(OSError, EOFError, ValueError, TypeError), process.stdin, process.stdout:
        process.stdin.write(job)
        process.stdin.flush()
        while True:
            report = BatchReport(*receive(process.stdout))
            reports[report.batch] = report
