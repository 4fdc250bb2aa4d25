"""The rules of a manifest, through `hird check`."""

# ruff: noqa: E501 (a case reads best on one line)

import json

import pytest

from tests.gate.bank import APPROVAL_RULE, MANIFEST, PAYER, PRELUDE, program
from tests.projects.shop import write

AFTER = '[[rule]]\nname = "blind"\ntool = "Main.Pay"\nafter = "Main.Fetch"\n'
HANDLED = "handle { Tool<Pay> → real, Tool<Confirm> → ask, Tool<Fetch> → web } in "
INSTALLED = HANDLED.replace("handle", "install")
READER = """
actor Reader { state: (), message: ReaderMsg = Read(ReplyTo<Int>) | Tell(Pid<PayerMsg>) | Skim,
  init: fn() = (),
  handle Read(asker), _ ! {..} = reply(asker, fetch(1)); Stop,
  handle Tell(payer), _ ! {..} = send(payer, Hear(fetch(1))); Stop,
  handle Skim, _ ! {..} = let _ = fetch(1) in Stop,
} ! {..}
"""
ACTORS = INSTALLED + HANDLED + "let p = spawn(Payer, 1) in let r = spawn(Reader) in "


def check(hird, files, *args):
    write(hird.cwd, files)
    done = hird("check", "--json", *args)
    errors = [it for it in json.loads(done.stdout)["diagnostics"] if it["severity"] == "error"]
    assert done.returncode == bool(errors)
    return errors


def codes(hird, rule, body, declarations=""):
    files = {"hird.toml": MANIFEST + rule, "main.hird": program(body, declarations)}
    return sorted({it["code"] for it in check(hird, files)})


@pytest.mark.parametrize(
    ("holds", "body"),
    [
        (True, HANDLED + "pay(1) + fetch(1)"),
        (False, HANDLED + "pay(fetch(1))"),
        (True, HANDLED + "if confirm(1) then fetch(1) else pay(1)"),
        (False, HANDLED + "match 1 { n if fetch(n) > 0 → 0, _ → pay(1) }"),
        (False, HANDLED + "List.map([1, 2], λn → pay(n) + fetch(n))"),
        (False, HANDLED + "handle { Exn<Int> → pay } in raise(fetch(1))"),
        (False, HANDLED + "handle { Tool<Confirm> → λn → fetch(n) > 0 } in approved(1)"),
        (False, INSTALLED + "install { Tool<Print> → λ_ → let _ = fetch(1) in () } in"
                ' print({ text: "" }); live(job)'),
        (True, HANDLED + "Task.race([λ_ → fetch(1), λ_ → pay(1)], 9)"),
        (False, HANDLED + "let _ = Task.attempt(λ_ → fetch(1), 9) in pay(1)"),
        (False, HANDLED + "let _ = fetch(1) in Task.attempt(job, 9)"),
        (True, ACTORS + "send(r, Skim); send(p, Buy); pay(request(p, Peek))"),
        (True, ACTORS + "send(p, Buy); request(r, Read)"),
        (False, ACTORS + "pay(request(r, Read))"),
        (False, ACTORS + "send(p, Buy); send(r, Tell(p))"),
        (False, ACTORS + "send(r, Tell(p)); pay(request(p, Peek))"),
        (False, ACTORS + "send(p, Buy); let n = fetch(1) in install { Tool<Pay> → λ_ → pay(n) } in ()"),
        (False, ACTORS + "send(p, Buy); spawn(Payer, fetch(1))"),
    ],
)  # fmt: skip
def test_after_follows_order_state_messages_replies_and_tasks(hird, holds, body):
    assert codes(hird, AFTER, body, PAYER + READER) == ([] if holds else ["C0204"])


@pytest.mark.parametrize(
    ("holds", "body"),
    [
        (True, HANDLED + "handle { Tool<Pay> → approved } in Task.attempt(job, 9)"),
        (True, HANDLED + "handle { Tool<Pay> → approved } in handle { Tool<Pay> → λn → pay(n + 1) } in job()"),
        (True, INSTALLED + "install { Tool<Pay> → approved } in send(spawn(Payer, 1), Buy)"),
        (False, HANDLED + "handle { Tool<Pay> → approved } in live(job)"),
        (False, HANDLED + "handle { Tool<Confirm> → λn → pay(n) > 0 } in handle { Tool<Pay> → approved } in job()"),
        (False, HANDLED + "handle { Tool<Pay> → λn → if n < 5 then pay(n) else approved(n) } in job()"),
        (False, INSTALLED + "let p = spawn(Payer, 1) in send(p, Buy); install { Tool<Pay> → approved } in ()"),
    ],
)  # fmt: skip
def test_through_holds_each_chain_to_its_handler(hird, holds, body):
    assert codes(hird, APPROVAL_RULE, body, PAYER) == ([] if holds else ["C0203"])


