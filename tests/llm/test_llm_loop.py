"""The loop of `Std.Llm` under mocks, and what the compiler knows of offered functions."""

import json
import shutil
from pathlib import Path

from hird_codegen.erlang.program import erlang_program
from hird_service.workspace.standard import standard_database

OFFERS = """\
use Std.Llm
use Std.Llm.{Chat, LlmError}
use Shop
tool Idle : () → ()
fn pay(args: { cents: Int, account: String }) → () ! {Tool<Shop.Refund>} = Shop.refund(args.cents)
pub fn help() → String ! {Tool<Chat>, Tool<Shop.Refund>, Exn<LlmError>} =
  let _unused = Llm.offer(idle) in
  let agent = Llm.agent("m", "", [Llm.offer(Shop.stock), Llm.offer(pay)]) in
  Llm.run({ max_steps: 3, ..agent }, "help")
"""
SHOP = "pub tool Refund : Int → ()\n// How many are left.\npub fn stock(item: String) = 1\n"


def spent(limit):
    return {"ctor": "Err", "args": [{"ctor": "LimitSpent", "args": [limit]}]}


def test_calls_corrections_limits_tasks_and_conversations(hird, tmp_path):
    shutil.copy(Path(__file__).with_name("loop.hird"), tmp_path)
    done = hird("run", "loop.hird")
    assert done.returncode == 0, done.stderr
    records = [json.loads(line) for line in done.stdout.splitlines()]
    found = dict(json.loads(it["args"]["text"]) for it in records if it["tool"] == "Print")
    bad = 'The arguments do not fit the schema: at $.number: expected Int, found "x"'
    assert found["in order"]["args"] == [["in order", "8", "Monday", "hi!", "null"]]
    *before, last = found["corrected"]["args"][0]
    assert before == ["corrected", bad, "There is no function named `triple`.", "null", bad]
    assert last.startswith("The answer does not fit the schema: at $: not JSON")
    assert found["bad arguments"]["args"] == [{"ctor": "BadAnswer", "args": [bad]}]
    assert "at $.value[0]: expected String" in found["bad answer"]["args"][0]["args"][0]
    for limit in ("Steps", "Tokens", "Time"):
        assert found[limit.lower()] == spent(limit)
    assert {it["args"] for it in records if it["tool"] == "Note"} == {"a"}
    assert (found["raised"], found["typed"]) == ("denied", {"ctor": "DuplicateOf", "args": [3]})
    assert "timed out" in found["tasks"][1] and "fell" in found["tasks"][2]
    assert (found["continued"], found["trimmed"]) == (["one", "Monday", "two"], [0, 2, 6, 6])
    shown = [
        (it["name"], it["description"], list(json.loads(it["schema"])["properties"]))
        for it in records[0]["args"]["tools"]
    ]
    assert shown == [
        ("double", "Twice a number.\nIt is never odd.", ["number"]),
        ("today", "", []),
        ("note", "Notes a word.", ["value"]),
        ("shout", "Shouts.", ["value"]),
    ]
    (tmp_path / "log.jsonl").write_text(done.stdout)
    replay = hird("run", "loop.hird", "--replay", "log.jsonl")
    assert replay.returncode == 0, replay.stderr


def test_an_edited_doc_comment_or_order_of_fields_is_built_again(project):
    project.db = standard_database()
    project.write("shop.hird", SHOP)
    project.write("app.hird", OFFERS)

    def text():
        assert project.check() == ()
        return next(it.text for it in erlang_program(project.db).files if it.module == "App")

    assert "How many are left." in text() and "[cents, account]" in text()
    project.replace("shop.hird", "are left", "remain")
    assert "How many remain." in text()
    project.replace("app.hird", "cents: Int, account: String", "account: String, cents: Int")
    assert "[cents, account]" not in text()


def test_why_follows_the_loop_to_the_offered_function(hird, tmp_path):
    (tmp_path / "shop.hird").write_text(SHOP, "utf-8")
    (tmp_path / "app.hird").write_text(OFFERS, "utf-8")
    done = hird("why", "app.hird", "help", "Tool<Refund>")
    assert done.returncode == 0, done.stderr
    assert "has `Std.Llm.run` call `pay`" in done.stdout
    assert "calls the tool `Refund`" in done.stdout
