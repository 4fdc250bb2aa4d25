"""`check` in a new process: from nothing, and from the disk cache."""

import shutil
from collections import defaultdict
from statistics import median

from bench.checks import declarations_checked, gleam_check, hird_check, require_error_found
from bench.harness import Bench, require
from bench.results import Curve, Findings, Target, duration, table, times

CACHED, UNCACHED = ("--no-daemon",), ("--no-daemon", "--no-cache")


def medians(bench: Bench, size: int) -> dict[str, float]:
    """The cases take turns, so that a busy spell slows all of them alike."""
    ours, theirs = bench.project("hird", size), bench.project("gleam", size)
    samples = defaultdict[str, list[float]](list)
    gleam_check(bench.gleam, theirs)  # also writes the manifest, which is no part of a check
    for hird in {bench.hird, bench.pure_hird}:
        require_error_found(hird, ours, ours.leaf, *UNCACHED)
    for _ in range(bench.scale.slow_runs):
        samples["cold"].append(hird_check(bench.hird, ours, *UNCACHED))
        samples["pure"].append(hird_check(bench.pure_hird, ours, *UNCACHED))
        shutil.rmtree(theirs.root / "build/dev")
        samples["gleam cold"].append(gleam_check(bench.gleam, theirs))
    bench.empty_cache()
    samples["filling"].append(hird_check(bench.hird, ours, *CACHED))
    for _ in range(bench.scale.fast_runs):
        samples["cached"].append(hird_check(bench.hird, ours, *CACHED))
        samples["gleam cached"].append(gleam_check(bench.gleam, theirs, changed=False))
    require(declarations_checked(bench.hird, ours, *CACHED) == 0, "the disk cache was not used")
    for _ in range(bench.scale.slow_runs):
        ours.edit(ours.core)
        samples["edited"].append(hird_check(bench.hird, ours, *CACHED))
    require_error_found(bench.hird, ours, ours.leaf, *CACHED)
    return {case: median(seconds) for case, seconds in samples.items()}


def measure(bench: Bench) -> Findings:
    found = {size: medians(bench, size) for size in bench.scale.sizes}
    top = found[bench.scale.largest]

    def target(work: str, case: str, bound: float) -> Target:
        return Target(
            f"`hird check {work}", top[case], "Gleam", top[f"gleam {case}"], "at most", bound
        )

    def curve(title: str, case: str) -> Curve:
        sides = ({n: row[key] for n, row in found.items()} for key in (case, f"gleam {case}"))
        return Curve(title, *sides)

    def cells(case: str, against: str, row: dict[str, float]) -> str:
        return f"{duration(row[case])} ({times(row[case] / row[against])})"

    targets = [
        target("--no-daemon`, nothing changed", "cached", 2),
        target("--no-daemon --no-cache`", "cold", 3)._replace(headline=True),
        target("--no-daemon --no-cache`, the goal beyond", "cold", 1),
    ]
    cold = [
        [
            n,
            *(cells(case, "gleam cold", row) for case in ("cold", "pure")),
            duration(row["gleam cold"]),
        ]
        for n, row in found.items()
    ]
    cached = [
        [
            n,
            cells("cached", "gleam cached", row),
            *(duration(row[case]) for case in ("gleam cached", "edited", "filling")),
        ]
        for n, row in found.items()
    ]
    blocks = [
        """From nothing: `hird check --no-daemon --no-cache`, in the measured build and in pure
        Python, and `gleam check` without `build/dev`. In brackets is the ratio to Gleam.""",
        table(["Lines", "Hirð", "Hirð in pure Python", "Gleam"], cold),
        "With the [disk cache](cache.md): `hird check --no-daemon`. Filling it is timed once.",
        table(["Lines", "Nothing changed", "Gleam", "After a core edit", "Filling it"], cached),
    ]
    curves = [curve("check from the disk cache", "cached"), curve("check from nothing", "cold")]
    return Findings("Checking without the daemon", blocks, targets, curves)
