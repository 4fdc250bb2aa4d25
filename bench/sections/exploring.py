"""Schedules a second under `hird test --explore`."""

from statistics import median

from bench.harness import Bench, run
from bench.results import Findings, Target, number, table

MODES = {"`--explore`": (), "`--explore --faults`": ("--faults",)}
SCHEDULES_FOR_A_RUN = 500
WANTED_A_SECOND = 500

SOURCE = """\
use Std.List
use Std.Test
tool Note : Int -> ()

actor Counter {
  state: Int,
  message: CounterMsg = Add(ReplyTo<Int>),
  init: fn() = 0,
  handle Add(asker), n ! {..} = reply(asker, n + 1); Continue(n + 1),
} ! {..}

actor Client {
  state: Pid<CounterMsg>,
  message: ClientMsg = Bump,
  init: fn(counter: Pid<CounterMsg>) = counter,
  handle Bump, counter ! {..} = note(request(counter, Add)); Continue(counter),
} ! {..}

test "three actors" =
  install { Tool<Note> -> \\_ -> () } in
  let counter = spawn(Counter) in
  let clients = [spawn(Client, counter), spawn(Client, counter)] in
  List.each([1, 2, 3], \\_ -> List.each(clients, \\client -> send(client, Bump)));
  Test.settle();
  Test.that(List.length(Test.calls(note)) >= 6)
"""


def measure(bench: Bench) -> Findings:
    folder = bench.folder()
    (folder / "counting.hird").write_text(SOURCE)
    run(folder, bench.hird, "test")
    count = SCHEDULES_FOR_A_RUN * bench.scale.fast_runs
    command = (bench.hird, "test", "--explore", str(count))
    rates = {
        mode: count
        / median(run(folder, *command, *options).seconds for _ in range(bench.scale.slow_runs))
        for mode, options in MODES.items()
    }
    work = f"{WANTED_A_SECOND} schedules of a test with three actors"
    target = Target(work, WANTED_A_SECOND / rates["`--explore`"], "a second", 1.0, "at most", 1)
    blocks = [
        f"""Two clients each make three requests of a counter, and a tool call after each. The time
        is that of the whole `hird test`, for {count:,} schedules.""",
        table(["Run", "Schedules a second"], [[mode, number(it)] for mode, it in rates.items()]),
    ]
    return Findings("Exploring", blocks, [target])
