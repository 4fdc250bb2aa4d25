"""`hird deps` on local repositories, and programs that run their dependencies' externs."""

import json
import shutil
import tomllib

import pytest

from tests.projects.shop import commit, manifest, write


def externs(name, answer):
    """The same file names in every package, and a helper that each imports as it is called."""
    return {
        "api.hird": f"""\
extern module "tools.py"
extern module "native/ffi.erl"

pub tool {name}Python : () → String
pub tool {name}Erlang : () → String

extern fn in_python(args: ()) → String = "tools":"ask"
extern fn in_erlang(args: ()) → String = "ffi":"ask"

pub fn ask() → String =
  handle {{ Tool<{name}Python> → in_python, Tool<{name}Erlang> → in_erlang }} in
    {name.lower()}_python(()) ++ {name.lower()}_erlang(())
""",
        "tools.py": "def ask():\n    import helpers\n    return helpers.ANSWER\n",
        "helpers.py": f"ANSWER = {answer!r}\n",
        "native/ffi.erl": "-module(ffi).\n-export([ask/1, own/0]).\n"
        f'ask(_) -> ffi:own().\nown() -> <<"{answer} ffi:">>.\n',
    }


def pins(folder):
    lock = tomllib.loads((folder / "hird.lock").read_text())
    return {entry["name"]: entry["commit"] for entry in lock.get("package", ())}


def test_a_program_runs_its_own_externs_and_those_of_a_git_dependency(hird, tmp_path):
    url, app = (tmp_path / "slack.git").as_uri(), tmp_path / "app"
    chat = {f"chat/{name}": text for name, text in externs("Slack", "theirs").items()}
    commit(tmp_path / "slack.git", {"hird.toml": manifest("slack"), **chat}, tag="v1.2")
    main = "use Api\nuse Slack.Chat.Api as S\n\nfn main() → () = let _ = Api.ask() ++ S.ask() in ()"
    write(app, externs("Own", "ours"))
    write(app, {"hird.toml": manifest("app", f'slack = {{ git = "{url}", tag = "v1.2" }}')})
    # The module `Api.Actor.Clerk` must not meet the actor `Clerk` of `Api`.
    write(app, {"main.hird": main, "api/actor/clerk.hird": "pub fn f() = 1"})
    assert hird("deps", cwd=app / "native").returncode == 0
    shutil.rmtree(tmp_path / "slack.git")

    run = hird("run", "--audit-file", "../log.jsonl", cwd=app / "native")
    assert run.returncode == 0, run.stderr
    records = map(json.loads, (app / "log.jsonl").read_text().splitlines())
    assert [(record["caller"], record["result"]["ok"]) for record in records] == [
        *(("Api.ask", "ours"), ("Api.ask", "ours ffi:")),
        *(("Slack.Chat.Api.ask", "theirs"), ("Slack.Chat.Api.ask", "theirs ffi:")),
    ]
    assert not (app / "_build/hird/hird@api@actor@clerk.beam").exists()
    assert str(tmp_path) not in (app / "_build/hird/hird@slack@chat@api.erl").read_text()
    replay = hird("run", "main.hird", "--replay", "log.jsonl", cwd=app)
    assert "agreed with all 4 calls" in replay.stderr


@pytest.fixture
def deps(hird, tmp_path):
    """Runs `hird deps` on a project that needs `entry`, with a cache of the test's own."""
    hird.env["HIRD_CACHE_DIR"] = str(tmp_path / "cache")

    def run(entry, *flags):
        write(tmp_path / "app", {"hird.toml": manifest("app", f"lib = {{ {entry} }}")})
        write(tmp_path / "app", {"main.hird": "use Lib.A\n\npub fn f() → Int = A.one()\n"})
        return hird("deps", "app", *flags)

    return run


def test_a_pin_holds_until_its_entry_changes_or_it_is_updated(hird, deps, tmp_path):
    lib, app, one = tmp_path / "lib", tmp_path / "app", "pub fn one() → Int = 1\n"
    base = commit(tmp_path / "base", {"hird.toml": manifest("base"), "b.hird": one})
    needs_base = manifest("lib", f'base = {{ git = "{tmp_path}/base" }}')
    first = commit(lib, {"hird.toml": needs_base, "a.hird": f"use Base.B\n{one}"}, tag="v1")
    assert deps('git = "../lib", branch = "trunk"').returncode == 0
    assert pins(app) == {"base": base, "lib": first}

    second = commit(lib, {"hird.toml": manifest("lib"), "a.hird": one.replace("one", "two")})
    shutil.rmtree(tmp_path / "cache")
    assert "C0161" in hird("check", "app").stderr
    assert "up to date" in deps('git = "../lib", branch = "trunk"').stderr
    assert hird("check", "app").returncode == 0
    deps('git = "../lib", branch = "trunk"', "--update", "lib")
    assert pins(app) == {"lib": second}
    assert "`one`" in hird("check", "app").stderr

    deps('git = "../lib", tag = "v1"')
    assert pins(app)["lib"] == first
    (app / "hird.lock").write_text("<<<<<<< HEAD\n")
    deps(f'git = "../lib", rev = "{second[:8]}"')
    assert pins(app) == {"lib": second}


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('git = "../absent"', "cannot fetch `lib`"),
        ('git = "../lib", tag = "trunk"', "has no tag `trunk`"),
        ('git = "../lib", branch = "--help"', "has no branch `--help`"),
        ('git = "../lib", rev = "0123456"', "has no rev `0123456`"),
        ('git = "../lib"', "leads out of the repository"),
    ],
)
def test_what_cannot_be_fetched_is_an_error_and_leaves_no_lock(deps, tmp_path, entry, complaint):
    commit(tmp_path / "lib", {"hird.toml": manifest("lib", 'other = { path = "../other" }')})
    run = deps(entry)
    assert (run.returncode, "error[C0161]" in run.stderr) == (1, True)
    assert complaint in run.stderr
    assert "hird.toml:5:1" in run.stderr
    assert not (tmp_path / "app/hird.lock").exists()
