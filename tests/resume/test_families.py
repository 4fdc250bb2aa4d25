"""Families and nested supervisors mean the same under OTP, under `--resume` and in a replay."""

import pytest

from tests.resume.service import both_modes

REFUSED = "the request Fail failed: the actor crashed: refused"
PRINTED = {
    "keys": ["ada 4", "bob 2", "bob 2", "True", "ada 5", "ada 6", REFUSED, "ada 0"],
    "budget": ["ada 7", "bob 1", "db 0"],
    "strategy": ["early 1", "late 1", "front 1", "early 1", "late 0", "early 0", "front 1"],
}


@both_modes
@pytest.mark.parametrize("scenario", PRINTED)
def test_what_members_answer(service, scenario, mode):
    run = service(scenario, "families")
    said = run.complete(mode).stderr
    assert run.printed() == PRINTED[scenario]
    dropped = 'actor Session (member "ada" of sessions in Inner) is dropped until its next message'
    assert said.count(dropped) == (scenario == "budget")
    assert said.count("supervisor Inner gave up") == (scenario == "strategy")
    run.assert_replays()


@both_modes
def test_a_member_whose_init_crashes_waits_for_its_next_message(service, mode):
    run = service("sick", "families")
    run.set("down", "init")
    run.set("held", "pause")
    process = run.reach(run.begin(mode), "pause")
    assert run.made() == ["init"] * 3 + ["pause"]
    run.clear("down", "init")
    run.clear("held", "pause")
    assert run.finish(process).returncode == 0
    assert run.printed() == ["the request Get failed: the actor crashed: outage", "sick 1"]
    run.assert_replays()


@both_modes
def test_a_timer_outlasts_a_stop(service, mode):
    run = service("timer", "families")
    run.stop_cleanly(run.reach(run.begin(mode), "later"))
    run.assert_replays()


@both_modes
def test_an_outage_in_a_member_is_retried(service, mode):
    run = service("outage", "families")
    run.set("flaky", "api")
    run.complete(mode, status=1)
    run.complete()
    assert (run.made(), run.printed()) == (["kept", "api", "api"], ["fetched"])
    assert len(set(run.ids("api"))) == 1
    run.assert_replays()


def test_mail_that_waits_survives_a_kill(service):
    run = service("mail", "families")
    run.set("held", "two")
    run.kill(run.reach(run.begin(), "two"))
    run.clear("held", "two")
    run.stop_cleanly(run.reach(run.begin(), "three"))
    assert run.made() == ["one", "two", "two", "three"]
    assert len(set(run.ids("two"))) == 1
    assert run.printed() == ["the request Get failed: the actor is not running"]
    run.assert_replays()


@both_modes
def test_a_nested_supervisor_that_gives_up_spends_the_budget_of_the_one_around_it(service, mode):
    run = service("gives_up", "families")
    said = run.complete(mode, status=1).stderr
    assert [said.count(f"supervisor {name} gave up") for name in ("Inner", "Outer")] == [2, 1]
    run.assert_replays(status=1)


def test_a_family_has_no_address_before_its_supervisor_starts(service):
    said = service("unstarted", "families").complete(status=1).stderr
    assert "the supervisor Inner is not running" in said
