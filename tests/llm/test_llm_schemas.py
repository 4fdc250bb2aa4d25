"""The schemas that models are given: by `Std.Llm`, and through an extern's `model_schema`."""

import json

import jsonschema

TYPES = """\
use Std.Json
use Std.Json.{Json}
use Std.Llm
use Std.Llm.{Chat, LlmError}
use Std.Map.{Map}
extern module "model.py"
type Kind = Bug | Idea | DuplicateOf(Int) | Other({ why: String, how: String })
type Tree<a> = Leaf | Node(Tree<a>, a)
type Nest<a> = End | Nest(a, Nest<List<a>>)
tool Ask<t> : String → t
tool Old<t> : String → t
tool Fixed : () → { reasoning: String, answer: Int }
extern fn py_ask(json: String) → t = "model":"ask"
extern fn py_old(json: String) → t = "model":"old"
extern fn py_fixed(args: ()) → { reasoning: String, answer: Int } = "model":"fixed"
fn passed_on(json: String) → t ! {Tool<Ask>} = ask(json)
fn same(json: String) → a ! {Tool<Ask>, Tool<Old>, Exn<LlmError>} =
  let by_extern = handle { Tool<Ask> → passed_on } in ask(json) in
  let by_std = handle { Tool<Chat> → λ_ → Llm.answer(json) } in Llm.ask("m", "q") in
  if by_extern == by_std ∧ old(Json.encode(by_std)) == by_std then by_std
  else crash!("they differ: \\{json}")
"""
MODEL = """\
import json
def note(kind, schema):
    with open(kind, "a") as out:
        print(json.dumps(schema), file=out)
async def ask(reply, model_schema):
    note("new", model_schema)
    return json.loads(reply)
def old(reply, result_schema):
    note("old", result_schema)
    return json.loads(reply)
def fixed(result_schema):
    note("old", result_schema)
    return {"reasoning": "", "answer": 1}
"""
NODE = {"ctor": "Node", "args": {"0": "Leaf", "1": {"z": 1.5, "a": True}}}
CASES = {
    "{ reasoning: String, answer: Int }": {"reasoning": "r", "answer": 1},
    "{ answer: Int, reasoning: String }": {"answer": 1, "reasoning": "r"},
    "List<String>": {"value": ["a"]},
    "{ kind: Kind, urgent: Bool }": {
        "kind": {"ctor": "DuplicateOf", "args": {"0": 4}},
        "urgent": True,
    },
    "Tree<{ z: Float, a: Bool }>": {"value": NODE},
    "(Option<Int>, Option<()>)": {"value": {"0": None, "1": {"ctor": "Some", "args": {"0": None}}}},
    "{ names: Map<String, Json>, ids: Map<Int, Bool> }": {
        "names": {"0": [1]},
        "ids": [{"0": 1, "1": False}],
    },
    "Nest<Int>": {"value": {"ctor": "Nest", "args": {"0": 1, "1": "End"}}},
}


def test_schemas_are_ones_that_providers_accept_and_keep_the_written_order(hird, tmp_path):
    lines = [f"let _: {it} = same({json.dumps(json.dumps(CASES[it]))}) in" for it in CASES]
    arms = "Tool<Ask> → py_ask, Tool<Old> → py_old, Tool<Fixed> → py_fixed"
    main = f"fn main() → () ! {{Exn<LlmError>}} = handle {{ {arms} }} in"
    source = "\n  ".join([TYPES + main, *lines, "let _ = fixed(()) in ()"])
    (tmp_path / "app.hird").write_text(source, "utf-8")
    (tmp_path / "model.py").write_text(MODEL)
    done = hird("run", "app.hird")
    assert done.returncode == 0, done.stderr
    records = map(json.loads, done.stdout.splitlines())
    texts = [it["args"]["schema"]["args"][0] for it in records if it["tool"] == "Chat"]
    new, old = ((tmp_path / name).read_text().splitlines() for name in ("new", "old"))
    assert [json.dumps(json.loads(text)) for text in texts] == new
    for text, reply in zip(texts, CASES.values(), strict=True):
        schema = json.loads(text)
        jsonschema.validate(reply, schema)
        assert schema["type"] == "object" and list(schema["properties"]) == list(reply)
        assert not any(word in text for word in ("prefixItems", "minItems", '"not"'))
    assert '"required":["why","how"]' in texts[3] and '"required":["z","a"]' in texts[4]

    orders = [list(json.loads(old[n])["properties"]) for n in (0, 1, -1)]
    assert orders == [["reasoning", "answer"], ["answer", "reasoning"], ["reasoning", "answer"]]
    assert json.loads(old[2]) == {"type": "array", "items": {"type": "string"}}
    assert "prefixItems" in old[3]
