"""Completion in half-written code. `‸` marks the cursor."""

import re

import pytest

from hird_queries.ide.completion import completions
from hird_queries.ide.completion.candidates import MAX_ITEMS
from hird_service.workspace.standard import standard_files
from tests.support.project import Project

LIBRARY = """\
// Doubles it.
pub fn twice(n: Int) → Int = n * 2
fn hidden() → Int = 1
pub type Colour = Red | Green | Mixed(Int, Int)
pub opaque type Secret = Secret(Int)
pub tool Fetch : { url: String } → String
pub effect Audit
"""
STANDARD_TOOLS = [
    (module.removeprefix("Std."), tool)
    for module, file in standard_files().items()
    for tool in re.findall(r"^pub tool (\w+)", file.text, re.MULTILINE)
]
UNIMPORTED_TOOLS = sorted({"Fetch", *(tool for _, tool in STANDARD_TOOLS)})
STANDARD = sorted(standard_files())
PRELUDE = """\
use Lib
type alias State = { count: Int, owner: { name: String } }
type Shape = Dot | Circle(Int) | Box(State)
tool Log : { text: String, level: Int } → ()
fn apply(x: a, f: a → b) → b = f(x)
actor Worker {
  state: Int,
  message: Job = Work | Rest,
  init: fn(n: Int) = n,
  handle Work, n = Continue(n),
  handle Rest, n = Stop,
}
supervisor Crew {
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{ id: first, actor: Worker, start_args: 1, restart: permanent }],
}
"""
ACTOR = """\
actor Till {
  state: State,
  message: Sale = Sell({ price: Int }) | Close | Open,
  init: fn(start: State) = start,
"""
FIELDS = ["count", "owner"]


@pytest.fixture(params=["", "\n\nfn later() → Int = 1\n"], ids=["at the end", "in the middle"])
def labels(request):
    return lambda text: [item.label for item in complete(PRELUDE + text + request.param).items]


