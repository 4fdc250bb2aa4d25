"""`Json.encode` and `Json.decode`: what the checker admits, and what a run makes of it."""

import json

import pytest

PRELUDE = """\
use Std.Json
use Std.Json.{Json, DecodeError}
use Std.Map
use Std.Map.{Map}
use Std.Sys.{Print}
type Colour = Red | Grey(Int)
type Tree<a> = Leaf | Node(Tree<a>, a)
type alias Order = { id: Int, lines: List<{ price: Float, note: Option<String> }> }
pub opaque type Own = Own(Int)
"""
RUN = """
fn again(text: String, _like: Option<a>) → String =
  handle { Exn<DecodeError> → Json.explain } in
  let value: a = Json.decode(text) in
  let same: a = Json.into(Json.of(value)) in
  if same == value then Json.encode(value) else "differs"
tool Ask<t> : String → t ! {Exn<DecodeError>}
fn main() → () ! {Tool<Print>, Exn<DecodeError>} =
  CASES
  let show = λx → Json.encode(x) in
  let asked: List<Bool> = handle { Tool<Ask> → Json.decode } in ask("[true]") in
  print({ text: show(asked) ++ show(1.0) ++ show([]) ++ show(None) ++ show(Map.empty()) });
  let _: Int = Json.decode("") in ()
"""
SAME = [
    ("((), Bool, Int, Float, String)", '[null,false,-123456789012345678901,0.5,"ð\\n\\""]'),
    ("List<Colour>", '["Red",{"ctor":"Grey","args":[3]}]'),
    ("Tree<Option<Int>>", '{"ctor":"Node","args":["Leaf",null]}'),
    ("List<Option<Option<Int>>>", '["None",{"ctor":"Some","args":[null]}]'),
    ("Option<()>", '{"ctor":"Some","args":[null]}'),
    ("Map<Colour, Json>", '[["Red",{"b":1,"a":[2.5]}]]'),
    ("Own", '{"ctor":"Own","args":[1]}'),
]
CASES = [(type_, text, text) for type_, text in SAME] + [
    (
        "Order",
        ' {"lines": [{"price": 2}], "id": 1, "id": 7.0, "more": 0}',
        '{"id":7,"lines":[{"note":null,"price":2.0}]}',
    ),
    ("Map<String, Int>", '{"b":1,"a":2}', '{"a":2,"b":1}'),
    (
        "Order",
        '{"id":1,"lines":[{"price":1},{"price":"free"}]}',
        'at $.lines[1].price: expected Float, found "free"',
    ),
    ("Order", '{"lines":[]}', "at $.id: missing; expected Int"),
    ("Map<String, Int>", '{"a":1.5}', "at $.a: expected Int, found 1.5"),
    ("Map<String, Int>", '"a"', 'at $: expected Map<String, Int>, found "a"'),
    ("Int", "1e999", "at $: expected Int, found 1e999"),
    ("List<Float>", "[1e999]", "at $[0]: 1e999 is too large for a Float"),
    ("Bool", '"True"', 'at $: expected Bool, found "True"'),
    ("(Int, Int)", "[1]", "at $: expected (Int, Int), found [1]"),
    ("Colour", '"Blue"', 'at $: expected a constructor of Colour (Red, Grey), found "Blue"'),
    ("Colour", '"Grey"', "at $: the constructor Grey has arity 1, not 0"),
    ("Colour", '{"ctor":"Grey","args":[null]}', "at $.args[0]: expected Int, found null"),
    ("Int", "1 2", "at $: not JSON: trailing text after the value at byte 3"),
]


def test_data_goes_to_json_and_back_and_faults_have_their_path(hird, tmp_path):
    cases = "".join(
        f"let like: Option<{type_}> = None in\n"
        f"  print({{ text: again({json.dumps(text, ensure_ascii=False)}, like) }});\n  "
        for type_, text, _ in CASES
    )
    (tmp_path / "app.hird").write_text(PRELUDE + RUN.replace("CASES", cases), encoding="utf-8")
    done = hird("run")
    assert "uncaught error DecodeError" in done.stderr
    assert done.returncode == 1
    records = [json.loads(line) for line in done.stdout.splitlines()]
    printed = [record["args"]["text"] for record in records if record["tool"] == "Print"]
    assert printed == [*(expected for _, _, expected in CASES), "[true]1.0[]null{}"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("Json.encode([λx → x + 1])", "C0240"),
        ("Json.encode(Map.from_list([(1, pid)]))", "C0240"),
        ("Json.encode(Vault.key())", "C0240"),
        ("Vault.show(Vault.Boxed(Vault.key()))", "C0240"),
        ("let show = Vault.show in show(pid)", "C0240"),
        ('let _: Vault.Key = Json.decode("") in ""', "C0240"),
        ('let made = Json.decode("") in Vault.open(made)', "C0240"),
        ('let _ = Json.decode("") in ""', "C0241"),
        ('Json.encode(Json.decode(""))', "C0241"),
    ],
)
def test_only_a_fixed_data_type_is_admitted(project, body, code):
    project.write(
        "vault.hird",
        "use Std.Json\npub opaque type Key = Key(Int)\npub type Boxed = Boxed(Key)\n"
        "pub fn key() → Key = Key(1)\npub fn show(x: a) → String = Json.encode(x)\n"
        "pub fn open(it: Key) → String = show(it)\n",
    )
    row = " ! {Exn<DecodeError>}" * ("decode" in body)
    project.write("app.hird", f"use Vault\n{PRELUDE}fn f(pid: Pid<Int>) → String{row} = {body}")
    assert [placed.diagnostic.code for placed in project.check()] == [code]
