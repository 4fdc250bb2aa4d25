"""`add-import` and `make-public`."""

import pytest

from hird_queries.repairs.importing import Wanted, import_edits
from tests.repairs.name_repairs import offered, program, repaired

LIB = """\
pub fn helper() → Int = 1
pub fn other() → Int = 2
pub type Shape = Circle | Square
pub type Tag = Tag(Int)
pub effect Log
pub tool ReadFile : String → String
pub actor Worker {
  state: Int,
  message: Job = Get(ReplyTo<Int>),
  init: fn(n: Int) = n,
  handle Get(to), n ! {Send<Int>} = reply(to, n); Continue(n),
} ! {Send<Int>}
pub supervisor Crew {
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{ id: worker, actor: Worker, start_args: 0, restart: permanent }],
}
"""
TEAM = """supervisor Team {
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{ id: worker, actor: Worker, start_args: 0, restart: permanent }],
}"""
ASK = "fn f(p: Pid<Q.Job>) → Int ! {Send<Q.Job>, Await<Int>} = request(p, %s)"
USER = "fn f() → Int = helper()"


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (USER, "use Lib.{helper}"),
        ('fn f() → String ! {Tool<Q.ReadFile>} = read_file("a")', "use Lib.{ReadFile}"),
        ("fn f(s: List<Shape>) → Int = 1", "use Lib.{Shape}"),
        ("fn f(s: Q.Shape) → Int = match s { Circle → 1, _ → 2 }", "use Lib.{Circle}"),
        ("fn f(g: Int → Int ! {Log}) → Int = 1", "use Lib.{Log}"),
        ("fn f() → Pid<Q.Job> ! {Spawn<Q.Job>} = spawn(Worker, 1)", "use Lib.{Worker}"),
        (ASK % "(Get)", "use Lib.{Get}"),
        (TEAM, "use Lib.{Worker}"),
        ("fn f() → () ! {Supervise} = supervise(Crew)", "use Lib.{Crew}"),
        ("fn f() → Int = Lib.helper()", "use Lib"),
        ("fn f(s: Lib.Shape) → Int = 1", "use Lib"),
        ("fn f(s: Q.Shape) → Int = match s { Lib.Circle → 1, _ → 2 }", "use Lib"),
        ("fn f(g: Int → Int ! {Lib.Log}) → Int = 1", "use Lib"),
        (ASK % "Lib.Get", "use Lib"),
    ],
)
def test_each_kind_of_name_is_imported(body, line):
    text = repaired("add-import", f"use Lib as Q\n{body}", lib=LIB)
    assert text == f"use Lib as Q\n{line}\n{body}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "use Lib.{helper}\n"),
        ("\ufeff// Doc.\n", "\ufeffuse Lib.{helper}\n// Doc.\n"),
        ("module App // why\r\n\r\n", "module App // why\r\nuse Lib.{helper}\r\n\r\n"),
        ("module App /* a\nb */\n", "module App /* a\nb */\nuse Lib.{helper}\n"),
        ("module App ", "module App\nuse Lib.{helper}\n "),
        ("use Lib.{other}\nuse Lib\n", "use Lib.{other, helper}\nuse Lib\n"),
        ("use Lib.{ other, }\n", "use Lib.{ other, helper, }\n"),
        ("use Lib.{\n\tother // why\n}\n", "use Lib.{\n\tother, // why\n\thelper\n}\n"),
        ("use Lib.{\r\n  other,\r\n}\r\n", "use Lib.{\r\n  other,\r\n  helper,\r\n}\r\n"),
    ],
)
def test_the_import_sits_like_its_neighbours(before, after):
    assert repaired("add-import", before + USER, lib=LIB) == after + USER


def test_a_use_that_ends_the_file_gains_a_line_break():
    text = repaired("add-import", f"{USER}\nuse Lib", lib=LIB)
    assert text == f"{USER}\nuse Lib\nuse Lib.{{helper}}"


