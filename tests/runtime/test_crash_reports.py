"""What a user reads when a program goes wrong: the cause and its place, in Hirð's words."""

import pytest

PRELUDE = """\
module Mishap
extern module "scales.erl"
type Short = Short(Int, String)
tool Weigh : { bin: Int } → { grams: List<Int> }
extern fn sloppy(args: { bin: Int }) → { grams: List<Int> } = "scales":"sloppy"
extern fn broken(args: { bin: Int }) → { grams: List<Int> } = "scales":"broken"
fn square(x: Float) → Float = x * x
actor Clerk {
  state: Int,
  message: ClerkMsg = Count(ReplyTo<Int>) | Ignore(ReplyTo<Int>),
  init: fn(n: Int) = 100 / n,
  handle Count(back), n ! {Tool<Weigh>, Send<Int>} =
    let _ = weigh({ bin: n }) in reply(back, n); Continue(n),
  handle Ignore(_), n = Continue(n),
} ! {Tool<Weigh>, Send<Int>}
"""
SCALES = """\
-module(scales).
-export([sloppy/1, broken/1]).
sloppy(_) -> #{grams => [1, 2.5]}.
broken(_) -> error(unplugged).
"""
ASKS = "{Spawn<ClerkMsg>, Send<ClerkMsg>, Await<Int>}"
CASES = {
    "uncaught_error": (
        "{Exn<Short>}",
        'raise(Short(3, "ð"))',
        """\
hird: runtime error: uncaught error Short(3, "ð") of type Mishap.Short
  at mishap.hird:17, in main
""",
    ),
    "overflow": (
        "{}",
        f"if square(1{'0' * 200}.0) > 0.0 then () else ()",
        """\
hird: runtime error: arithmetic with no finite result
  at mishap.hird:7, in main
""",
    ),
    "huge_int": (
        "{}",
        "let twice = λf → λn → f(f(n)) in"
        " if twice(twice(twice(twice(twice(λn → n * (n + n))))))(2) > 0 then () else ()",
        """\
hird: runtime error: an Int grew too large for this Erlang/OTP release (system_limit)
  at mishap.hird:16, in main
""",
    ),
    "wrong_result": (
        "{}",
        "handle { Tool<Weigh> → sloppy } in let _ = weigh({ bin: 1 }) in ()",
        """\
hird: runtime error: the handler of Weigh returned a value of the wrong type \
{handler_result, weigh, …}
  expected Int at .grams[1], found 2.5
  at mishap.hird:17, in main
""",
    ),
    "extern_crash": (
        "{}",
        "handle { Tool<Weigh> → broken } in let _ = weigh({ bin: 1 }) in ()",
        """\
hird: runtime error: unplugged
  in the extern scales:broken (scales.erl:4), serving Weigh
  at mishap.hird:17, in main
""",
    ),
    "init_crash": (
        "{Spawn<ClerkMsg>}",
        "let _ = spawn(Clerk, 0) in ()",
        """\
hird: actor Clerk crashed: division by zero
  at mishap.hird:11, in init
hird: runtime error: the init of Clerk crashed: division by zero
  at mishap.hird:17, in main
""",
    ),
    "timeout": (
        ASKS,
        "let _ = request(spawn(Clerk, 1), Ignore, 5) in ()",
        """\
hird: runtime error: the request Ignore failed: timeout, no reply within 5 ms
  at mishap.hird:17, in main
""",
    ),
    "unhandled_tool": (
        ASKS,
        "let _ = request(spawn(Clerk, 1), Count) in ()",
        """\
hird: actor Clerk crashed: no handler for the tool Weigh, called by Clerk.handle_msg/Count \
{unhandled_tool, weigh}
  at mishap.hird:13, while handling Count
  A `handle` block serves only its own process: an actor needs an `install` arm.
hird: runtime error: the request Count failed: the actor crashed: no handler for the tool Weigh, \
called by Clerk.handle_msg/Count {unhandled_tool, weigh}
  at mishap.hird:17, in main
""",
    ),
}


@pytest.mark.parametrize(("row", "body", "report"), CASES.values(), ids=CASES)
def test_the_report_names_the_cause_and_the_line(hird, tmp_path, row, body, report):
    source = f"{PRELUDE}fn main() → () ! {row} =\n  {body}\n"
    (tmp_path / "mishap.hird").write_text(source, encoding="utf-8")
    (tmp_path / "scales.erl").write_text(SCALES)
    result = hird("run", "mishap.hird")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr[result.stderr.find("hird: ") :] == report
