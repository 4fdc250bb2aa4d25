"""What an edit checks again. Each test also holds the answer to that of a fresh database."""

import pytest

from hird_queries.infer.declarations import checked_in
from hird_queries.syntax.parse import parse

CORE = """\
pub type Shape = Dot | Line(Int)
pub type alias Size = Int
pub fn base() → Size = 7
pub fn guess(n: Int) = n + 1
fn double() → Int = base() + base()
fn unrelated() → String = "x"
"""
USER = """\
use Core
use Core.{Shape, Dot, Line}
fn total() → Int = Core.base() + 1
fn guessed() → Int = Core.guess(1)
fn length(s: Shape) → Int = match s { Dot → 0, Line(n) → n }
fn dot() → Shape = Dot
fn faulty() → Int = later()
"""


@pytest.fixture
def edit(project):
    project.write("core.hird", CORE)
    project.write("user.hird", USER)
    project.check()

    def checked_after(name, old, new):
        project.replace(name, old, new)
        with project.trace() as ran:
            diagnostics = project.check(unused=True)
        assert diagnostics == project.check_from_scratch(unused=True)
        return sorted(f"{decl.module}.{decl.name}" for decl in checked_in(ran))

    return checked_after


def test_a_body_edit_checks_one_declaration(edit):
    assert edit("core.hird", "= 7", "= 700") == ["Core.base"]


def test_a_broken_body_keeps_its_callers_unchecked(edit):
    assert edit("core.hird", "= 7", "= 7 +") == ["Core.base"]


def test_moving_lines_checks_and_parses_nothing_but_moves_diagnostics(project, edit):
    before = project.check()[0].diagnostic.start
    project.write("user.hird", "// a note\n\n" + USER)
    with project.trace() as ran:
        assert project.check()[0].diagnostic.start == before + len("// a note\n\n")
    assert (checked_in(ran), ran.keys_of(parse)) == (set(), [])


def test_reordering_declarations_checks_nothing(edit):
    both = 'fn double() → Int = base() + base()\nfn unrelated() → String = "x"\n'
    assert edit("core.hird", both, "".join(reversed(both.splitlines(True)))) == []


def test_a_signature_edit_checks_only_its_users(edit):
    assert edit("core.hird", "base() → Size = 7", "base() → Float = 7.0") == [
        "Core.base",
        "Core.double",
        "User.total",
    ]


def test_respelling_a_signature_checks_no_user(edit):
    assert edit("core.hird", "base() → Size", "base() -> Int") == ["Core.base"]


def test_an_inferred_body_reaches_callers_only_through_its_type(edit):
    assert edit("core.hird", "n + 1", "n + 2") == ["Core.guess"]
    assert edit("core.hird", "n + 2", "n > 2") == ["Core.guess", "User.guessed"]


def test_a_new_constructor_checks_matches_but_not_uses_of_its_siblings(edit):
    assert edit("core.hird", "Line(Int)", "Line(Int) | Arc") == ["Core.Shape", "User.length"]


def test_a_failed_lookup_is_a_dependency(project, edit):
    added = edit("user.hird", "fn dot()", "fn later() → Int = 1\nfn dot()")
    assert added == ["User.faulty", "User.later"]
    assert project.check() == ()


def test_a_body_edit_does_not_even_verify_other_modules(project, edit):
    def verified():
        return project.db.stats()["check_declaration"].reused

    before = verified()
    edit("core.hird", "= 7", "= 8")
    assert verified() - before <= CORE.count("\n")


def test_a_generic_body_reaches_its_callers_only_if_it_needs_other_types(project, edit):
    project.write(
        "kit.hird",
        "tool Keep<a> : a → ()\n"
        "pub fn kept(x: a, y: b) → b = handle { Tool<Keep> → λ_ → () } in keep([x]); y\n",
    )
    project.write("app.hird", "use Kit\nfn run() → Int = Kit.kept([1], λn → n + 1)(1)\n")
    project.check()
    assert edit("kit.hird", "[x]", "[x, x]") == ["Kit.kept"]
    assert edit("kit.hird", "[x, x]", "(x, y)") == ["App.run", "Kit.kept"]
    assert "C0032" in [it.diagnostic.code for it in project.check()]


def test_a_need_for_a_type_is_passed_along_a_long_chain(project):
    links = [f"fn f{n + 1}(x: a) → () ! {{Tool<Keep>}} = f{n}([x])\n" for n in range(100)]
    start = "tool Keep<a> : a → ()\nfn f0(x: a) → () ! {Tool<Keep>} = keep(x)\n"
    project.write("a.hird", start + "".join(links) + "pub fn run() ! {Tool<Keep>} = f100(not)")
    assert [it.diagnostic.code for it in project.check()] == ["C0032"]
