#!/usr/bin/env python3
"""Measure recording and replay, and run the replay tests with their full repetitions.

Each figure is the best wall time of a whole process, less that of the same command with no calls
to make. The yardstick is an Erlang loop that writes as many ready-made lines.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cold_check import HIRD

from hird_codegen.beam.toolchain import find_erlang

REPO = Path(__file__).resolve().parents[1]

PROGRAM = """\
tool Weigh : { bin: Int, unit: String } -> Int

fn pretend(args: { bin: Int, unit: String }) -> Int = args.bin % 1000

fn weigh_all(bins: Int, sum: Int) -> Int ! {Tool<Weigh>} =
  if bins == 0 then sum else weigh_all(bins - 1, sum + weigh({ bin: bins, unit: "kg" }))

fn main() -> () = let _ = handle { Tool<Weigh> -> pretend } in weigh_all(CALLS, 0) in ()
"""

YARDSTICK = """\
-module(yardstick).
-export([main/1]).

main([Count, Line]) ->
    {ok, File} = file:open("lines", [write, raw, binary, delayed_write]),
    write(File, list_to_binary([Line, $\\n]), list_to_integer(Count)),
    ok = file:close(File),
    halt().

write(_, _, 0) -> ok;
write(File, Line, Count) -> ok = file:write(File, Line), write(File, Line, Count - 1).
"""

RUN = [str(HIRD), "run"]


def seconds(folder: Path, *command: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode()[-2000:]}")
    return time.perf_counter() - start


def measure_calls(scratch: Path, calls: int, runs: int) -> None:
    def folder(count: int) -> Path:
        return scratch / f"calls-{count}"

    def record(count: int) -> float:
        for old in folder(count).glob("log*"):
            old.unlink()
        return seconds(folder(count), *RUN, "--audit-file", "log")

    def replay(count: int) -> float:
        return seconds(folder(count), *RUN, "--replay", "log")

    def write_lines(count: int) -> float:
        return seconds(scratch, str(erl), "-noshell", "-run", "yardstick", "main", str(count), line)

    def net(timed: Callable[[int], float]) -> float:
        return min(timed(calls) for _ in range(runs)) - min(timed(0) for _ in range(runs))

    for count in (0, calls):
        folder(count).mkdir()
        (folder(count) / "depot.hird").write_text(PROGRAM.replace("CALLS", str(count)))
        record(count)
    with open(folder(calls) / "log") as log:
        line = log.readline().strip()
        if (recorded := 1 + sum(1 for _ in log)) != calls:
            sys.exit(f"{calls} calls left {recorded} records")
    erl = find_erlang(os.environ).erl
    (scratch / "yardstick.erl").write_text(YARDSTICK)
    seconds(scratch, str(erl), "-make")

    rows = {"Erlang writing ready lines": write_lines, "recording": record, "replaying": replay}
    times = {title: net(timed) for title, timed in rows.items()}
    floor = next(iter(times.values()))
    print(f"| {calls:,} calls | Seconds | Microseconds a call | Relative |\n|---|---:|---:|---:|")
    for title, took in times.items():
        print(f"| {title} | {took:.2f} | {took / calls * 1e6:.2f} | {took / floor:.1f} |")


def measure_fleet(scratch: Path, length: float, runs: int) -> bool:
    """Print the times of the fleet's replays, and return whether each was under a tenth."""
    fleet = Path(shutil.copytree(REPO / "demo/agent_fleet", scratch / "fleet"))
    seconds(fleet, str(HIRD), "build")
    command = [*RUN, "--audit-file", "log"]
    with subprocess.Popen(command, cwd=fleet, stderr=subprocess.PIPE, text=True) as live:
        time.sleep(length)
        live.send_signal(signal.SIGTERM)
        _, stderr = live.communicate()
    if live.returncode != 0 or "crashing on purpose" not in stderr:
        sys.exit(f"the fleet did not stand through its crash:\n{stderr}")
    shutil.copy(fleet / "log", fleet / "bare")

    print(f"\n| Replay of {length:g} s of the fleet, start-up included | Seconds | Relative |")
    print("|---|---:|---:|")
    slowest = 0.0
    for title, log in (("with its trace", "log"), ("without", "bare")):
        took = min(seconds(fleet, *RUN, "--replay", log) for _ in range(runs))
        slowest = max(slowest, took)
        print(f"| {title} | {took:.2f} | {took / length:.3f} |")
    return slowest < length / 10


def thorough_tests_pass() -> bool:
    """Each racing program is replayed 100 times, and each resumed one is killed 20 times."""
    print(flush=True)
    command = [sys.executable, "-m", "pytest", "-q", "tests/replay"]
    env = {**os.environ, "HIRD_TEST_THOROUGH": "1"}
    return subprocess.run(command, cwd=REPO, env=env).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=500_000)
    parser.add_argument("--fleet", type=float, default=30, help="seconds to record (default 30)")
    parser.add_argument("--runs", type=int, default=3, help="runs per row (default 3)")
    parser.add_argument("--no-tests", action="store_true", help="only measure")
    args = parser.parse_args()
    if min(args.calls, args.fleet, args.runs) <= 0:
        parser.error("the calls, seconds and runs must be positive")

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CI", "HIRD_NO_DAEMON"):
            os.environ.pop(name, None)
        os.environ.update(HIRD_DAEMON_DIR=f"{scratch}/daemon", HIRD_CACHE_DIR=f"{scratch}/cache")
        try:
            measure_calls(Path(scratch), args.calls, args.runs)
            fast_enough = measure_fleet(Path(scratch), args.fleet, args.runs)
        finally:
            subprocess.run([HIRD, "daemon", "stop"], capture_output=True)
    if not fast_enough:
        sys.exit("a replay of the fleet took more than a tenth of its recording")
    if not args.no_tests and not thorough_tests_pass():
        sys.exit(1)


if __name__ == "__main__":
    main()
