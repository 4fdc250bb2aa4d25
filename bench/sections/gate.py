"""The gate against a check, and a keystroke with rules against one without."""

from bench.harness import Bench, Project, require, run
from bench.results import Findings, Target, duration, table, times
from bench.sections.keystroke import latency

MANIFEST = '[package]\nname = "corpus"\n'
RULES = """
[[rule]]
name = "no printing"
tool = "Std.Sys.Print"

[[rule]]
name = "no sleep after a report"
tool = "Std.Sys.Sleep"
after = "Main.Report"
"""


def library(bench: Bench, manifest: str) -> Project:
    """With no `main`, every public function is an entry point, so the gate reads all the code."""
    project = bench.project("hird", bench.scale.largest)
    main = project.root / "main.hird"
    main.write_text(main.read_text("utf-8").replace("fn main(", "fn start("), "utf-8")
    (project.root / "hird.toml").write_text(manifest, "utf-8")
    return project


def measure(bench: Bench) -> Findings:
    project, gate = library(bench, MANIFEST), ("effect-diff", "effects.lock", "--exact")
    run(project.root, bench.hird, *gate, "--update")
    facts = len((project.root / "effects.lock").read_text("utf-8").splitlines()) - 1
    require(facts >= len(project.files), "the lock lacks the calls of some modules")
    cold = []
    for command in (("check",), gate):
        bench.start_afresh()
        cold.append(run(project.root, bench.hird, *command).seconds)
    bench.await_idle_daemon()
    project.edit(project.core)
    edited = run(project.root, bench.hird, *gate).seconds
    bench.start_afresh()

    plain, ruled = (
        latency(bench, library(bench, MANIFEST + rules), "leaf", bench.scale.edits).p50
        for rules in ("", RULES)
    )
    rows = [
        ["`hird check` in a new daemon, once", duration(cold[0]), times(1)],
        ["the gate in a new daemon, once", duration(cold[1]), times(cold[1] / cold[0])],
        ["the gate after a body edit, once", duration(edited), times(edited / cold[0])],
        ["a keystroke without rules, p50", duration(plain), times(1)],
        ["a keystroke with two rules, p50", duration(ruled), times(ruled / plain)],
    ]
    method = f"""`hird effect-diff effects.lock --exact`, its check included, on
    {bench.scale.largest:,} lines with {facts:,} facts. `main` is renamed, so that every public
    function and actor is an entry point."""
    targets = [
        Target("The gate from nothing", cold[1], "our check", cold[0], "at most", 3),
        Target("Keystroke with rules, p50", ruled, "ours without", plain, "at most", 1.5),
    ]
    return Findings("The gate", [method, table(["Work", "Time", "Relative"], rows)], targets)