@pytest.mark.parametrize("guard", ["handle { Tool<Pay> → approved } in ", ""])
def test_through_is_still_judged_when_the_combinations_are_too_many(hird, guard):
    layer = "handle {{ Tool<Pay> → if n > 0 then λx → pay(x + {0}) else λx → pay(x - {0}) }} in "
    deep = f"fn deep(n: Int) = {HANDLED}{guard}{''.join(map(layer.format, range(16)))}pay(1)"
    assert codes(hird, APPROVAL_RULE, "deep(1)", deep) == ([] if guard else ["C0203"])


def test_a_breach_shows_the_call_that_comes_after_and_what_carries_the_influence(hird):
    late = "fn late() ! {..} =\n  pay(2)\n"
    text = program(ACTORS + "pay(1) + request(r, Read) + late()", PAYER + READER + late)
    [error] = check(hird, {"hird.toml": MANIFEST + AFTER, "main.hird": text})
    assert (error["file"], error["line"]) == ("hird.toml", 6)
    assert f"main.hird:{text.splitlines().index('  pay(2)') + 1}  `late` calls" in error["help"]
    assert "comes by the answer to `Read`" in error["help"]


def test_a_ban_follows_each_edit_with_and_without_the_daemon(hird):
    ban = '[[rule]]\nname = "quiet"\ntool = "Std.Sys.Print"\n'
    quiet, loud = program("1"), program('print({ text: "" })')
    for rule, text, expected in ((ban, quiet, 0), (ban, loud, 1), ("", loud, 0), (ban, loud, 1)):
        for options in ([], ["--no-daemon"]):
            found = check(hird, {"hird.toml": MANIFEST + rule, "main.hird": text}, *options)
            assert [it["code"] for it in found] == ["C0202"] * expected
    for command in (["build"], ["effect-diff", "effects.lock", "--update"]):
        assert "C0202" in hird(*command).stderr
    write(hird.cwd, {"main.hird": quiet})
    assert "checked 1 module(s)" in hird("check").stderr


@pytest.mark.parametrize(
    ("rule", "code", "words"),
    [
        (AFTER.replace("Main.Fetch", "Fetch"), "C0201", "did you mean `Main.Fetch`"),
        (APPROVAL_RULE.replace("approved", "aproved"), "C0201", "did you mean `Main.approved`"),
        (AFTER.replace("Main.Pay", "Main.job"), "C0201", "no such tool"),
        (AFTER + AFTER, "C0200", "two rules"),
        (AFTER.replace("after", "before"), "C0160", "unknown key"),
        ('[[rule]]\nname = "x"\n', "C0160", "has no `rule.tool`"),
        ('[rule]\nname = "x"\n', "C0160", "a list of tables"),
        (AFTER.replace('"Main.Fetch"', '""'), "C0160", "is empty"),
    ],
)
def test_a_faulty_rule_is_an_error_at_its_key(hird, rule, code, words):
    text = "\ufeff" + (MANIFEST + rule).replace("\n", "\r\n")
    [error] = check(hird, {"hird.toml": text, "main.hird": PRELUDE})
    assert (error["code"], error["file"]) == (code, "hird.toml")
    assert words in f"{error['message']} {error['help']}" and error["line"] > 2


def test_rules_cover_dependencies_and_each_script(hird):
    files = {
        "lib/hird.toml": '[package]\nname = "lib"\n',
        "lib/mail.hird": 'pub tool Post : () → ()\npub fn tidy() = handle { Tool<Post> → λ_ → () } in post(())\n',
        "hird.toml": MANIFEST + '[dependencies]\nlib = { path = "lib" }\n'
        '[[rule]]\nname = "no mail"\ntool = "Lib.Mail.Post"\n',
        "main.hird": "fn main() → () = ()\n",
        "scripts/job.hird": "use Lib.Mail\nfn main() → () = Mail.tidy()\n",
    }  # fmt: skip
    assert [it["code"] for it in check(hird, files)] == ["C0202"]
    assert [it["code"] for it in check(hird, {}, "scripts/job.hird")] == ["C0202"]
    assert check(hird, {}, "main.hird") == []
