"""A program that makes and abandons calls as a test tells it to, one order at a time."""

import json

from tests.support.waiting import PATIENCE_SECONDS, wait_until

# An order is "crash", which kills every helper, or the name of a call for a new helper to make.
# `main` waits for each file that its arguments name, and the run ends with the last.
PROGRAM = """\
use Std.Sys.{Args}
extern module "support.py"
extern module "orders.erl"
tool Hang : { name: String } → String
tool Wait : String → ()
tool Order : () → String
extern fn on_hang(args: { name: String }) → String = BOUND
extern fn py_wait(file: String) → () = "support":"wait"
extern fn erl_order(nothing: ()) → String = "orders":"next"
actor Helper {
  state: (),
  message: Job = Do(String),
  init: fn(start: ()) = start,
  handle Do(name), _ ! {Tool<Hang>} = let _ = hang({ name: name }) in Stop,
} ! {Tool<Hang>}
actor Boss {
  state: (),
  message: Turn = Go,
  init: fn(start: ()) ! {Send<Turn>} = send(self(), Go),
  handle Go, s ! {Tool<Order>, Spawn<Job>, Send<Job>, Send<Turn>} =
    let name = order(()) in
    if name == "crash" then crash!("gave up")
    else (send(spawn(Helper, ()), Do(name)); send(self(), Go); Continue(s)),
} ! {Tool<Order>, Spawn<Job>, Send<Job>, Send<Turn>}
supervisor Top {
  strategy: one_for_one, intensity: 1000, period: 60,
  children: [{ id: boss, actor: Boss, start_args: (), restart: permanent }],
}
fn wait_for(files: List<String>) → () ! {Tool<Wait>} =
  match files { [] → (), [file, ..rest] → wait(file); wait_for(rest) }
fn main() → () ! {Install, Supervise, Tool<Args>} =
  install { Tool<Hang> → on_hang, Tool<Order> → erl_order } in
  supervise(Top); handle { Tool<Wait> → py_wait } in wait_for(args(()))
"""
ORDERS = """\
-module(orders).
-export([next/1]).
next(_) ->
    case lists:sort(filelib:wildcard("order-*")) of
        [] -> timer:sleep(5), next(ok);
        [File | _] -> {ok, Order} = file:read_file(File), ok = file:delete(File), Order
    end.
"""
SUPPORT = """\
import os, time
def note(event):
    with open("events", "a") as events:
        events.write(event + "\\n")
def wait(file):
    note(f"waiting for {file}")
    while not os.path.exists(file):
        time.sleep(0.01)
"""


class Abandoning:
    """Tools note what happens to them in the file `events`, a line each."""

    def __init__(self, hird, python="", bound='"support":"hang"', modules="", files=("end",)):
        self.folder = hird.cwd
        self._orders = 0
        (self.folder / "app.hird").write_text(PROGRAM.replace("BOUND", bound) + modules, "utf-8")
        (self.folder / "orders.erl").write_text(ORDERS)
        (self.folder / "support.py").write_text(SUPPORT + python)
        for name in ("events", "log"):
            (self.folder / name).touch()
        with open(self.folder / "stderr", "w") as stderr:
            command = ("run", "app.hird", "--audit-file", "log", "--", *files)
            self.process = hird.start(*command, stderr=stderr)
        self.await_events(f"waiting for {files[0]}")

    def events(self):
        return (self.folder / "events").read_text().splitlines()

    def stderr(self):
        return (self.folder / "stderr").read_text("utf-8")

    def results(self, tool):
        lines = (self.folder / "log").read_text().split("\n")[:-1]
        return [each["result"]["ok"] for each in map(json.loads, lines) if each["tool"] == tool]

    def await_events(self, *events):
        def seen():
            assert self.process.poll() is None, self.stderr()
            return set(events) <= set(self.events())

        wait_until(seen, events)

    def order(self, *orders):
        for order in orders:
            self._orders += 1
            (self.folder / "draft").write_text(order)
            (self.folder / "draft").rename(self.folder / f"order-{self._orders:05}")

    def release(self, file):
        (self.folder / file).touch()

    def end(self):
        self.release("end")
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.stderr()
