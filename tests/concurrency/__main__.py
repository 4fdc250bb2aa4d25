"""The soak: `python -m tests.concurrency --seeds 0:2000 --jobs 3 --keep failures`."""

import argparse
import gc
import multiprocessing
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import psutil

from tests.concurrency.building import Builder
from tests.concurrency.launchers import Directly, write_short_boot
from tests.concurrency.programs import generate
from tests.concurrency.running import run_all
from tests.concurrency.verdict import count, judge
from tests.support.stack import call_on_deep_stack
from tests.support.waiting import PATIENCE_SECONDS

_job = None


class _Job:
    """One of the processes that share the seeds."""

    def __init__(self, options, scratch, boot):
        self._options, self._scratch = options, scratch
        self._launcher = Directly(Builder(scratch / "cache"), boot)

    def try_seed(self, seed):
        program, folder = generate(seed), self._scratch / str(seed)
        counts, before = Counter(programs=1), _cpu_seconds()
        try:
            runs = run_all(seed, program, folder, self._launcher, self._options.patience)
            problems = judge(program.features, runs)
            counts = count(program.features, runs)
            counts.update(f"failures of {problem.rule}" for problem in problems)
        except Exception:
            problems = [traceback.format_exc()]
        report = "".join(f"seed {seed}: {problem}\n" for problem in problems)
        if problems:
            counts["failures"] = 1
            kept = self._options.keep / str(seed)
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(folder, kept, ignore=shutil.ignore_patterns("beams"))
            (kept / "verdict").write_text(report, encoding="utf-8")
        shutil.rmtree(folder)
        return report, counts, _cpu_seconds() - before


def _start_job(*arguments):
    global _job
    _job = _Job(*arguments)
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)


def _try_seed(seed):
    return call_on_deep_stack(_job.try_seed, seed)


def _cpu_seconds():
    """Of this process, the runs that have ended and the Erlang compiler."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [me, *me.children()])


def _seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def _parse_options():
    parser = argparse.ArgumentParser(prog="python -m tests.concurrency")
    add = parser.add_argument
    add("--seeds", type=_seeds, required=True, metavar="A:B", help="from A to B - 1, or just A")
    add("--jobs", type=int, default=1, metavar="N", help="how many programs to run at a time")
    add("--keep", type=Path, default=Path("_build/soak"), metavar="DIR", help="for failing seeds")
    add("--patience", type=float, default=PATIENCE_SECONDS, help="the seconds that make a hang")
    add("--full-boot", action="store_true", help="start all of OTP's kernel, as `hird run` does")
    return parser.parse_args()


def main():
    options = _parse_options()
    totals, cpu, started = Counter(failures=0), 0, time.monotonic()
    with tempfile.TemporaryDirectory(prefix="hird-soak-") as name:
        scratch = Path(name)
        # This compiles the runtime once for all the jobs.
        builder = Builder(scratch / "cache")
        call_on_deep_stack(builder.build, generate(0), scratch / "first")
        builder.close()
        boot = None if options.full_boot else write_short_boot(builder.erl, scratch)
        forking = multiprocessing.get_context("fork")
        with forking.Pool(options.jobs, _start_job, (options, scratch, boot)) as pool:
            for report, counts, seconds in pool.imap_unordered(_try_seed, options.seeds):
                print(report, end="", flush=True)
                totals.update(counts)
                cpu += seconds
    for what in sorted(totals):
        print(f"{totals[what]:8}  {what}")
    each = cpu / max(1, totals["programs"])
    print(f"{time.monotonic() - started:.0f} s, and {each:.2f} CPU-seconds for each program")
    if totals["failures"]:
        print(f"The failing seeds are kept in {options.keep}")
    return 1 if totals["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
