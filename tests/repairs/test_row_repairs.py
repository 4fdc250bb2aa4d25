"""Rows and summaries are mended, and the change is carried to all that it reaches."""

import pytest

from hird_queries.repairs import propagation, rows
from hird_queries.repairs.model import Plan, Refusal
from hird_queries.repairs.site import site_of
from hird_queries.sources import module_name_of
from tests.support.project import Project

PING = "tool Ping : Int → Int\n"
PINGS = PING + "fn leaf(n: Int) → Int = ping(n)\n"
ADDED = (("Tool<Ping>",), ())


def offer(project, code="C0030"):
    placed = next(p for p in project.check() if p.diagnostic.code == code)
    repairers = (rows.add_effects_to_row, rows.remove_effects_from_row)
    repairers = repairers if code == "C0030" else (rows.update_actor_summary,)
    [found] = filter(
        None, [repairer(project.db, site_of(project.db, placed)) for repairer in repairers]
    )
    return found


def mend(text, code="C0030", left=(), **others):
    """Apply the first diagnostic's plan. Return it, and the new text of `app.hird`."""
    project = program(text, **others)
    plan = offer(project, code)
    assert isinstance(plan, Plan), plan
    for name, source in dict(project.files).items():
        for edit in reversed(plan.edits):
            if edit.module == module_name_of(name.removesuffix(".hird")):
                source = source[: edit.start] + edit.text + source[edit.end :]
        project.write(name, source)
    assert [p.diagnostic.code for p in project.check()] == list(left), project.files
    return plan, project.files["app.hird"]


def program(text, **others):
    return Project({f"{name}.hird": source for name, source in {"app": text, **others}.items()})


def refusal(text, **others):
    found = offer(program(text, **others))
    assert isinstance(found, Refusal), found
    return found.reason


def changes(plan):
    return {change.site: (change.added, change.removed) for change in plan.effects}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", " ! {Clock, Tool<Ping>}"),
        (" ! {}", " ! {Clock, Tool<Ping>}"),
        (" ! {Tool<Ping>}", " ! {Tool<Ping>, Clock}"),
        (" ! { Tool<Ping> }", " ! { Tool<Ping>, Clock }"),
        (" ! {Stand, Tool<Ping>, Install}", " ! {Tool<Ping>, Clock}"),
        (" ! {Tool<Ping>, Stand, Clock, r}", " ! {Tool<Ping>, Clock}"),
        (" ! {\r\n  Tool<Ping>,\r\n}", " ! {\r\n  Tool<Ping>,\r\n  Clock,\r\n}"),
        (" ! {\n  Tool<Ping> // a, b\n}", " ! {\n  Tool<Ping>, // a, b\n  Clock\n}"),
        (" ! {Tool<Ping> // a\n}", " ! {Tool<Ping>, // a\nClock\n}"),
        (" ! {Clock, Tool<Ping>, // a\n  Stand}", " ! {Clock, Tool<Ping> // a\n  }"),
    ],
)
def test_a_row_keeps_its_order_and_layout(before, after):
    text = PING + "fn f() → Int{} = let _ = clock() in ping(1)\n"
    assert mend(text.format(before))[1] == text.format(after)


def test_a_tuple_of_one_keeps_its_comma_in_a_row():
    _, text = mend("fn f(to: Pid<(Int,)>) → () = send(to, (1,))\n")
    assert "! {Send<(Int,)>} =" in text


def test_a_returned_function_does_not_take_the_new_row():
    _, text = mend(PING + "fn f() → Int → Int = let n = ping(1) in λx → x + n\n")
    assert "fn f() → (Int → Int) ! {Tool<Ping>} =" in text


def test_callers_follow_until_a_handle_block():
    plan, _ = mend(
        PINGS + "fn mid(n: Int) = leaf(n)\n"
        "fn served() → Int = handle { Tool<Ping> → λn → n } in mid(1)\n"
        "fn top() → Int = served()\n"
        "fn names_it() → () = let _ = leaf in ()\n"
    )
    assert changes(plan) == {"leaf": ADDED, "mid": ADDED}
    assert (plan.id, plan.safety) == ("add-effects-to-row", "widens-effects")
    assert plan.summary == "Add `Tool<Ping>` to the row of `leaf`, and update 1 other row."


