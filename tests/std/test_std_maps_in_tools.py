"""A `Map` in a tool's signature: in the log, in each kind of extern, and in a replay."""

import json

APP = """\
use Std.List
use Std.Map
use Std.Map.{Map}
extern module "maps.py"
extern module "native.erl"
type Colour = Red | Grey(Int)
type Namesake = Map({ n: Int })
type alias All = {
  by_int: Map<Int, Map<String, Float>>,
  by_colour: Map<(Colour, Bool), ()>,
  by_record: Map<{ n: Int }, Namesake>,
}
tool Echo : All → All
tool Ask<t> : () → t ! {Exn<Map<Int, Int>>}
tool Grow : Map<String, Int> → Map<String, Int>
extern fn py_echo(args: All) → All = "maps":"echo"
extern fn py_ask(args: ()) → t ! {Exn<Map<Int, Int>>} = "maps":"ask"
extern fn erl_grow(args: Map<String, Int>) → Map<String, Int> = "native":"grow"
fn main() → () =
  handle {
    Tool<Echo> → py_echo, Tool<Ask> → py_ask, Tool<Grow> → erl_grow,
    Exn<Map<Int, Int>> → λe → if Map.get(e, 1) == Some(3) then () else crash!("wrong error"),
  } in
  let all = {
    by_int: Map.from_list(List.map(List.range(0, 40), λn → (n, Map.from_list([("x", 0.5)])))),
    by_colour: Map.from_list([((Grey(1), True), ()), ((Red, False), ())]),
    by_record: Map.from_list([({ n: 1 }, Map({ n: 2 }))]),
  } in
  if echo(all) != all then crash!("changed") else
  let _ = grow(ask(())) in
  let _: Int = ask(()) in ()
"""
PYTHON = """\
from hird_tools import Ctor, ToolError, mismatch
def echo(**given):
    assert list(given["by_int"].items()) == [(n, {"x": 0.5}) for n in range(40)]
    assert given["by_colour"] == {(Ctor("Grey", 1), True): None, (Ctor("Red"), False): None}
    assert given["by_record"] == [({"n": 1}, Ctor("Map", {"n": 2}))]
    return given
def ask(result_schema):
    if mismatch({"b": 1}, result_schema):
        raise ToolError([[1, 2], [1, 3]])
    assert mismatch({"b": "one"}, result_schema)
    return {"b": 1}
"""
ERLANG = '-module(native).\n-export([grow/1]).\ngrow({map, M}) -> {map, M#{<<"a">> => 2}}.\n'


def test_a_map_crosses_tools_and_replays_in_any_order(hird, tmp_path):
    for name, text in {"app.hird": APP, "maps.py": PYTHON, "native.erl": ERLANG}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    live = hird("run")
    assert live.returncode == 0, live.stderr
    results = [json.loads(line)["result"] for line in live.stdout.splitlines()]
    assert results[1:] == [{"ok": [["b", 1]]}, {"ok": [["a", 2], ["b", 1]]}, {"err": [[1, 3]]}]

    def replay(old, new):
        assert old in live.stdout
        (tmp_path / "log.jsonl").write_text(live.stdout.replace(old, new))
        return hird("run", "--replay", "log.jsonl")

    swapped = replay('[0,[["x",0.5]]],[1,[["x",0.5]]]', '[1,[["x",0.5]]],[0,[["x",0.5]]]')
    assert swapped.returncode == 0, swapped.stderr
    assert "at result.ok: a key of the map is repeated" in replay('["a",2]', '["b",2]').stderr
