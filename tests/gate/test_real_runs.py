"""Each call that a generated program really makes, with its handlers, is covered by a fact."""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from hird_queries.gate.lock import FACT
from tests.concurrency.programs import generate
from tests.soundness.programs import batch
from tests.support import THOROUGH

SPY = """
extern module "spy.erl"
tool Spy : () → ()
extern fn start_spy(unit: ()) → () = "spy" : "start"
extern fn flush_spy(unit: ()) → () = "spy" : "flush"
"""
ENOUGH_LINES = 400


def seen_calls(text):
    """Each call as it reaches a handler: its kind of process, its tool and its handlers so far."""
    kinds, stacks = defaultdict(lambda: ("main",)), defaultdict(list)
    for pid, verb, *words in map(str.split, text[: text.rfind("\n")].splitlines()):
        if verb == "is":
            kinds[pid] = tuple(words)
        elif verb == "leave":
            stacks[pid] = stacks[pid][:-1]
        else:
            stacks[pid].append(words)
            if words[1] != "again":
                yield kinds[pid], words[0], chain_of(stacks[pid])


def chain_of(stack):
    """A call continues another only if that one's handler made it, and is of the same tool."""
    tool, chain = stack[-1][0], []
    for own, handler in reversed(stack):
        if own != tool:
            break
        chain += [handler] * (handler != "again")
    return tuple(reversed(chain))


def claimed_calls(lock):
    claimed = defaultdict(list)
    for fact in filter(None, map(FACT.fullmatch, lock.splitlines())):
        if fact["tool"]:
            member = re.search(r"(\w+) on (\w+)", fact["process"])
            kind = member.groups() if member else ("main",)
            kind = ("task",) if fact["process"].endswith("in a task") else kind
            claimed[kind, fact["tool"].rpartition(".")[2]].append(fact["chain"].split(" -> "))
    return claimed


def covers(claimed, seen):
    """A fact writes a repeated wrapper once, and a wrapper need not pass a call on."""
    *passed, last = seen
    wrappers = [it for it in claimed if it.startswith("wrapper")]
    if passed and not wrappers:
        return False
    if last == "wrapper":  # For the dispatcher, any handler that it cannot prove to be a mock
        return bool(wrappers) or claimed[-1].startswith("mock")
    before = claimed[:-1]
    is_end = last in (claimed[-1].split()[0], claimed[-1].split()[-1])
    return is_end and bool(passed) == bool(before) and len(before) <= len(passed)


def assert_covered(hird, wait_until):
    main, spied = hird.cwd / "main.hird", hird.cwd / "spied"
    if not main.exists():
        main = hird.cwd / "Main.hird"
    start, flush = (f"(handle {{ Tool<Spy> → {it}_spy }} in spy(()))" for it in ("start", "flush"))
    watched = rf"fn main\1 {start}; watched(); {flush}\nfn watched\1"
    text = re.sub(r"fn main(\(\)[^=]*=)", watched, main.read_text("utf-8"))
    main.write_text(text + SPY, "utf-8")
    shutil.copy(Path(__file__).with_name("spy.erl"), hird.cwd)
    assert hird("effect-diff", "effects.lock", "--update").returncode == 0
    with open(hird.cwd / "output", "wb") as output:
        run = hird.start("run", stdout=output, stderr=output)
        wait_until(
            lambda: (
                run.poll() is not None
                or (spied.exists() and spied.read_bytes().count(b"\n") > ENOUGH_LINES)
            ),
            timeout=600,
        )
    hird.close()
    claimed = claimed_calls((hird.cwd / "effects.lock").read_text("utf-8"))
    seen = set(seen_calls(spied.read_text("utf-8")))
    assert any(tool != "Spy" for _, tool, _ in seen)
    for kind, tool, chain in seen:
        assert any(covers(it, chain) for it in claimed[kind, tool]), (kind, tool, chain)


@pytest.mark.parametrize("seed", range(12 if THOROUGH else 1))
def test_the_calls_of_a_program_of_expressions(hird, wait_until, seed):
    for name, text in batch(seed, 1)[1].items():
        (hird.cwd / name).write_text(text, encoding="utf-8")
    assert_covered(hird, wait_until)


@pytest.mark.parametrize("seed", range(30 if THOROUGH else 2))
def test_the_calls_of_a_concurrent_program(hird, wait_until, seed):
    generate(seed).write(hird.cwd)
    assert_covered(hird, wait_until)


BUSY = """
use Std.Sys.{Random, Sleep}
actor Busy { state: (), message: BusyMsg = Go, init: fn() = (),
  handle Go, _ ! {..} = let _ = random({ below: 2 }) in send(self(), Go); Continue(()) } ! {..}
fn wrapped(body: () → () ! {r}) ! {..} =
  install { Tool<Random> → λ_ → random({ below: 1 }) + 1 } in body(())
fn nest() ! {..} =
  install { Tool<Random> → λ_ → 10 } in wrapped(λ_ → send(spawn(Busy), Go); sleep({ ms: 5 }))
fn main() → () ! {Install, Spawn<BusyMsg>, Send<BusyMsg>, Tool<Sleep>} =
  install { Tool<Random> → λ_ → 20 } in nest()LATER
"""


@pytest.mark.parametrize("option", ["--audit-file", "--resume"])
@pytest.mark.parametrize(("later", "answers"), [("", {11}), ("; sleep({ ms: 5 })", {11, 20})])
def test_no_call_falls_between_the_ends_of_nested_blocks(hird, option, later, answers):
    (hird.cwd / "main.hird").write_text(BUSY.replace("LATER", later), "utf-8")
    hird("effect-diff", "effects.lock", "--update")
    assert (hird.cwd / "effects.lock").read_text().count("calls Std.Sys.Random") == len(answers)
    for turn in range(10 if THOROUGH else 1):
        assert hird("run", option, f"log{turn}").returncode == 0
        records = map(json.loads, (hird.cwd / f"log{turn}").read_text().splitlines())
        assert {it["result"]["ok"] for it in records if it["args"] == {"below": 2}} <= answers
