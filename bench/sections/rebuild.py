"""`build` from nothing and after body edits, in both compilers."""

import json
from statistics import median

from bench.harness import Bench, Project, require, run
from bench.results import Findings, Target, duration, table, times

CASES = {
    "cold": "from nothing, once",
    "leaf": "after a body edit in the leaf",
    "core": "after a body edit in the core",
    "unchanged": "nothing changed",
}
BEAM_FILES = {"hird": "_build/hird/hird@{}.beam", "gleam": "build/dev/erlang/main/ebin/{}.beam"}


def build_times(bench: Bench, project: Project) -> dict[str, float]:
    def build() -> float:
        return run(project.root, bench.compiler(project.language), "build").seconds

    def rebuild(role: str) -> float:
        file = project.module(role)
        beam = project.root / BEAM_FILES[project.language].format(file.stem)
        before = beam.read_bytes()
        project.edit(file)
        seconds = build()
        require(beam.read_bytes() != before, f"the build left {beam} as it was")
        return seconds

    cold = build()
    if project.language == "hird":
        bench.await_idle_daemon()
    return {
        "cold": cold,
        "leaf": median(rebuild("leaf") for _ in range(bench.scale.fast_runs)),
        "core": median(rebuild("core") for _ in range(bench.scale.slow_runs)),
        "unchanged": median(build() for _ in range(bench.scale.fast_runs)),
    }


def measure(bench: Bench) -> Findings:
    lines = bench.scale.build_lines
    hird, gleam = bench.project("hird", lines), bench.project("gleam", lines)
    ours = build_times(bench, hird)
    total = json.loads(run(hird.root, bench.hird, "run").stdout.splitlines()[-1])["args"]["total"]
    bench.start_afresh()
    theirs = build_times(bench, gleam)
    echoed = run(gleam.root, bench.gleam, "run").stderr.split()[-1]
    require(str(total) == echoed, f"the edited programs disagree: {total} and {echoed}")

    work = f"`hird build` of {lines:,} lines"
    targets = [
        Target(
            f"{work} {CASES[role]}",
            ours[role],
            "Gleam",
            theirs[role],
            "faster",
            3,
            headline=role == "leaf",
        )
        for role in ("leaf", "core")
    ]
    rows = [
        [title, duration(ours[case]), duration(theirs[case]), times(theirs[case] / ours[case])]
        for case, title in CASES.items()
    ]
    method = f"""`hird build` through the daemon and `gleam build`, on {lines:,} lines and the same
    Erlang. Each edit must change its module's `.beam` file. At the end both programs are run, and
    must compute the same total."""
    blocks = [method, table(["Build", "Hirð", "Gleam", "Faster"], rows)]
    return Findings("Building again", blocks, targets)