def test_an_arm_adds_its_handlers_effects():
    plan, _ = mend(
        PINGS + "tool Ask : Int → Int\nfn f() → Int = handle { Tool<Ask> → leaf } in ask(1)\n"
    )
    assert changes(plan) == {"leaf": ADDED, "f": ADDED}


def test_a_caught_error_stops():
    plan, _ = mend(
        "type Oops = Oops\nfn leaf() → Int = raise(Oops)\nfn mid() → Int = leaf()\n"
        "fn top() → Int = handle { Exn<Oops> → λ_ → 0 } in mid()\n"
    )
    assert list(changes(plan)) == ["leaf", "mid"]


def test_effects_pass_through_row_variables_and_returned_functions():
    plan, text = mend(
        PINGS + "fn apply(g: Int → Int ! {r}) → Int ! {r} = g(1)\n"
        "fn direct() → Int = apply(leaf)\n"
        "fn both(g: Int → Int ! {r}) → Int ! {r} = g(leaf(1))\n"
        "fn maker() = λn → leaf(n)\n"
        "fn made() → Int = maker()(1)\n"
    )
    assert list(changes(plan)) == ["leaf", "direct", "both", "made"]
    assert "→ Int ! {Tool<Ping>, r} = g(leaf(1))" in text


def test_a_missing_tail_brings_the_effects_of_arguments():
    plan, _ = mend(
        PING + "fn apply(g: Int → Int ! {r}) → Int = let _ = clock() in g(1)\n"
        "fn user() → Int = apply(ping)\n"
    )
    assert changes(plan) == {"apply": (("Clock", "r"), ()), "user": (("Clock", "Tool<Ping>"), ())}


@pytest.mark.parametrize("result", ["", " → ()"])
def test_type_variables_keep_each_signatures_names(result):
    plan, _ = mend(
        f"fn tell(p: Pid<m>, x: m){result} = send(p, x)\n"
        f"fn relay(p: Pid<t>, x: t){result} = tell(p, x)\n"
        f"fn count(p: Pid<Int>){result} = relay(p, 1)\n"
    )
    assert [change.added for change in plan.effects] == [("Send<m>",), ("Send<t>",), ("Send<Int>",)]


@pytest.mark.parametrize("result", ["", " → Int"])
def test_effects_come_and_go_through_recursion(result):
    text = PING + (
        "fn leaf(n: Int) → Int{row} = {body}\n"
        "fn even(n: Int){result}{row} = if n == 0 then leaf(n) else odd(n - 1)\n"
        "fn odd(n: Int){result}{row} = even(n - 1)\n"
        "fn top() → Int{row} = odd(3)\n"
    )
    for body, before, after, safety in (
        ("ping(n)", " ! {}", " ! {Tool<Ping>}", "widens-effects"),
        ("n", " ! {Tool<Ping>}", " ! {}", "interface"),
    ):
        plan, mended = mend(text.format(result=result, body=body, row=before))
        assert (plan.safety, mended) == (safety, text.format(result=result, body=body, row=after))


def test_an_effect_with_another_source_stays():
    plan, _ = mend(
        PING + "fn leaf() → Int ! {Tool<Ping>} = 1\n"
        "fn a() → Int ! {Tool<Ping>} = leaf() + b()\nfn b() → Int ! {Tool<Ping>} = ping(a())\n"
    )
    assert list(changes(plan)) == ["leaf"]


def test_a_failing_caller_follows_but_keeps_its_own_fault():
    plan, _ = mend(
        PINGS + "fn a() → String = leaf(1)\nfn b() → Int = let _ = clock() in leaf(1)\n",
        left=["C0001", "C0030"],
    )
    assert changes(plan) == {"leaf": ADDED, "a": ADDED, "b": ADDED}


def clerk(init="n", sell="s", row="", summary=""):
    return (
        "actor Clerk {\n  state: Int,\n  message: Order = Sell | Rest,\n"
        f"  init: fn(n: Int) = {init},\n  handle Sell, s{row} = Continue({sell}),\n"
        f"  handle Rest, s = Continue(s),\n}}{summary}\n"
    )