@pytest.mark.parametrize(
    ("app", "others"),
    [
        (USER, {"lib": LIB, "more": "pub fn helper() → Int = 3"}),
        (USER, {"lib": "fn helper() → Int = 3"}),
        (USER, {"lib": f"use Mid\n{LIB}", "mid": "use App"}),
        (USER, {"2nd": LIB}),
        ("fn f() → Int = Shape", {"lib": LIB}),
        ("fn f() → Int = App.f()", {}),
        ("type Tag = Mine\nfn f() = Tag(1)", {"lib": LIB}),
        ("use Lib.{Worker}\nfn f() = spawn(Worker)", {"lib": LIB}),
        ("fn f(p: a) = request(p, helper)", {"lib": LIB}),
    ],
)
def test_no_import_is_offered(app, others):
    assert not offered("add-import", app, **others)


def test_several_names_share_one_line_and_known_ones_need_no_edit():
    project = program("use Lib as Q\nuse More.{x}\n", lib=LIB, more="pub fn x() → Int = 1")
    wanted = [Wanted("Lib", "value", "read_file"), Wanted("Lib", "effect", "Log")]
    known = [Wanted("More", "value", "x")]
    assert import_edits(project.db, "App", known) == []
    (edit,) = import_edits(project.db, "App", [*wanted, Wanted("Lib", "type", "ReadFile"), *known])
    assert edit.text == "use Lib.{Log, ReadFile}\n"


def test_the_offer_follows_an_edit_of_the_exporter():
    project = program(USER, lib=LIB)
    wanted = [Wanted("Lib", "value", "helper")]
    assert import_edits(project.db, "App", wanted)
    project.write("lib.hird", f"use App\n{LIB}")
    assert import_edits(project.db, "App", wanted) is None


@pytest.mark.parametrize(
    ("app", "private"),
    [
        ("use Lib.{helper}", "fn helper() → Int = 1"),
        ("use Lib.{Circle}", "type Shape = Circle"),
        ("use Lib as Q\nfn f() → Int = Q.helper()", "fn helper() → Int = 1"),
        ("use Lib\nfn f(s: Lib.Shape) → Int = 1", "type alias Shape = Int"),
        ("use Lib\nfn f(g: Int → Int ! {Lib.Log}) → Int = 1", "effect Log"),
        ("use Lib\nfn f() = Lib.read_file", "tool ReadFile : String → String"),
    ],
)
def test_pub_goes_on_the_declaration(app, private):
    text = repaired("make-public", app, lib=f"// Doc.\n{private}", read="lib")
    assert text == f"// Doc.\npub {private}"


@pytest.mark.parametrize(
    ("app", "lib"),
    [
        ("use Lib.{Token}", "pub opaque type Secret = Token"),
        ("use Lib\nfn f() = Lib.Token", "pub opaque type Secret = Token"),
        ("use Lib.{read_file}", "tool ReadFile : String → String"),
        ("use Lib\nfn f() = Lib.Shape", "type Shape = Circle"),
        ("use Absent.{helper}", "fn helper() → Int = 1"),
    ],
)
def test_pub_is_not_offered_where_it_would_not_help(app, lib):
    assert not offered("make-public", app, lib=lib)


@pytest.mark.parametrize(
    ("flags", "members"), [((), "helpr, helper, other"), (("--allow", "guess"), "helper, other")]
)
def test_a_misspelt_member_is_never_imported_twice(hird, tmp_path, flags, members):
    (tmp_path / "lib.hird").write_text(LIB, encoding="utf-8")
    app = tmp_path / "app.hird"
    app.write_text(f"use Lib.{{helpr, other}}\n{USER}", encoding="utf-8")
    hird("fix", "--no-daemon", *flags, str(app))
    assert app.read_text(encoding="utf-8") == f"use Lib.{{{members}}}\n{USER}"


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ('fn f() = print({ text: "a" })', True),
        ("fn f() = now(())", True),
        ("fn f() = Ok(1)", True),
        ("fn f() → Int = now()", False),
        ("fn f() → Int = random(1, 6)", False),
        ("fn f() → Int = env.size", False),
        ("fn f(arg: Int) → Int = args", False),
        ("type Kind = Test\nfn f() → Kind = Text", False),
    ],
)
def test_a_standard_name_is_imported_only_if_that_is_the_plain_reading(body, meant):
    assert offered("add-import", body) == meant
