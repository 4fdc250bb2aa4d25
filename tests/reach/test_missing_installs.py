"""The warnings at a `main` whose actors would find no handler for a tool."""

import json

import pytest

from hird_queries.infer.declarations import body_typing
from tests.support.project import Project

SHOP = """use Std.List
pub tool Ask : Int → Int
fn consult() → Int ! {Tool<Ask>} = ask(1)
pub actor Clerk {
  state: Int,
  message: ClerkMsg = Work | Rest,
  init: fn(n: Int) = n,
  handle Work, _ ! {Tool<Ask>} = Continue(consult()),
  handle Rest, n = Continue(n),
} ! {Tool<Ask>}
actor Ticker {
  state: (),
  message: TickerMsg = Tick,
  init: fn() ! {Clock, Schedule<TickerMsg>} = schedule(clock(), self(), Tick, 10),
  handle Tick, _ ! {Spawn<ClerkMsg>, Send<ClerkMsg>} = Continue(send(hire(), Work)),
} ! {Clock, Schedule<TickerMsg>, Spawn<ClerkMsg>, Send<ClerkMsg>}
supervisor Top { strategy: one_for_one, intensity: 1, period: 5,
  children: [{ id: clerk, actor: Clerk, start_args: 0, restart: transient }] }
pub fn hire() → Pid<ClerkMsg> ! {Spawn<ClerkMsg>} = spawn(Clerk, 0)
fn set_up() → () ! {Install, Supervise} = install { Tool<Ask> → λn → n } in supervise(Top)
fn work() → () ! {Send<ClerkMsg>} = send(child(Top, clerk), Work)
fn served(job: () → () ! {r}) → () ! {Install, r} = install { Tool<Ask> → λn → n } in job(())
"""
INSTALL = "install { Tool<Ask> → λn → n } in"
SPAWN, SEND, TICKER = "Spawn<ClerkMsg>", "Send<ClerkMsg>", "Spawn<TickerMsg>"
MAIN = """use Shop.{Ask, ClerkMsg, hire}
fn main() → () ! {Spawn<ClerkMsg>} = let _ = hire() in ()
"""


@pytest.mark.parametrize(
    ("row", "body", "expected"),
    [
        (SPAWN, "let _ = hire() in ()", "C0111 hire"),
        ("Supervise", "supervise(Top)", "C0111 supervise"),
        (TICKER, "let _ = spawn(Ticker) in ()", "C0111 spawn"),
        (SPAWN, "handle { Tool<Ask> → λn → n } in let _ = hire() in ()", "C0111 hire"),
        (f"{SPAWN}, {SEND}, Install", f"{INSTALL} send(hire(), Work)", ""),
        (f"{SPAWN}, {SEND}, Install", f"let it = hire() in {INSTALL} send(it, Work)", ""),
        (f"{SPAWN}, {SEND}, Install", "served(λ_ → send(hire(), Work))", ""),
        (f"{SPAWN}, {SEND}, Install", f"send(({INSTALL} hire()), Work)", "C0112 send"),
        (f"{SPAWN}, {SEND}, Install", f"send(({INSTALL} hire()), Rest)", ""),
        (f"Supervise, {SEND}, Install", "set_up(); work()", "C0112 work"),
        (f"Supervise, {SEND}, Install", "set_up(); List.each([1], λ_ → work())", "C0112 work"),
        (
            f"{TICKER}, Stand, Install",
            f"let _ = ({INSTALL} spawn(Ticker)) in stand()",
            "C0112 stand",
        ),
        (f"{TICKER}, Stand, Install", f"{INSTALL} let _ = spawn(Ticker) in stand()", ""),
        (SEND, "work()", ""),
        ("", "()", ""),
    ],
)
def test_the_warning_is_where_main_sets_the_actor_going(row, body, expected):
    source = f"{SHOP}fn main() → () ! {{{row}}} = {body}"
    found = [it.diagnostic for it in Project({"shop.hird": source}).check()]
    assert " ".join(f"{it.code} {source[it.start : it.end]}" for it in found) == expected


def test_an_error_that_may_hide_the_install_gives_no_warning():
    broken = SHOP.replace("in supervise(Top)", "in supervise(Top); oops")
    main = f"fn main() → () ! {{Install, Supervise, {SPAWN}}} = let _ = hire() in set_up()"
    assert [it.diagnostic.code for it in Project({"a.hird": broken + main}).check()] == ["C0003"]


def test_only_the_code_that_starts_actors_is_read_and_an_edit_repeats_no_search():
    main = MAIN.replace(">} =", f">, Install}} = {INSTALL}")
    project = Project({"shop.hird": SHOP, "main.hird": main})
    with project.trace() as ran:
        assert project.check() == ()
    assert {decl.name for decl in ran.keys_of(body_typing)} == {"main", "hire", "Clerk"}
    project.replace("shop.hird", "Clerk, 0)", "Clerk, 100)")
    with project.trace() as ran:
        assert project.check() == ()
    assert "_findings" not in ran.keys


def test_the_cache_follows_an_edit_of_another_modules_body(hird):
    def warnings(hire):
        (hird.cwd / "shop.hird").write_text(SHOP.replace("spawn(Clerk, 0)", hire), "utf-8")
        done = hird("check", "--json", "--no-daemon")
        assert done.returncode == 0
        found = json.loads(done.stdout)["diagnostics"]
        return [it["message"] for it in found if it["code"] == "C0111"]

    (hird.cwd / "main.hird").write_text(MAIN, "utf-8")
    (warning,) = warnings("spawn(Clerk, 0)")
    assert warning.startswith("actor `Clerk` will crash when it calls the tool `Ask`")
    assert warnings("spawn(Clerk, 0)") == [warning]
    assert warnings('if True then crash!("") else hire()') == []
    assert warnings("spawn(Clerk, 1)") == [warning]
    ran = hird("run", ".")
    assert ran.returncode == 0 and ran.stderr.count(warning) == 1
