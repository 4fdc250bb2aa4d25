"""A trace says who made each call, and how long it took."""

import re
import time

from tests.resume.service import both_modes


@both_modes
def test_each_call_has_its_process_and_its_duration(service, mode):
    run = service("call quick call quick spawn ask slow")
    run.set("held", "slow")
    began = time.monotonic()
    process = run.reach(run.begin(mode), "slow")
    time.sleep(0.1)
    run.clear("held", "slow")
    assert run.finish(process).returncode == 0
    whole = (time.monotonic() - began) * 1e6
    assert run.traced().split()[:2] == ["hird-trace", "2"]
    calls = []
    for who, count, words in re.findall(r"^(\d+) calls (\d+) \d{13} (.*)$", run.traced(), re.M):
        assert len(words.split()) == int(count)
        calls += [(who, int(microseconds)) for microseconds in words.split()]
    assert [who for who, _ in calls] == ["0", "0", "0", "1"]  # the first is `Args`
    assert 100_000 <= calls[-1][1] <= sum(took for _, took in calls) <= whole
