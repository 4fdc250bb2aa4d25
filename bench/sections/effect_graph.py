"""The effect graph's JSON, against the check that it follows."""

import json
from statistics import median

from bench.checks import hird_check
from bench.harness import Bench, require, run
from bench.results import Findings, duration, number, table, times


def measure(bench: Bench) -> Findings:
    project = bench.project("hird", bench.scale.largest)
    command = (bench.hird, "emit-effect-graph", "--json")
    check = hird_check(bench.hird, project)
    first = run(project.root, *command)
    require(len(json.loads(first.stdout)["modules"]) == len(project.files), "modules are missing")
    bench.await_idle_daemon()
    edited = []
    for _ in range(bench.scale.fast_runs):
        project.edit(project.core)
        again = run(project.root, *command)
        require(again.stdout == first.stdout, "a new number changed the effect graph")
        edited.append(again.seconds)

    work = {
        "`hird check` in a new daemon, once": check,
        "then the first graph, once": first.seconds,
        "the graph after a body edit in the core": median(edited),
    }
    rows = [[title, duration(took), times(took / check)] for title, took in work.items()]
    method = f"""`hird emit-effect-graph --json` through the daemon, on {bench.scale.largest:,}
    lines. Printing its {number(len(first.stdout) / 1e6)} million characters is included."""
    return Findings("The effect graph", [method, table(["Work", "Time", "Relative"], rows)])
