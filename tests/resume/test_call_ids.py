"""A call keeps its id through a resume, and shares it with no other."""

import pytest


@pytest.mark.parametrize("python", [True, False], ids=["python", "erlang"])
def test_calls_cut_off_by_a_kill_are_repeated_with_their_ids(service, python):
    run = service("spawn tell pay plain tell pay call pay stand", python=python)
    run.set("held", "pay")
    run.kill(run.reach(run.begin(), "pay", times=3))
    run.clear("held", "pay")
    run.stop_cleanly(run.reach(run.begin(), "pay", times=6))
    ids = run.ids("pay")
    assert len(set(ids[:3])) == 3
    assert sorted(ids[:3]) == sorted(ids[3:])


def test_the_same_call_made_again_or_in_another_log_has_a_new_id(service):
    run = service("call pay call pay spawn ask pay ask pay")
    run.complete()
    run.forget()
    run.complete()
    assert len(set(run.ids("pay"))) == 8


def test_a_restart_makes_a_new_call(service):
    run = service("team stand")
    run.set("flaky", "a")
    run.stop_cleanly(run.reach(run.begin(), "a", times=2))
    assert len(set(run.ids("a"))) == 2
