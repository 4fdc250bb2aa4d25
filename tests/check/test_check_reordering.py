"""Sets and dicts are equal in any order, so an edit that only reorders is the easiest to miss."""

import pytest

from hird_queries.ide.completion import completions
from hird_queries.repairs.offers import program_plans
from tests.support.project import Project

LIB = "pub fn one() → Int = 1\npub fn two() → Int = 2\npub tool Ping : Int → Int\n"
LIB += "pub fn pings() → Int ! {Tool<Ping>} = ping(1)\n"
CHILD = "{{ id: {}, actor: Idle, start_args: 0, restart: permanent }}"
CHILDREN = f"""\
actor Idle {{
  state: Int,
  message: Msg = Nap,
  init: fn(n: Int) = n,
  handle Nap, n = Continue(n),
}}
supervisor Top {{
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{CHILD.format("left")}, {CHILD.format("right")}],
}}
fn find() = child(Top, absent)
"""
ERRORS = """\
type Early = Early
type Late = Late
tool Ask : Int → Int
fn serve(n: Int) → Int ! {Exn<Early>, Exn<Late>} = if n > 0 then raise(Early) else raise(Late)
fn run() → Int = handle { Tool<Ask> → serve } in ask(1)
"""
PAIRED = """\
fn pick(f: () → () ! {Send<a>, Send<b>}) → List<(a, b)> = []
fn both(u: ()) → () ! {Send<Int>, Send<String>} = both(u)
fn run() → List<(Int, String)> = let picked = pick(both) in picked
"""
ALIASES = "use Lib as First\nuse Lib as Second\n"


def diagnostics(project):
    return project.check()


def plans(project):
    return program_plans(project.db)


def offered(project):
    end = len(project.files["app.hird"])
    return [item.label for item in completions(project.db, "App", end).items]


def swapped(text, one, other):
    assert text.count(one) == text.count(other) == 1
    return other.join([part.replace(other, one) for part in text.split(one)])


@pytest.mark.parametrize(
    ("app", "file", "one", "other", "ask"),
    [
        (CHILDREN, "app.hird", "left", "right", diagnostics),
        (ERRORS, "app.hird", "Exn<Early>", "Exn<Late>", diagnostics),
        (PAIRED, "app.hird", "Send<a>", "Send<b>", diagnostics),
        (ALIASES + "fn f() → Int = Second.pings()", "app.hird", "as First", "as Second", plans),
        ("fn ab() = 1\nfn ac() = 1\nfn f() = a", "app.hird", "fn ab", "fn ac", offered),
        ("use Lib\nfn f() = Lib.", "lib.hird", "fn one", "fn two", offered),
    ],
    ids=["children", "errors", "generic effects", "qualifiers", "own names", "exports"],
)
def test_an_answer_follows_a_swap(app, file, one, other, ask):
    project = Project({"lib.hird": LIB, "app.hird": app})
    before = ask(project)
    project.write(file, swapped(project.files[file], one, other))
    assert ask(project) == ask(Project(project.files))
    assert before or ask(project)