def complete(text, **others):
    files = {f"{name}.hird": source for name, source in {"lib": LIBRARY, **others}.items()}
    project = Project({**files, "main.hird": text.replace("‸", "")})
    return completions(project.db, "Main", text.index("‸"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fn f(st: State) → Int = st.‸", FIELDS),
        ("fn f(st: State) = st.ow‸", ["owner"]),
        ("fn f(st: State) = st.owner.‸", ["name"]),
        ("fn f(st: State, x: Nope) → Nope = st.‸", FIELDS),
        ("fn f(st: State) → Int = Lib.twice([(1, { a: st.‸", FIELDS),
        ("fn f(st: State) → Int =\n  let n = st.‸", FIELDS),
        ("fn f(st: State) → Int =\n  let n = st.‸\n  let m = 2 in m", FIELDS),
        ("fn f(st: State) → Int =\n  let copy = st\n  copy.‸", FIELDS),
        ("fn f(st: State) → Int =\n  let n = Lib.twice(1 in\n  st.‸", FIELDS),
        ("fn f(st: State) → Int = if st.‸", FIELDS),
        ("fn f(st: State) → Int = match st.‸", FIELDS),
        ("fn f(st: State) → Int = 1 + # ) st.‸", FIELDS),
        ("fn f(st: State) → Int = apply(st, λs → s.‸", FIELDS),
        ("fn f(s: Shape) → Int = match s { Dot → , Box(b) → b.‸", FIELDS),
        ("fn f(n: Int) → Int = n.‸", []),
        ("fn g(f: State → Int, n: Int) = n\nfn f() = g(λs → s.‸", FIELDS),
        ("type Two = Two(Shape, Int)\nfn f(t: Two) = match t { Two(‸", ["Dot", "Circle", "Box"]),
        ("fn f(s: Shape) = match (s, 1) { (‸", ["Dot", "Circle", "Box"]),
        ("fn f(s: Shape) = match (1, s, 2) { (_, ‸", ["Dot", "Circle", "Box"]),
        (ACTOR + "  handle Close, st = Continue(st.‸\n  handle Open, st = Stop,\n}", FIELDS),
        (ACTOR + "  handle Close, st = f(st,\n  handle Open, st = st.‸,\n}", FIELDS),
        (ACTOR + "  handle Close, st =\n  handle Sell(item), st = item.‸\n}", ["price"]),
        ("actor A {\n  state: State,\n  handle Go, st = st.‸", FIELDS),
        (ACTOR + "  handle Close, st = Continue({ ‸", FIELDS),
        ("fn f(st: State) = { count: 1, ‸ ..st }", ["owner"]),
        ("fn f() = log({ level: 1, ‸", ["text"]),
        ("fn f() = Lib.‸", ["twice", "Red", "Green", "Mixed", "fetch"]),
        ("fn f(c: Lib.‸", ["Colour", "Secret"]),
        ("fn f() ! {Lib.‸", ["Audit"]),
        ("fn f(s: Shape) → Int = match s { ‸", ["Dot", "Circle", "Box"]),
        ("fn f(s: Shape) → Int = match s { Dot → 1, ‸ }", ["Circle", "Box", "Dot"]),
        ("fn f(s: Shape) → Int = match s {\n  Dot → 1\n  ‸\n}", ["Circle", "Box", "Dot"]),
        ("fn f(s: Option<Shape>) → Int = match s { Some(‸", ["Dot", "Circle", "Box"]),
        ("fn f(c: Lib.Colour) = match c { ‸", ["Lib.Red", "Lib.Green", "Lib.Mixed"]),
        ("fn f(c: Lib.Colour) = match c { Lib.‸", ["Red", "Green", "Mixed"]),
        ("fn f(s: Lib.Secret) = match s { ‸", []),
        ("fn f(n: Int) = match n { ‸", []),
        (ACTOR + "  handle Sell(i), st = Stop,\n  handle ‸\n}", ["Close", "Open", "Sell"]),
        (ACTOR + "  handle ‸\n  handle Sell(i), st = Stop,\n}", ["Close", "Open", "Sell"]),
        ("actor A {\n  state: Int,\n  ‸\n}", ["message", "init", "handle"]),
        ("fn f() → () ! {Tool<‸", ["Log", "Lib", *UNIMPORTED_TOOLS, *sorted(dict(STANDARD_TOOLS))]),
        ("fn f() = handle { Tool<Lo‸", ["Log"]),
        ("fn f() = child(Crew, ‸", ["first"]),
        ("fn f() = child(‸", ["Crew"]),
        ("fn f() = spawn(‸", ["Worker"]),
        ("supervisor S { strategy: one‸", ["one_for_one", "one_for_all", "rest_for_one"]),
        ("supervisor S { strategy: one_for_one, period: 1, ‸", ["intensity", "children"]),
        ("supervisor S { children: [{ id: a, actor: ‸", ["Worker"]),
        ("supervisor S { children: [{ id: a, actor: Worker, ‸", ["start_args", "restart", "key"]),
        ("pub opaque ‸", ["type"]),
        ("su‸", ["supervisor"]),
        ("fn ‸", []),
        ("fn f(‸", []),
        ("fn f() = let s‸", []),
        ("fn f() = λ‸", []),
        ("fn f() = 12‸", []),
        ("fn f(st: State) = 1 // st.‸", []),
        ("fn f(st: State) = /* st.‸ */ 1", []),
        ("fn f(st: State) = /* st.‸", []),
        ('fn f(st: State) = "st.‸"', []),
        ('fn f(st: State) = "st.‸', []),
        ('fn f(st: State) = """\n st.‸\n"""', []),
    ],
)
def test_a_place_offers_exactly_what_fits(labels, text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("fn f(a: Int) = let b = 1 in ‸", ["b", "a"]),
        ("fn f(a: Int) =\n  let b = 1\n  Lib.twice(‸", ["b", "a"]),
        ("fn f(a: Int, s: String) → Int = ‸", ["a", "s"]),
        ("fn f(user: Int) = 1 + use‸ \n", ["user"]),
        ("fn f(p: Pid<Job>) = send(p, ‸", ["Work", "Rest"]),
        ("fn f(a: Int) = let b = a ‸", ["in"]),
        ("fn f(a: Int) =\n  let b = a\n  i‸", ["in"]),
        ("fn f(a: Bool) = if a ‸", ["then"]),
        ("fn f(a: Bool) = if a then 1 e‸", ["else"]),
        ("fn f() = ma‸", ["match"]),
        ("fn f(x: elem) → ‸", ["elem"]),
        ("fn f(g: () → () ! {r}) → () ! {‸", ["r"]),
        ("fn f() → () ! {Clock, To‸", ["Tool"]),
        ("fn f(s: Sh‸", ["Shape"]),
    ],
)
def test_the_likeliest_come_first(labels, text, first):
    assert labels(text)[: len(first)] == first


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("fn f() = let own = ‸", {"own", "hidden", "State", "fn", "self", "then"}),
        ("fn f() = (let inner = 1 in inner) + ‸", {"inner"}),
        ("fn f(s: Shape) = match s { Circle(r) → r, Dot → ‸", {"r"}),
        ("fn f(x: ‸", {"apply", "let", "Log", "Dot"}),
        ("fn f() → () ! {‸", {"Int", "apply", "Log"}),
    ],
)
def test_what_cannot_stand_there_is_left_out(labels, text, absent):
    offered = labels(text)
    assert offered
    assert not absent.intersection(offered)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("use ‸", ["Lib", *STANDARD]),
        ("use Lib‸\nfn f() = 1", ["Lib"]),
        ("use Lib.{Red, Secret, Audit, ‸", ["twice", "Colour", "Green", "Mixed", "Fetch"]),
        ("use Lib.{tw‸}\nfn f() = 1", ["twice"]),
        ("use Lib.tw‸", ["{twice}"]),
        ("use Lib ‸", ["as"]),
        ("use Lib as ‸", []),
        ("module ‸", ["Main"]),
        ("mo‸", ["module"]),
    ],
)
def test_a_use_offers_modules_and_their_members(text, expected):
    found = complete(text, importer="use Main\n")
    assert [item.text or item.label for item in found.items] == expected


def test_an_import_that_would_make_a_cycle_is_not_offered():
    found = complete("fn f() = twi‸", above="use Main\npub fn twine() → Int = 1\n")
    assert [(item.label, item.origin) for item in found.items] == [("twice", "Lib")]


def test_a_long_list_is_cut_and_a_prefix_reaches_the_rest():
    big = "".join(f"pub fn item_{n}() → Int = {n}\n" for n in range(2 * MAX_ITEMS))
    found = complete("fn f(mine: Int) = ‸", big=big)
    assert (found.items[0].label, len(found.items), found.incomplete) == ("mine", MAX_ITEMS, True)
    found = complete("fn f() = item_399‸", big=big)
    assert ([item.label for item in found.items], found.incomplete) == (["item_399"], False)