def test_members_and_the_summary_follow_but_not_the_spawner():
    spawner = "fn start() → Pid<Order> ! {Spawn<Order>} = spawn(Clerk, 1)\n"
    plan, _ = mend(PINGS + clerk("leaf(n)", "leaf(s)") + spawner)
    assert list(changes(plan)) == ["leaf", "Clerk.init", "Clerk.Sell", "Clerk"]


def test_a_handlers_own_row_moves_the_summary():
    row = " ! {Tool<Ping>}"
    assert mend(PING + clerk(sell="ping(s)"))[1] == PING + clerk("n", "ping(s)", row, row)
    assert mend(PING + clerk(row=row, summary=row))[1] == PING + clerk("n", "s", " ! {}", " ! {}")


def test_a_summary_widens_or_only_shrinks():
    plan, _ = mend(PING + clerk("n", "ping(s)", " ! {Tool<Ping>}", " ! {Clock}"), "C0038")
    assert (plan.safety, changes(plan)) == ("widens-effects", {"Clerk": (ADDED[0], ("Clock",))})
    assert mend(clerk(summary=" ! {Clock}"), "C0038")[0].safety == "interface"


LIB = "pub tool Ping : Int → Int\npub fn leaf(n: Int) → Int = ping(n)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "use Lib.{leaf}\nfn f() → Int = leaf(1)\n",
            "use Lib.{leaf, Ping}\nfn f() → Int ! {Tool<Ping>} = leaf(1)\n",
        ),
        (
            "use Lib as L\nfn f() → Int = L.leaf(1)\n",
            "use Lib as L\nfn f() → Int ! {Tool<L.Ping>} = L.leaf(1)\n",
        ),
        (
            "use Lib.{leaf}\nfn ping() → Int = leaf(1)\n",
            "use Lib.{leaf}\nuse Lib\nfn ping() → Int ! {Tool<Lib.Ping>} = leaf(1)\n",
        ),
    ],
)
def test_another_module_gets_the_names_it_needs(before, after):
    assert mend(before, lib=LIB)[1] == after


def test_a_declared_head_is_imported_from_afar():
    _, text = mend(
        "use Mid.{go}\nfn f() -> Int = go()\n",
        mid="use Lib.{Reads, source}\npub fn go() → Int = source()\n",
        lib="pub effect Reads<c>\npub fn source() → Int ! {Reads<Int → Int>} = source()\n",
    )
    assert text == "use Mid.{go}\nuse Lib.{Reads}\nfn f() -> Int ! {Reads<Int -> Int>} = go()\n"


def test_a_private_name_stands_in_the_way():
    help = refusal("use Lib.{leaf}\nfn f() → Int = leaf(1)\n", lib=LIB.removeprefix("pub "))
    assert "`Ping`, which is private to `Lib`" in help


def test_main_takes_any_effect_but_a_tool():
    assert "`Tool<Ping>` in the row of `main`" in refusal(
        PINGS + "fn main() → () = let _ = leaf(1) in ()\n"
    )
    assert list(changes(mend("fn main() → () = stand()\n")[0])) == ["main"]


def test_an_install_handler_stays_pure():
    user = "tool Ask : Int → Int\nfn f() → () ! {Install} = install { Tool<Ask> → leaf } in ()\n"
    assert "an `install` handler in `f`" in refusal(PINGS + user)


def test_start_args_may_only_read_the_clock():
    shop = clerk() + (
        "supervisor Shop { strategy: one_for_one, intensity: 1, period: 5, children: [\n"
        "  { id: clerk, actor: Clerk, start_args: leaf(1), restart: permanent }] }\n"
    )
    assert "`start_args` in supervisor `Shop`" in refusal(PINGS + shop)
    plan, _ = mend("fn leaf(n: Int) → Int = let _ = clock() in n\n" + shop)
    assert list(changes(plan)) == ["leaf"]


def test_a_row_that_grows_without_end_is_refused():
    text = 'fn f(x: a) → () = send(crash!("none"), x); f([x]); f(Some(x))\n'
    assert "never settle" in refusal(text)


