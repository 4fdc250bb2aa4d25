"""`check` after a body edit on disk: Hirð through its daemon, Gleam with its build folder."""

import sys
from statistics import median

from bench.checks import declarations_checked, gleam_check, hird_check, require_error_found
from bench.harness import Bench, Project, require, run
from bench.results import Curve, Findings, Target, duration, table

ROLES = ("leaf", "core")


def edit_time(bench: Bench, project: Project, role: str) -> float:
    samples = []
    for _ in range(bench.scale.fast_runs):
        project.edit(project.module(role))
        samples.append(hird_check(bench.hird, project))
    return median(samples)


def hird_times(bench: Bench, size: int) -> dict[str, float]:
    project, runs = bench.project("hird", size), range(bench.scale.fast_runs)
    hird_check(bench.hird, project)
    bench.await_idle_daemon()
    project.let_settle()
    found = {"unchanged": median(hird_check(bench.hird, project) for _ in runs)}
    for role in ROLES:
        file = project.module(role)
        found[role] = edit_time(bench, project, role)
        project.edit(file)
        require(declarations_checked(bench.hird, project) == 1, "an edit is one declaration's work")
        require_error_found(bench.hird, project, file)
        hird_check(bench.hird, project)
    bench.await_idle_daemon()
    run(project.root, bench.hird, "daemon", "stop")
    require(declarations_checked(bench.hird, project) == 0, "the new daemon did not start warm")
    found["restarted"] = edit_time(bench, project, "core")
    require_error_found(bench.hird, project, project.core)
    bench.start_afresh()
    return found


def gleam_times(bench: Bench, size: int) -> dict[str, float]:
    project, found = bench.project("gleam", size), {}
    gleam_check(bench.gleam, project)
    for role, runs in zip(ROLES, (bench.scale.fast_runs, bench.scale.slow_runs), strict=True):
        samples = []
        for _ in range(runs):
            project.edit(project.module(role))
            samples.append(gleam_check(bench.gleam, project))
        found[role] = median(samples)
    require_error_found(bench.gleam, project, project.leaf)
    return found


def measure(bench: Bench) -> Findings:
    sizes, largest = bench.scale.sizes, bench.scale.largest
    ours = {size: hird_times(bench, size) for size in sizes}
    theirs = {size: gleam_times(bench, size) for size in sizes}
    runs = range(bench.scale.fast_runs)
    python = median(run(bench.scratch, sys.executable, "-c", "pass").seconds for _ in runs)

    work, leaf = "`hird check` after a body edit in the", theirs[largest]["leaf"]
    own = ours[largest]
    targets = [
        Target(
            f"{work} {role}", own[role], "Gleam, leaf", leaf, "faster", 5, headline=role == "leaf"
        )
        for role in ROLES
    ]
    restarted = f"{work} core, by a daemon just started on a warm cache"
    targets.append(
        Target(restarted, own["restarted"], "one that checked all", own["core"], "at most", 1.5)
    )
    rows = [[n, *map(duration, (*ours[n].values(), *theirs[n].values()))] for n in sizes]
    columns = ["Lines", "Nothing changed", "Leaf", "Core", "Core, new daemon"]
    columns += ["Gleam, leaf", "Gleam, core"]
    method = f"""`hird check` with a warm daemon and `gleam check` with its `build` folder, after a
    body edit on disk. The new daemon starts from the disk cache, and the edits follow its first
    answer at once. For scale, `python -c pass` takes {duration(python)}."""
    leaves = ({size: side[size]["leaf"] for size in sizes} for side in (ours, theirs))
    curve = Curve("check after a leaf edit", *leaves)
    return Findings("Checking through the daemon", [method, table(columns, rows)], targets, [curve])
