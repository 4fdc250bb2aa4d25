"""`debug` shows values when asked to, hides what is opaque, and changes nothing else."""

import json
import re

import pytest

VAULT = """\
pub opaque type Key = Key(String)
pub opaque type Level = High
pub fn key() → Key = Key("s3cret")
pub fn level() → Level = High
pub fn peek(held: Key) → Key = debug(held)
pub fn spy(value: a) → a = debug(value)
"""
OWN = "pub fn debug(n: Int) → Int = n + 1\npub fn two() → Int = debug(1)\n"
HEAD = """\
use Own
use Std.List
use Std.Map
use Std.Result.{Ok}
use Vault
type Tree<a> = Tip | HTTPFork(Tree<a>, a)
type Job = Job(Int → Int, Vault.Key)
type Nest<a> = Flat(a) | Deeper(Nest<List<a>>)
fn pair(x: a) = Vault.spy((x, [x]))
fn deepen(n: Int, x: a) → Int = if n == 0 then (debug(x); 0) else deepen(n - 1, [x])
fn watcher() = λx → debug(x)
actor Echo {
  state: (),
  message: EchoMsg = Ask(ReplyTo<Int>) | Wrap(Int → Int),
  init: fn(key: Int) = (),
  handle Ask(back), _ ! {Send<Int>} = reply(debug(back), 1); Stop,
  handle Wrap(_), _ = Stop,
} ! {Send<Int>}
supervisor Echoes {
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{ id: all, actor: Echo, key: Int, restart: transient }],
}
tool Same<a> : a → a
"""
SHOWN = {
    "debug((1, -2.5, True, ()))": ["(1, -2.5, True, ())"],
    r'debug("ð \"q\" \\{ \n \e[2J \u{202E}")': [r'"ð \"q\" \\{ \n \u{1B}[2J \u{202E}"'],
    "debug((1,))": ["(1,)"],
    "debug([3.0, 0.00000001])": ["[3.0, 0.00000001]"],
    "debug({ b: [Some(1), None], a: {} })": ["{ a: {}, b: [Some(1), None] }"],
    "debug((Ok(()), HTTPFork(Tip, 2), []))": ["(Ok(()), HTTPFork(Tip, 2), [])"],
    "debug(Deeper(Flat([Vault.key()])))": ["Deeper(Flat([<Key>]))"],
    "debug(1) + debug(2) |> debug": ["1", "2", "3"],
    "List.map([4, 5], debug)": ["4", "5"],
    "match 6 { n if debug(n > 0) → 1, _ → 0 }": ["True"],
    "(debug(7); 8 |> debug; ())": ["7", "8"],
    "debug(Own.debug(Own.two()))": ["3"],
    "debug({ key: Vault.key(), level: Vault.level() })": ["{ key: <Key>, level: <Level> }"],
    "Vault.peek(Vault.key())": ["<Key>"],
    "(pair(Vault.key()), pair(1))": ["(<Key>, [<Key>])", "(1, [1])"],
    "deepen(2, Vault.key())": ["[[<Key>]]"],
    "(let show = λx → debug(x) in (show(1), show(Vault.key())))": ["1", "<Key>"],
    "(let show = debug in (show(1), show(Vault.key())))": ["1", "<Key>"],
    "(let show = watcher() in (show(1), show(Vault.key())))": ["<unknown>", "<unknown>"],
    '(let none = debug([]) in ([1, ..none], ["a", ..none]))': ["[]"],
    "(let held = Vault.key() in debug(λ_ → held))": ["<function>"],
    "debug((Job(λn → n, Vault.key()), Wrap(λn → n)))": [
        "(Job(<function>, <Key>), Wrap(<function>))"
    ],
    'debug(Map.from_list([("k", Vault.key())]))': ['Map.from_list([("k", <Key>)])'],
    "(handle { Tool<Same> → λx → debug(x) } in (same(1), same([True])))": ["1", "[True]"],
    "(handle { Tool<Same> → debug } in same(Some(2)))": ["Some(2)"],
    "(supervise(Echoes); debug(child(Echoes, all, 1)))": ["<Pid<EchoMsg> in all>"],
    "request(debug(spawn(Echo, 0)), Ask)": ["<Pid<EchoMsg>>", "<ReplyTo<Int>>"],
}
MAIN = "fn main() → () ! {Supervise, Spawn<EchoMsg>, Send<EchoMsg>, Await<Int>} =\n"

SHOP = """\
type Scale = Scale(Int)
tool Weigh : Int → Int
tool Pay : Int → Int
fn double(n: Int) → Int = n * 2
fn apply(step: a → b ! {r}, x: a) → b ! {r} = «step»(«x»)
fn buy() → Int ! {Tool<Weigh>, Tool<Pay>} = «apply(pay, «weigh(1)»)»
fn main() → () =
  let scale = Scale(3) in
  handle {
    Tool<Weigh> → λn → match scale { Scale(by) → «double»(n) * by },
    Tool<Pay> → «double»,
  } in
  let _ = buy() in ()
"""


def write(hird, **files):
    for stem, text in files.items():
        (hird.cwd / f"{stem}.hird").write_text(text, encoding="utf-8")


def shown(done):
    assert done.returncode == 0, done.stderr
    return re.findall(r"^debug: (\S+):(\d+): (.*)$", done.stderr, re.MULTILINE)


def test_values_are_shown_as_written_but_for_what_is_opaque(hird):
    steps = "".join(f"  let _ = {expression} in\n" for expression in SHOWN)
    write(hird, vault=VAULT, own=OWN, app=f"{HEAD}{MAIN}{steps}  ()\n")
    done = hird("run", "--debug")
    lines = shown(done)
    assert [text for _, _, text in lines] == [text for texts in SHOWN.values() for text in texts]
    assert lines[0][:2] == ("app.hird", str(HEAD.count("\n") + 2))
    assert ("vault.hird", "5", "<Key>") in lines
    assert "debug" not in done.stdout and "s3cret" not in done.stderr


@pytest.fixture
def shop(hird):
    def version(opening):
        write(hird, shop=SHOP.replace("«", opening).replace("»", ")"))

    return version


def test_adding_it_changes_no_log_replay_or_gate(hird, shop):
    def record(log):
        assert shown(hird("run", "--audit-file", log)) == []
        records = map(json.loads, (hird.cwd / log).read_text().splitlines())
        return [{**it, "timestamp": None, "meta": None} for it in records]

    def why():
        chain = json.loads(hird("why", ".", "buy", "Tool<Pay>", "--json").stdout)["chain"]
        return [(step["name"], step["kind"]) for step in chain]

    shop("(")
    assert hird("effect-diff", "base.json", "--update").returncode == 0
    plain, chain = record("plain.jsonl"), why()
    shop("debug(")
    assert hird("effect-diff", "base.json", "--exact").returncode == 0
    assert (record("again.jsonl"), why()) == (plain, chain)
    # The mocks are still mocks, which a replay does not run.
    replayed = [text for _, _, text in shown(hird("run", "--replay", "plain.jsonl"))]
    assert replayed == ["<function>", "6", "<function>", "6", "12"]
