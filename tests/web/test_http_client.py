"""`Std.Http` as a client, with secrets in its headers."""

import json
from pathlib import Path

from tests.replay.stage import LOG
from tests.web.running import TOKEN, Program, Site, free_port

ERRORS = {
    "large": "TooLarge",
    "slow": "TimedOut",
    "garbage": "BadResponse",
    "closed": "Unreachable",
    "unset": "MissingSecret",
    **dict.fromkeys(["split", "name", "folded", "method", "scheme", "port"], "InvalidRequest"),
}


def test_what_requests_give(hird, site):
    source = Path(__file__).with_name("client.hird")
    run = Program(hird, source, TEST_TOKEN=f"{TOKEN}\n", TEST_FOLDED=f"a\n{TOKEN}")
    with Site() as other:
        addresses = (site.url, other.url, f"http://127.0.0.1:{free_port()}")
        done = run.finish(run.start("--audit-file", LOG, "--debug", "--", *addresses))
    assert done.returncode == 0, done.stderr
    results = {call["args"]["url"].split("#")[1]: call["result"] for call in run.made("Fetch")}
    assert {name: it["err"]["ctor"] for name, it in results.items() if "err" in it} == ERRORS

    def echo(name):
        return json.loads(results[name]["ok"]["body"])

    assert (results["status"]["ok"]["status"], results["status"]["ok"]["body"]) == (404, "missing")
    assert echo("post")["body"] == "håll ut"
    assert "idempotency-key" in echo("post") and "idempotency-key" not in echo("cookie")
    assert "cookie" not in echo("cookie")
    assert results["unfollowed"]["ok"]["status"] == 302
    assert ["location", "/echo"] in results["unfollowed"]["ok"]["headers"]
    assert [results[name]["ok"]["body"] for name in ("charset", "binary")] == ["håll", "a\ufffd"]

    assert site.seen[2]["authorization"] == f"Bearer {TOKEN}"
    assert echo("bearer")["authorization"] == "Bearer ${TEST_TOKEN}"
    assert echo("followed")["x-pin"] == "${TEST_TOKEN}"
    assert "x-pin" not in echo("elsewhere")
    run.assert_keeps(TOKEN)

    made = len(site.seen)
    run.assert_agrees()
    assert len(site.seen) == made
