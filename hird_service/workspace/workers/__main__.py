"""A worker's process. Its argument is the descriptor of the tickets, and its job is on stdin."""

import gc
import os
import sys
from pathlib import Path

from hird_service.base.deep_stack import start_deep
from hird_service.base.fingerprint import code_fingerprint
from hird_service.workspace.workers.messages import Job, claims, encode, receive


def main() -> None:
    gc.disable()
    job = Job(*receive(sys.stdin.buffer))

    def work() -> None:
        try:
            _work(job, int(sys.argv[1]))
        finally:
            os._exit(0)  # the command checks whatever it gets no report of, and meets any bug

    start_deep(work)
    # Nothing more is sent: this returns when the command ends, however it ends.
    sys.stdin.buffer.read()
    os._exit(0)


def _work(job: Job, tickets: int) -> None:
    from hird_db import Trace
    from hird_service.workspace.cache.entries import restore_source
    from hird_service.workspace.workers.batch import BatchChecker
    from hird_service.workspace.workspace import Workspace

    if code_fingerprint() != job.fingerprint:
        return
    workspace = Workspace(Path(job.root))
    view = {module: restore_source(plain) for module, plain in job.sources.items()}
    checker = BatchChecker(workspace, view, job)
    for batch in claims(tickets):
        sys.stdout.buffer.write(encode(checker.check(batch, Trace())))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
