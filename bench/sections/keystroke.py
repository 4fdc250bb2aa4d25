"""From an edit in a body to its diagnostics, in both language servers."""

from argparse import Namespace
from typing import NamedTuple

from bench import lsp_latency
from bench.editor import server_command
from bench.harness import LANGUAGES, PATIENCE_SECONDS, Bench, Project
from bench.results import Curve, Findings, Target, duration, table, times

ROLES = ("leaf", "core")


class Latency(NamedTuple):
    p50: float
    p95: float


def latency(bench: Bench, project: Project, role: str, edits: int) -> Latency:
    report = lsp_latency.measure(
        Namespace(
            project=project.root,
            file=project.module(role).relative_to(project.root),
            server=server_command(bench, project),
            edits=edits,
            nudge=True,
            gap=0.05,
            timeout=PATIENCE_SECONDS,
        )
    )
    bench.start_afresh()
    return Latency(report["p50_ms"] / 1000, report["p95_ms"] / 1000)


def measure(bench: Bench) -> Findings:
    scale = bench.scale
    edits = {"hird": scale.edits, "gleam": max(scale.edits // 4, 2)}
    ours, theirs = (
        {
            (size, role): latency(bench, bench.project(language, size), role, edits[language])
            for size in scale.sizes
            for role in ROLES
        }
        for language in LANGUAGES
    )
    long_modules = bench.project("hird", scale.largest, scale.long_module)
    long = latency(bench, long_modules, "leaf", scale.edits)

    targets, smallest = [], scale.sizes[0]
    for role in ROLES:
        work, (p50, p95) = f"Keystroke in the {role}", ours[scale.largest, role]
        small, peer = ours[smallest, role].p50, theirs[scale.largest, role].p50
        targets += [
            Target(f"{work}, p50", p50, "Gleam", peer, "faster", 50, headline=role == "leaf"),
            Target(f"{work}, p95", p95, "our p50", p50, "at most", 3),
            Target(f"{work}, p50", p50, f"ours at {smallest:,} lines", small, "at most", 1.5),
        ]
    work, short = f"Keystroke in a {scale.long_module:,}-line module", ours[scale.largest, "leaf"]
    targets.append(Target(f"{work}, p50", long.p50, "ours in 250 lines", short.p50, "at most", 2))

    rows: list[list[object]] = []
    for (size, role), own in ours.items():
        other = theirs[size, role]
        rows.append([size, role, *map(duration, (*own, *other)), times(other.p50 / own.p50)])
    rows.append([scale.largest, f"leaf of {scale.long_module:,} lines", *map(duration, long)])
    rows[-1] += [""] * 3
    method = f"""`bench/lsp_latency.py --nudge` breaks and mends a body in turn, and times each edit
    until the file's error appears or goes: {edits["hird"]} edits in `hird-lsp` and {edits["gleam"]}
    in `gleam lsp`. A hover follows each edit, which spares Gleam its debounce. Hirð starts with no
    daemon and no cache, so the edits overlap its first check of the other files."""
    columns = ["Lines", "Module", "p50", "p95", "Gleam's p50", "Gleam's p95", "Faster at p50"]
    curves = [
        Curve(
            f"Keystroke in the {role}, p50",
            *({size: side[size, role].p50 for size in scale.sizes} for side in (ours, theirs)),
        )
        for role in ROLES
    ]
    return Findings("A keystroke", [method, table(columns, rows)], targets, curves)
