"""What workers report equals what one database finds, however the modules are divided."""

import marshal
import os
import sys
from pathlib import Path

import psutil
import pytest

from hird_queries.check import program_diagnostics
from hird_queries.resolve.exports import own_name, own_names
from hird_queries.sources import set_module
from hird_service.workspace.cache.entries import NOTHING_SAVED
from hird_service.workspace.cache.findings import SavedPart, merged
from hird_service.workspace.cached_check import gather_results
from hird_service.workspace.located import located_diagnostics
from hird_service.workspace.meter import Meter
from hird_service.workspace.program import Program
from hird_service.workspace.standard import standard_database
from hird_service.workspace.view import Source
from hird_service.workspace.workers.cores import usable_cores
from hird_service.workspace.workers.plan import batches_of, process_count
from hird_service.workspace.workers.processes import started_workers
from hird_service.workspace.workers.sharing import diagnostics_alone, job_for
from hird_service.workspace.workspace import Workspace

CASES = Path(__file__).parents[2] / "conformance/check"
PROGRAMS = sorted(path for path in CASES.iterdir() if path.is_dir())


def load(root):
    workspace = Workspace(root)
    return Program(workspace, *workspace.disk.read(str(root)), Meter())


def test_workers_alone_find_all_that_one_database_does(wait_until):
    program = load(CASES)  # each file is a module, and most have faults
    job = job_for(program, program.view, for_cache=True)
    with started_workers(job, 2) as started:
        wait_until(lambda: len(started.reports) == len(job.batches), "every report")
    reports = started.reports.values()
    findings = [SavedPart(*report.findings) for report in reports]
    program.ask(program_diagnostics)
    counters = program.meter.timings["counters"]
    assert len({d for each in reports for d in each.parsed}) == counters["declarations_parsed"]
    assert len({d for each in reports for d in each.checked}) == counters["declarations_checked"]
    alone = gather_results(program, program.ask)
    shared = merged(NOTHING_SAVED, program.view, set(), findings)
    assert unmarshalled(shared) == unmarshalled(alone)


def unmarshalled(saved):
    results = {m: (*rest, marshal.loads(blob)) for m, (*rest, blob) in saved.results.items()}
    exposed = {module: marshal.loads(blob) for module, blob in saved.exposed.items()}
    return saved._replace(results=results, exposed=exposed)


def test_a_worker_that_finds_other_code_installed_claims_nothing(wait_until):
    program = load(PROGRAMS[0])
    job = job_for(program, program.view, for_cache=False)._replace(fingerprint="of older code")
    earlier = set(psutil.Process().children())
    with started_workers(job, 1) as started:
        [worker] = set(psutil.Process().children()) - earlier
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE, "the worker to end")
        assert list(started.unclaimed) == list(range(len(job.batches)))


@pytest.mark.parametrize("root", PROGRAMS, ids=lambda path: path.name)
def test_workers_that_cannot_start_change_neither_answer_nor_cache(root, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    single, shared, recalled = load(root), load(root), load(root)
    expected = [(each.path, each.diagnostic) for each in located_diagnostics(single)]
    for program in (shared, recalled):
        found = diagnostics_alone(program, tmp_path / "cache", 3)
        assert [(each.path, each.diagnostic) for each in found] == expected
    assert shared.meter.timings["counters"] == single.meter.timings["counters"]
    assert recalled.meter.timings["counters"]["declarations_checked"] == 0


def test_one_name_is_found_as_among_all_without_parsing_other_functions():
    db = standard_database()
    text = """
        pub fn plain() -> Int = 1   fn twice() = 1   pub fn twice() = 2   fn half() -> Int = (
        pub fn mended( fn mended() = 1   tool Fetch : Int -> Int   pub fn fetch() = 1
        fn Dot() = 1   pub type Dot = Dot   fn clock() = 1   fn _() = 1   pub fn (
    """
    set_module(db, "A", "a.hird", text)
    with db.trace() as ran:
        own_name(db, "A", "plain")
    assert [decl.name for (decl,) in ran.keys["parse"] if decl.kind == "fn"] == ["plain"]
    names = own_names(db, "A")
    assert {name: own_name(db, "A", name) for name in names} == names
    assert own_name(db, "A", "") == ()


@pytest.mark.parametrize(
    ("sizes", "jobs", "expected"),
    [([1000] * 400, "4", 1), ([10**6], "4", 1), ([10**4] * 80, "4", 3), ([10**4] * 400, "4", 4)],
)
def test_only_a_large_program_gets_workers(sizes, jobs, expected):
    view = {f"M{n}": Source(f"m{n}.hird", " " * size) for n, size in enumerate(sizes)}
    assert process_count(view, {"HIRD_JOBS": jobs}) == expected


@pytest.mark.parametrize("sizes", [[0] * 3, [1] * 10_000, [10**5] + [0] * 999, [5] * 256 + [0]])
def test_each_module_is_in_one_batch_whose_number_fits_a_byte(sizes):
    view = {f"M{n}": Source(f"m{n}.hird", " " * size) for n, size in enumerate(sizes)}
    batches = batches_of(view)
    assert len(batches) <= 256
    assert sorted(module for batch in batches for module in batch) == sorted(view)


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {}, 16),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "20000 100000"}, 1),
        ("0::/a/b", {"a/b/cpu.max": "800000 100000", "a/cpu.max": "300000 100000"}, 3),
        ("2:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "200", "cpu/cpu.cfs_period_us": "100"}, 2),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_the_tightest_quota_limits_the_cores(tmp_path, monkeypatch, membership, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    below = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **below}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cores(tmp_path) == expected
