"""The tools of `Std.Sys`, in whole runs."""

import json
import os
import time

import pytest

USES = "use Std.List\nuse Std.Sys.{Print, Sleep, Now, Random, Args, Env}\n"


@pytest.fixture
def run(hird, tmp_path):
    def run_main(row, body, *arguments, declarations="", **options):
        main = f"fn main() → () ! {{{row}}} = {body}\n"
        (tmp_path / "app.hird").write_text(USES + declarations + main, encoding="utf-8")
        return hird("run", *arguments, **options)

    return run_main


def results(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["result"]["ok"] for line in done.stdout.split("\n")[:-1]]


def printed(done):
    return [line for line in done.stderr.split("\n")[:-1] if not line.startswith("compiled ")]


@pytest.mark.parametrize("mode", [[], ["--no-daemon"]])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_arguments_arrive_and_print_as_given(run, mode, locale):
    given = ["ð 🙂", "", "--help", "-extra", "--", "~p $HOME"]
    body = "List.each(args(()), \\text → print({ text: text }))"
    env = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run("Tool<Args>, Tool<Print>", body, *mode, "--", *given, env=env)
    assert results(done)[0] == printed(done) == given


def test_env_gives_the_users_own_variables(run):
    names = ["WORD", "BLANK", "LATIN", "odd.ð", "PATH", "ROOTDIR", "UNSET", "", "WORD=þ"]
    listed = json.dumps(names, ensure_ascii=False)
    body = f"List.each({listed}, \\name → let _ = env({{ name: name }}) in ())"
    env = {"WORD": "þ", "BLANK": "", "LATIN": os.fsdecode(b"\xe9"), "ROOTDIR": None, "UNSET": None}
    env["odd.ð"] = "odd"
    found = [option["args"] for option in results(run("Tool<Env>", body, env=env))]
    assert found == [["þ"], [""], ["é"], ["odd"], [os.environ["PATH"]], [], [], [], []]


def test_sleep_moves_the_clock_and_a_negative_one_is_over_at_once(run):
    body = "let _ = now(()) in sleep({ ms: -9999999 }); sleep({ ms: 30 }); let _ = now(()) in ()"
    start = time.time_ns() // 10**6
    before, _, _, after = results(run("Tool<Now>, Tool<Sleep>", body))
    assert start <= before <= after - 30 <= time.time_ns() // 10**6


def test_random_stays_below_its_bound(run):
    draw = "List.each(List.range(0, 200), \\_ → let _ = random({ below: 3 }) in ())"
    only, *drawn = results(run("Tool<Random>", f"let _ = random({{ below: 1 }}) in {draw}"))
    assert (only, set(drawn)) == (0, {0, 1, 2})


@pytest.mark.parametrize("bound", [0, -1])
def test_random_with_nothing_to_choose_from_crashes_at_the_call(run, bound):
    done = run("Tool<Random>", f"let _ = random({{ below: {bound} }}) in ()")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"at least 1, not {bound}\n  at app.hird:3" in done.stderr


ECHO = """\
actor Echo {
  state: Int, message: Ask = Say(ReplyTo<Int>), init: fn(n: Int) = n,
  handle Say(asker), n ! {Tool<Print>, Send<Int>} =
    print({ text: "actor" }); reply(asker, n); Continue(n),
} ! {Tool<Print>, Send<Int>}
fn loud(line: { text: String }) → () ! {Tool<Print>} = print({ text: line.text ++ "!" })
"""


def test_handle_and_install_come_before_the_built_in_handler(run):
    body = """let echo = spawn(Echo, 0) in
      let _ = request(echo, Say) in
      (handle { Tool<Print> → \\_ → () } in print({ text: "mocked" }));
      (handle { Tool<Print> → loud } in print({ text: "wrapped" }));
      install { Tool<Print> → \\_ → () } in let _ = request(echo, Say) in ()"""
    row = "Tool<Print>, Spawn<Ask>, Send<Ask>, Await<Int>, Install"
    done = run(row, body, declarations=ECHO)
    assert (len(results(done)), printed(done)) == (5, ["actor", "wrapped!"])


def test_an_actor_needs_no_install(run):
    body = "let _ = request(spawn(Echo, 0), Say) in ()"
    done = run("Spawn<Ask>, Send<Ask>, Await<Int>", body, declarations=ECHO)
    assert printed(done) == ["actor"]


def test_a_replay_neither_waits_nor_prints_and_a_resume_does_only_what_is_left(run, tmp_path):
    row, log = "Tool<Print>, Tool<Sleep>", tmp_path / "log.jsonl"
    body = 'print({ text: "one" }); sleep({ ms: 0 }); print({ text: "two" })'
    assert printed(run(row, body, "--audit-file", log)) == ["one", "two"]
    records = log.read_text().replace('"ms":0', '"ms":36000000').splitlines(keepends=True)
    body = body.replace("ms: 0", "ms: 36000000")

    log.write_text("".join(records))
    replayed = run(row, body, "--replay", log)
    assert len(results(replayed)) == 3
    assert not {"one", "two"} & set(printed(replayed))

    log.write_text("".join(records[:2]))
    resumed = run(row, body, "--resume", log)
    assert {"one", "two"} & set(printed(resumed)) == {"two"}
    assert (resumed.returncode, len(log.read_text().splitlines())) == (0, 3)