def test_a_long_chain_is_walked_without_recursion():
    chain = "".join(f"fn f{n + 1}() → () = f{n}()\n" for n in range(1500))
    assert len(mend("fn f0() → () = stand()\n" + chain)[0].effects) == 1501


def test_a_caller_of_many_faulty_functions_is_not_inferred_for_each(monkeypatch):
    leaves = "".join(f"fn f{n}() → () = stand()\n" for n in range(20))
    project = program(leaves + f"fn main() → () = {'; '.join(f'f{n}()' for n in range(20))}\n")
    monkeypatch.delattr(propagation, "findings_assuming")
    plans = [
        rows.add_effects_to_row(project.db, site_of(project.db, placed))
        for placed in project.check()
    ]
    assert [list(changes(plan)) for plan in plans] == [[f"f{n}", "main"] for n in range(20)]


def test_an_effect_goes_only_with_its_last_source():
    plan, _ = mend(
        PING + "fn leaf() → Int ! {Tool<Ping>} = 1\n"
        "fn twice() → Int ! {Tool<Ping>} = leaf() + leaf()\n"
        "fn also() → Int ! {Tool<Ping>} = ping(leaf())\n"
        "fn shared() → Int ! {Tool<Ping>} = leaf() + twice()\n"
    )
    assert list(changes(plan)) == ["leaf", "twice", "shared"]


BOTH = PING + "effect alias Both = {Tool<Ping>, Clock}\n"
DOES_BOTH = "let _ = clock() in ping(1)"


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        ("{Both}", f"stand(); {DOES_BOTH}", "{Both, Stand}"),
        ("{Both, Stand}", DOES_BOTH, "{Both}"),
        ("{Both}", "ping(1)", "{Tool<Ping>}"),
        ("{Stand, Both}", "stand(); ping(1)", "{Stand, Tool<Ping>}"),
        ("{}", "both()", "{Both}"),
    ],
)
def test_an_alias_stays_in_a_row_while_all_of_it_is_performed(before, body, after):
    text = f"{BOTH}fn both() → Int ! {{Both}} = {DOES_BOTH}\npub fn f() → Int ! @ = {body}\n"
    assert mend(text.replace("@", before))[1] == text.replace("@", after)


def test_an_alias_is_imported_for_an_effect_that_has_no_other_name():
    library = (
        f"{PING}pub effect alias Pings = {{Tool<Ping>}}\npub fn go() → Int ! {{Pings}} = ping(1)"
    )
    _, text = mend("use Lib.{go}\npub fn f() → Int = go()\n", lib=library)
    assert text == "use Lib.{go, Pings}\npub fn f() → Int ! {Pings} = go()\n"


def test_a_change_passes_through_inferred_rows_without_editing_them():
    between = "fn a(n: Int) → Int ! {..} = leaf(b(n))\nfn b(n: Int) ! {..} = a(n)\n"
    plan, text = mend(f"{PINGS}{between}pub fn top() → Int = b(1)\n")
    assert f"{between}pub fn top() → Int ! {{Tool<Ping>}} = b(1)" in text
    assert plan.summary.endswith("and update 1 other row.")
    assert changes(plan) == dict.fromkeys(["leaf", "a", "b", "top"], ADDED)


@pytest.mark.parametrize(
    ("source", "row", "safety"),
    [
        ("pub fn f() → Int ! {..} = ping(1)", "Tool<Ping>", "widens-effects"),
        (
            "pub fn f(g: Int → a ! {e}) ! { .. /* all */ } = g(ping(1))",
            "Tool<Ping>, e",
            "widens-effects",
        ),
        ("fn main() → () ! {..} = ()", "", "safe"),
    ],
)
def test_an_inferred_row_is_written_out_where_it_must_be(source, row, safety):
    text = PING + source
    project = program(text)
    [placed] = [it for it in project.check() if it.diagnostic.code == "C0130"]
    plan = rows.write_inferred_row(project.db, site_of(project.db, placed))
    [edit] = plan.edits
    assert (text[: edit.start] + edit.text + text[edit.end :]) == text.replace("..", row)
    assert plan.safety == safety
