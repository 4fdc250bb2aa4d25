"""Unused code is deleted only on request, and no effect goes with it."""

import json
import re

import pytest

ALL = "remove-unused-import,remove-unused-local,remove-unused-declaration"
LIB = "pub fn a() = 1\npub fn b() = 2\npub fn c() = 3\npub tool Pay : Int → Int\n"
UNTIDY = "use Lib\n\nfn old() → Int = 1\n\npub fn f() → Int = let n = 1 in 2\n"

DELETIONS = [
    "«use Lib\n\n|»pub fn f() = 1\n",
    "use Lib.{«a, |»b«, c|»}\npub fn f() = b()\n",
    "use Lib.{\n  a, // kept\n«  b,\n|»}\npub fn f() = a()\n",
    "// A note.\n«use Lib.{a, b}\n|»pub fn f() = 1\n",
    "use Lib.{Pay}\npub fn f() ! {Tool<Pay>} = let «paid|_» = pay(1) in ()\n",
    "use Lib.{Pay}\npub fn f() ! {Tool<Pay>} = let «paid|_» = [{ n: pay(1) }] in ()\n",
    'pub fn f() = let «x|_» = 1 / 0 in let «y|_» = crash!("no") in 1\n',
    "pub fn f() =\n«  let a = 1 in\n  let b = [a] in\n|»  2\n",
    "pub fn f() = («let a = 1 in |»2)\n",
    "pub fn f() = 2 * let «a|_» = 1 in 3 + 4\n",
    "pub fn f(x: Int) = let «n|_»: Int = x in 1\n",
    "pub fn f(xs: List<Int>) = match xs { [«x|_», ..«rest|_»] → 1, [] → 0 }\n",
    "pub fn f(p: { a: Int, b: Int }) = let { a«|: _», b: «c|_» } = p in 1\n",
    "pub fn f(xs: List<Int>) = match xs { [«x|_»] | [_, «x|_»] → 1, _ → 0 }\n",
    "use Lib.{Pay}\npub fn f() ! {Tool<Pay>} = let «paid|_» = 1 |> pay in ()\n",
    'use Lib.{Pay}\npub fn f() ! {Tool<Pay>} = let «said|_» = "\\{pay(1)}" in ()\n',
    "pub fn f() = 1\n\n«// Its doc.\nfn g() =\n  2\n\n|»pub fn h() = 3\n",
    "pub fn f() = 1\n«\nfn ping() → Int = pong()\n\nfn pong() → Int = ping()\n|»",
    "«use Lib\n\ntype T = T\n\nfn g() = (T, Lib.a())\n\n|»pub fn f() = 1\n",
    "pub fn f() = 1« fn g() = 2|» // a note\n",
    "pub fn f() = 1\n«fn g() = 2|»",
]


def codes(answer):
    return [it["code"] for it in answer["diagnostics"]]


@pytest.mark.parametrize("marked", DELETIONS)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_what_is_deleted(folder, marked, mark, newline):
    before, after = (
        mark + re.sub(r"«([^|»]*)\|([^»]*)»", side, marked).replace("\n", newline)
        for side in (r"\1", r"\2")
    )
    folder.write(lib=LIB, app=before)
    assert all(it["plan"]["verified"] for it in folder.fix("--plan")["plans"])
    assert codes(folder.fix("--only", ALL)) == []
    assert folder.read("app") == after


def test_nothing_is_deleted_unless_only_names_it(folder):
    folder.write(lib=LIB, app=UNTIDY)
    (folder.path / "plan.json").write_text(json.dumps(folder.fix("--plan")))
    for flags in ([], ["--safe"], ["--allow", "all"], ["--allow", "all", "--apply", "plan.json"]):
        answer = folder.fix(*flags)
        assert (answer["ok"], codes(answer)) == (True, ["C0150", "C0152", "C0151"])
        assert folder.read("app") == UNTIDY
    assert "run with --only remove-unused-declaration,remove-unused-import" in folder.run("fix")[1]
    assert codes(folder.fix("--apply", "plan.json", "--only", "remove-unused-local")) == [
        "C0150",
        "C0152",
    ]
    assert codes(folder.fix("--safe", "--only", ALL)) == ["C0152"]


@pytest.mark.parametrize(
    "command",
    ["check", "check --format github", "check --json", "fix --dry-run", "fmt --check", "graph"],
)
def test_the_warnings_change_no_exit_status(folder, command):
    folder.write(app="fn old() → Int = 1\n")
    assert folder.run(*command.split())[0] == 0


def test_an_import_that_keeps_an_extern_module_in_the_program_stays(folder):
    folder.write(lib='extern module "glue.erl"\n' + LIB, app="use Lib.{a}\n")
    [left] = folder.fix("--only", ALL)["diagnostics"]
    assert "write `use Lib`" in left["help"]
    folder.write(app="use Lib.{a}\nuse Lib\npub fn f() = Lib.b()\n")
    assert codes(folder.fix("--only", ALL)) == []


def test_only_the_module_with_an_error_is_spared(folder):
    folder.write(lib=LIB, app=UNTIDY + 'pub fn g() → Int = ""\n', other="fn h() = 1\n")
    assert codes(folder.fix("--dry-run")) == ["C0001", "C0152"]
