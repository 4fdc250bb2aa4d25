"""`hird dev --baseline`."""

import os

from tests.gate.bank import APPROVAL_RULE, MANIFEST, program
from tests.projects.shop import write


def test_the_diff_follows_the_program_and_the_baseline(dev, hird, tmp_path):
    source = tmp_path / "shop.hird"
    source.write_text("fn one() -> Int = 1\n")
    session = dev("--baseline", "base.json")
    missing = session.expect("effects", ok=False, baseline="base.json")
    assert missing["error"]["message"].startswith("cannot read the baseline base.json")

    hird("effect-diff", "base.json", "--update")
    session.expect("effects", ok=True, widens=False, changes=[])
    assert [event["event"] for event in session.seen].count("check") == 1

    source.write_text("fn one() -> Int = 1\ntool Ring : { n: Int } -> ()\n")
    [change] = session.expect("effects", ok=False, widens=True)["changes"]
    assert (change["kind"], change["name"], change["severity"]) == ("tool", "Ring", "widened")


def test_a_baseline_that_is_no_longer_a_file_is_reported_and_not_waited_for(dev, tmp_path):
    (tmp_path / "shop.hird").write_text("fn one() -> Int = 1\n")
    session = dev("--baseline", "base.json")
    session.expect("effects", ok=False)
    os.mkfifo(tmp_path / "base.json")
    session.expect("effects", "not a regular file", ok=False)
    (tmp_path / "base.json").unlink()
    (tmp_path / "base.json").symlink_to("lost.json")
    session.expect("effects", "lost.json", ok=False)


def test_a_lock_follows_an_extern_and_a_rule_follows_the_manifest(dev, hird, tmp_path):
    write(tmp_path, {"hird.toml": MANIFEST, "main.hird": program("live(job)"), "bank.erl": "%\n"})
    hird("effect-diff", "effects.lock", "--update")
    session = dev("--baseline", "effects.lock")
    session.expect("effects", ok=True, changes=[])
    write(tmp_path, {"bank.erl": "% edited\n"})
    session.expect("effects", "source bank.erl", widens=False)
    write(tmp_path, {"hird.toml": MANIFEST + APPROVAL_RULE})
    session.expect("check", "C0203", ok=False)
