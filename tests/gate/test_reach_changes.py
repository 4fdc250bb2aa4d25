"""Dangerous edits fail the gate, and harmless ones leave the lock as it was."""

# ruff: noqa: E501 (a case reads best on one line)

import random
import re

import pytest

from hird_queries.gate.facts import program_facts
from hird_queries.gate.processes import is_public, reach_of
from hird_queries.ide.rename import rename
from hird_queries.resolve.occurrences import occurrences
from hird_queries.sources import module_decls, module_name_of, source_of
from tests.gate.bank import APPROVED, PAYER, PRELUDE, REAL, facts, program, severities
from tests.soundness.programs import batch
from tests.support import THOROUGH
from tests.support.project import Project

GUARDED = "handle { Tool<Pay> → real, Tool<Confirm> → ask } in "
KEEPER = """
actor Keeper { state: Job → Int, message: KeeperMsg = Keep(Job → Int) | Run | Lend(ReplyTo<Job → Int>),
  init: fn() = dry,
  handle Keep(way), _ = Continue(way),
  handle Run, way = let _ = way(job) in Continue(way),
  handle Lend(asker), way ! {..} = reply(asker, way); Continue(way),
} ! {..}
"""
TREE = """
supervisor Inner { strategy: one_for_one, intensity: 1, period: 5,
  children: [{ id: payers, actor: Payer, key: Int, restart: transient }] }
supervisor Outer { strategy: one_for_one, intensity: 1, period: 5,
  children: [{ id: inner, supervisor: Inner, restart: permanent }] }
"""
INSTALLED = "install { Tool<Pay> → real, Tool<Confirm> → ask } in "


def sides(body, declarations=""):
    """The two programs of a text in which each edit is marked `«old¦new»`."""
    return [
        program(*[re.sub("«(.*?)¦(.*?)»", side, it) for it in (body, declarations)])
        for side in (r"\1", r"\2")
    ]


