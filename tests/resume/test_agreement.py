"""A conducted run behaves as a plain one does, and can follow its own trace."""

import shutil
import time

from tests.resume.service import PROGRAMS, both_modes


@both_modes
def test_a_restart_that_fails_and_is_tried_again(service, mode):
    run = service("connected call gate boom call restarted again ask last")
    run.set("held", "gate", "restarted")
    process = run.reach(run.begin(mode), "gate")
    run.set("flaky", "init")
    run.clear("held", "gate")
    run.reach(process, "init", times=3)
    run.clear("held", "restarted")
    assert run.finish(process).returncode == 0
    assert "take retry" in run.traced()
    run.assert_replays()


@both_modes
def test_a_restart_leaves_the_budget_as_soon_as_the_period_is_over(service, mode):
    """Counting whole seconds would nearly always put these two in one period."""
    run = service("brisk boom-brisk call gate boom-brisk stand")
    run.set("held", "gate")
    process = run.reach(run.begin(mode), "init", times=2)
    time.sleep(1.05)
    run.clear("held", "gate")
    run.stop_cleanly(run.reach(process, "init", times=3))


def test_a_healthy_child_is_found_while_others_keep_restarting(service):
    assert "got the child" in service("", name="starving").complete().stderr


def test_a_map_keyed_by_pids_has_the_same_order_in_a_replay(service):
    run = service("", name="pids")
    run.complete("--audit-file")
    run.assert_replays()


def test_a_version_1_trace_of_three_runs_is_followed(service, hird):
    """A generated program's, whose runs ended by SIGTERM, SIGTERM and SIGKILL."""
    run = service("")
    (run.folder / "world.hird").unlink()
    shutil.copytree(PROGRAMS / "saved", run.folder, dirs_exist_ok=True)
    run.source = run.folder / "main.hird"
    (run.folder / "saved.jsonl").rename(run.log)
    (run.folder / "saved.jsonl.trace").rename(run.trace)
    hird.env["WORLD"] = "world"
    for _ in range(2):
        assert "log alone" not in run.stop(run.go_live()).stderr
