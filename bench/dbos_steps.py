"""Time durable no-op steps of DBOS, on a new SQLite database in WAL mode in the current folder.

Usage: dbos_steps.py SECONDS WORKFLOWS. It prints the seconds for one step. It runs under a Python
that has `dbos`, and imports nothing of the benchmark.
"""

import os
import sqlite3
import sys
import time
from contextlib import closing

# These could send the run to a DBOS service or a telemetry collector.
for name in [name for name in os.environ if name.startswith(("DBOS", "OTEL_"))]:
    del os.environ[name]

from dbos import DBOS  # type: ignore[import-not-found]  # noqa: E402

DATABASE = "steps.sqlite"
WARM_UP_SECONDS = 0.3


@DBOS.step()  # type: ignore[untyped-decorator]
def in_time(deadline: float) -> bool:
    return time.time() < deadline  # a workflow must be deterministic, so a step reads the clock


@DBOS.workflow()  # type: ignore[untyped-decorator]
def take_steps(deadline: float) -> int:
    steps = 1
    while in_time(deadline):
        steps += 1
    return steps


def steps_within(seconds: float, workflows: int) -> int:
    deadline = time.time() + seconds
    handles = [DBOS.start_workflow(take_steps, deadline) for _ in range(workflows)]
    return sum(handle.get_result() for handle in handles)


def ask(statement: str) -> object:
    with closing(sqlite3.connect(DATABASE)) as database:
        return database.execute(statement).fetchone()[0]


def main() -> None:
    ask("pragma journal_mode=wal")
    url = f"sqlite:///{os.path.abspath(DATABASE)}"
    quiet = {"enable_otlp": False, "log_level": "ERROR"}
    DBOS(config={"name": "bench", "system_database_url": url, **quiet})
    DBOS.launch()
    warm_up = steps_within(WARM_UP_SECONDS, 1)
    start = time.perf_counter()
    steps = steps_within(float(sys.argv[1]), int(sys.argv[2]))
    seconds = time.perf_counter() - start
    DBOS.destroy()
    if ask("select count(*) from operation_outputs") != warm_up + steps:
        sys.exit("DBOS did not record every step")
    if ask("pragma journal_mode") != "wal":
        sys.exit("DBOS took the database out of WAL mode")
    print(seconds / steps)


if __name__ == "__main__":
    main()