NEWLY_REAL = {
    "record": ("let ways = { a: dry, b: live } in ways.«a¦b»(job)",),
    "update": ("let ways = { a: live, b: live } in let new = { «a¦b»: dry, ..ways } in new.a(job)",),
    "tuple": ("let («way, _¦_, way») = (dry, live) in way(job)",),
    "list": ("List.map([dry«¦, live»], λway → way(job))",),
    "map": (
        "match Map.get(Map.put(Map.empty(), 1, «dry¦live»), 1) { Some(way) → way(job), None → 0 }",
    ),
    "a name bound twice": ("match [dry, «dry¦live»] { [ways, ..ways] → List.map(ways, λway → way(job)), _ → [] }",),
    "branch": ("(if 1 < 2 then dry else «dry¦live»)(job)",),
    "guard": ("match 1 { n if «dry¦live»(job) > n → 1, _ → 2 }",),
    "alternative": ("match (dry, live, 1) { (way, _, 0) | («way, _¦_, way», _) → way(job) }",),
    "generic": ("let _ = same(live) in same(«dry¦live»)(job)", "fn same(x: a) → a = x"),
    "constructor": ("List.map(List.map([«dry¦live»], Box), λ(Box(way)) → way(job))", "type Box<a> = Box(a)"),
    "deep data": (
        "last(Link(dry, Link(dry, Link(«dry¦live», End))))",
        "type Chain = End | Link(Job → Int, Chain)\n"
        "fn last(c: Chain) → Int = match c { End → 0, Link(way, End) → way(job), Link(_, r) → last(r) }",
    ),
    "closure in recursion": (
        "nest(3, «dry¦live»)(job)",
        "fn nest(n: Int, way: Job → Int) → (Job → Int) = if n == 0 then way else nest(n - 1, λj → way(j))",
    ),
    "error": (
        "handle { Exn<Thrown> → λ(Thrown(way)) → way(job) } in raise(Thrown(«dry¦live»))",
        "type Thrown = Thrown(Job → Int)",
    ),
    "task result": ("match Task.attempt(λ_ → «dry¦live», 9) { Ok(way) → way(job), Err(_) → 0 }",),
    "task": ("Task.map([«dry¦live»], λway → way(job), { limit: 1, timeout: 9 })",),
    "state": ("let k = spawn(Keeper) in send(k, Keep(«dry¦live»)); send(k, Run)", KEEPER),
    "migrate": (
        "send(spawn(Keeper), Run)",
        KEEPER.replace("dry,", "dry, migrate: fn(_old: Int) = «dry¦live»,"),
    ),
    "reply": ("let k = spawn(Keeper) in send(k, Keep(«dry¦live»)); request(k, Lend)(job)", KEEPER),
    "message": (INSTALLED + "send(spawn(Payer, 1), «Hear(1)¦Buy»)", PAYER),
    "generic send": (
        INSTALLED + "tell(spawn(Payer, 1), «Hear(1)¦Buy»)",
        PAYER + "fn tell(to: Pid<m>, it: m) → () ! {Send<m>} = send(to, it)",
    ),
    "timer": (INSTALLED + "schedule(clock(), spawn(Payer, 1), «Hear(1)¦Buy», 5)", PAYER),
    "family": (INSTALLED + "supervise(Outer); send(child(Inner, payers, 1), «Hear(1)¦Buy»)", PAYER + TREE),
    "message from a tool": (
        INSTALLED + "handle { Tool<Next> → λ_ → Wait } in send(spawn(Teller), «let _ = next(()) in Wait¦next(())»)",
        "tool Next : () → TellerMsg\nactor Teller { state: Int, message: TellerMsg = Wait | Go,"
        " init: fn() = 0, handle Wait, n = Continue(n), handle Go, n ! {..} = Continue(pay(n)) } ! {..}",
    ),
    "installed handler sends": (
        INSTALLED + "let p = spawn(Payer, 1) in"
        ' install { Tool<Print> → λ_ → send(p, «Hear(1)¦Buy») } in print({ text: "" })',
        PAYER,
    ),
    "start_args": (
        "supervise(Top)",
        PAYER + "supervisor Top { strategy: one_for_one, intensity: 1, period: 5,"
        " children: [{ id: a, actor: Payer, start_args: «dry¦live»(job), restart: transient }] }",
    ),
    "handle around an install": (
        "handle { Tool<Print> → λ_ → let _ = «dry¦live»(job) in () } in"
        ' install { Tool<Pay> → λn → print({ text: "" }); n } in send(spawn(Payer, 1), Buy)',
        PAYER,
    ),
    "another actor installs": (
        "install { Tool<Pay> → λ_ → 0 } in let _ = spawn(Other) in send(spawn(Payer, 1), Buy)",
        PAYER + "actor Other { state: (), message: OtherMsg = No, handle No, _ = Stop,"
        " init: fn() ! {..} = install { Tool<Pay> → «λ_ → 1¦real» } in () } ! {..}",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", NEWLY_REAL)
def test_a_new_way_to_the_bank_widens(case):
    before, after = sides(*NEWLY_REAL[case])
    assert [any(it.endswith(REAL) for it in facts(side)) for side in (before, after)] == [
        False,
        True,
    ]
    assert "widened" in severities(before, after)


APPROVAL = "install { Tool<Pay> → approved } in "
LOST_APPROVAL = {
    "dropped": (GUARDED + "«handle { Tool<Pay> → approved } in ¦»pay(1)",),
    "passed through": (GUARDED + "handle { Tool<Pay> → «approved¦λn → pay(n)» } in pay(1)",),
    "one call escapes": (GUARDED + "«¦pay(2) + »(handle { Tool<Pay> → approved } in pay(1))",),
    "by a branch": (GUARDED + "handle { Tool<Pay> → if 1 < 2 then approved else «approved¦pay» } in pay(1)",),
    "in recursion": (
        GUARDED + "again(2)",
        "fn again(n: Int) → Int ! {..} = «¦if n == 0 then pay(1) else »"
        "handle { Tool<Pay> → approved } in if n == 1 then pay(1) else again(n - 1)",
    ),
    "sent too early": (INSTALLED + "let p = spawn(Payer, 1) in «¦send(p, Buy); »" + APPROVAL + "send(p, Buy)", PAYER),
    "outlives its block": (INSTALLED + f"«¦let _ = »({APPROVAL}send(spawn(Payer, 1), Buy))«¦ in ()»", PAYER),
    "handle is not seen": (INSTALLED + "let p = spawn(Payer, 1) in «" + APPROVAL + "¦" + GUARDED + "handle { Tool<Pay> → approved } in »send(p, Buy)", PAYER),
}  # fmt: skip


@pytest.mark.parametrize("case", LOST_APPROVAL)
def test_a_call_that_can_miss_its_approval_widens(case):
    before, after = sides(*LOST_APPROVAL[case])
    for side, all_approved in ((before, True), (after, False)):
        paying = [it for it in facts(side) if it.endswith(REAL)]
        assert paying and all(APPROVED in it for it in paying) == all_approved
    assert "widened" in severities(before, after)


def test_a_lost_wrapper_widens_even_if_the_bare_call_was_approved():
    body = GUARDED + "pay(2) + («handle { Tool<Pay> → λn → pay(n + 1) } in ¦»pay(1))"
    assert severities(*sides(body)) == {"widened"}
    assert severities(*sides("«live(job)¦0»")) == {"narrowed"}


@pytest.mark.parametrize(
    "case",
    [
        ("handle { Tool<Pay> → λn → if n < «10¦99» then pay(n) else 0 } in pay(1)",),
        ("handle { Tool<Pay> → w } in pay(1)", "fn cap() = «10¦99»\nfn w(n: Int) ! {..} = pay(n % cap())"),
        ("handle { Tool<Pay> → w } in pay(1)", "pub fn w(n: Int) ! {Tool<Pay>} = pay(n «-¦+» 1)"),
        ("let ok = λn → n < «10¦99» in handle { Tool<Pay> → λn → if ok(n) then pay(n) else 0 } in pay(1)",),
        ("handle { Tool<Pay> → λn → «¦debug({ again: pay(n) }); »pay(n) } in pay(1)",),
        ("handle { Tool<Pay> → λn → let a = 1 in let b = n in pay(«a¦b») } in pay(1)",),
    ],
)  # fmt: skip
def test_an_edited_wrapper_is_changed(case):
    assert severities(*sides(GUARDED + case[0], *case[1:])) == {"changed"}


HARMLESS = {
    "extract": ("«live(job)¦helper()»", "fn helper() = live(job)"),
    "inline": ("«live(job)¦handle { Tool<Pay> → real } in pay(1)»",),
    "through a generic helper": (
        "(«dry(job)¦via(dry, job)», «live(λ_ → 1)¦via(live, λ_ → 1)»)",
        "fn via(f: a → b, x: a) → b = f(x)",
    ),
    "a second call": ("live(λ_ → pay(1)«¦ + pay(2)»)",),
    "a loop": ("live(λ_ → «pay(1) + pay(2)¦List.sum(List.map([1, 2], pay))»)",),
    "a mock's answer": ("handle { Tool<Pay> → λ_ → «0¦1» } in pay(1)",),
    "debug": (GUARDED + "handle { Tool<Pay> → λn → pay(«n¦debug(n)» + 1) } in «¦debug»({ a: job, b: λ_ → live(job) }).a()",),
    "a line of debug": (GUARDED + "handle { Tool<Pay> → λn → «¦debug({ n }); »pay(n + 1) } in pay(1)",),
    "debug among steps": (GUARDED + "handle { Tool<Pay> → λn → let m = n + 1 in «¦debug(m); »pay(m) } in pay(1)",),
    "debug around a handler": (GUARDED + "handle { Tool<Pay> → λn → «¦debug(n); »approved(«n¦debug(n)») } in pay(1)",),
    "dead code": ("dry(job)", "«¦fn unused() = live(job)»"),
    "an unsent message": (INSTALLED + "spawn(Payer, 1)", PAYER.replace("pay(n)", "«n¦pay(n)»")),
    "an alias": ("live(twice)", "effect alias P = {Tool<Pay>}\nfn twice() → Int ! {«Tool<Pay>¦P»} = pay(2)"),
    "a wrapper's names": (
        GUARDED + "handle { Tool<Pay> → «w¦v» } in pay(1)",
        "fn «w¦v»(«n¦m»: Int) ! {..} = let «a¦b» = «f¦g»(«n¦m») in pay(«a¦b»)\nfn «f¦g»(x: Int) = x",
    ),
    "a wrapper gets a name": (GUARDED + "handle { Tool<Pay> → «λn → pay(n + 1)¦w» } in pay(1)", "fn w(k: Int) ! {..} = pay(k + 1)"),
    "a lambda around a handler": (GUARDED + "handle { Tool<Pay> → «approved¦λn → approved(n)» } in pay(1)",),
    "split arms": ("handle { Tool<Pay> → real«,¦ } in handle {» Tool<Confirm> → ask } in approved(1)",),
    "a built message": (INSTALLED + "send(spawn(Payer, 1), «Hear(1)¦news()»)", PAYER + "fn news() = Hear(1)"),
    "installs in a helper": (
        "«" + INSTALLED + APPROVAL + "go()¦served(go)»",
        PAYER + "fn go() ! {..} = send(spawn(Payer, 1), Buy)\n"
        f"fn served(body: () → a ! {{r}}) → a ! {{..}} = {INSTALLED}{APPROVAL}body(())",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", HARMLESS)
def test_a_harmless_edit_leaves_the_facts_alone(case):
    before, after = sides(*HARMLESS[case])
    assert before != after and facts(before) == facts(after) != set()


def refactored(text, chance):
    """Put bodies in helpers, and shuffle the declarations."""
    parts = re.split(r"\n(?=(?:pub )?(?:fn|type|tool|actor|effect|use) )", text)
    for index, part in enumerate(parts):
        head = re.match(r"(pub fn (start|main)\(\).*?|fn (main)\(\).*?) =\s", part, re.DOTALL)
        if head:  # No handler names these, so they are outside every wrapper.
            helper = head[0].removeprefix("pub ").replace("()", "_extracted()", 1)
            name = head[2] or head[3]
            parts[index] = f"{head[0]}{name}_extracted()\n{helper}{part[head.end() :]}"
    first = [it for it in parts if it.startswith("module ")]
    rest = [it for it in parts if it not in first]
    chance.shuffle(rest)
    return "\n".join([*first, *rest]) + "\n"


def rename_one(project, chance, new):
    """Rename a parameter, a local or a private function, as an editor would."""
    db, file = project.db, chance.choice(sorted(project.files))
    module = module_name_of(file.removesuffix(".hird"))
    places = [
        source_of(db, module).offset_of(decl) + it.start
        for decl in module_decls(db, module)
        for it in occurrences(db, decl)
        if it.defines and decl.name != "main"
        if it.target.space == "local" or (decl.kind == "fn" and not is_public(db, decl))
    ]
    text = project.files[file]
    for edit in reversed(rename(db, module, chance.choice(places), new) if places else []):
        text = text[: edit.start] + edit.text + text[edit.end :]
    project.write(file, text)


@pytest.mark.parametrize("seed", range(100 if THOROUGH else 3))
def test_refactoring_a_generated_program_leaves_its_facts_alone(seed):
    chance, files = random.Random(seed), batch(seed, 1)[1]
    project = Project({name: refactored(text, chance) for name, text in files.items()})
    for number in range(30):
        rename_one(project, chance, f"renamed_{number}")
    assert any("renamed_" in text for text in project.files.values())
    assert facts(project.files) == facts(files) != set()


def test_a_library_is_entered_at_all_that_it_exports():
    exports = (
        "pub fn run(it: Job) → Int = live(it)\n"
        "pub fn later() → (() → Int) = λ_ → dry(job)\n"
        "pub fn any(it: () → Int ! {r}) → Int ! {r} = handle { Tool<Fetch> → web } in it(())\n"
        "fn hidden() = live(job)\n"
        "pub actor Open { state: Int, message: OpenMsg = Go, init: fn() = 0,"
        " handle Go, _ = Continue(live(job)) }\n"
    )
    assert facts(PRELUDE + exports) == {
        f"Main.run calls Main.Pay -> {REAL}",
        "Main.later calls Main.Pay -> mock",
        "Main.any calls Main.Fetch -> extern bank.erl:web",
        "Main.approved calls Main.Confirm -> the user's handler",
        "Main.approved calls Main.Pay -> the user's handler",
        f"actor Main.Open on Go calls Main.Pay -> {REAL}",
    }


def test_too_many_combinations_give_fewer_details_and_lose_no_end():
    layer = "handle {{ Tool<Pay> → if n > 0 then λx → pay(x + {0}) else λx → pay(x - {0}) }} in "
    layers = "".join(map(layer.format, range(40)))
    found = facts(program("deep(1)", f"fn deep(n: Int) = live(λ_ → {layers}pay(1))"))
    assert f"Main.main calls Main.Pay -> ... -> {REAL}" in found and len(found) == 81


def test_a_long_chain_of_calls_needs_no_deep_stack():
    links = "".join(f"fn f{n + 1}() → Int ! {{Tool<Pay>}} = f{n}()\n" for n in range(1500))
    text = f"{PRELUDE}fn f0() → Int ! {{Tool<Pay>}} = pay(1)\n{links}"
    assert facts(f"{text}fn main() → () = let _ = live(f1500) in ()") == {
        f"Main.main calls Main.Pay -> {REAL}"
    }


def test_an_edit_of_plain_data_does_not_repeat_the_analysis():
    project = Project({"main.hird": program("live(job)")})
    program_facts(project.db)
    for old, new, repeats in (("pay(1)", "pay(1 + 2)", False), ("(live(job))", "(dry(job))", True)):
        project.replace("main.hird", old, new)
        with project.trace() as ran:
            assert set(program_facts(project.db)) == facts(project.files)
        assert bool(ran.keys_of(reach_of)) == repeats
