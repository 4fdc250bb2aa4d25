"""No meaningful difference is missed, and no incidental one is reported."""

import json
import random
import re

import pytest

from hird_queries.effects.diff.baseline import BaselineError, parse_baseline
from hird_queries.effects.diff.compare import compare
from tests.gate.gate_program import FILES, SAVED, edited, graph_of

UNORDERED = {"actors", "supervisors", "tools", "functions", "handlers", "constructors"}
UNORDERED |= {"externs", "types"}


def places(value):
    """Each container with one of its keys, all the way down."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


def mutations(key, value):
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int) and key not in ("line", "schema_version"):
        yield value + 1
    elif value is None or isinstance(value, str):
        yield f"{value}x"
    elif isinstance(value, list) and value:
        yield value[1:]
        if key in ("children", "params", "fields", "elems") and value != value[::-1]:
            yield value[::-1]
    elif isinstance(value, dict) and value.get("kind") == "Con":
        yield {**value, "module": "Elsewhere"}
        yield {"kind": "Var", "name": value["name"]}


def test_every_meaningful_mutation_of_a_document_gives_a_change():
    original, document = json.loads(json.dumps(graph_of(FILES))), json.loads(SAVED)
    tried = 0
    for container, key in list(places(document)):
        kept = container[key]
        for mutated in mutations(key, kept):
            container[key] = mutated
            if key == "kind":
                with pytest.raises(BaselineError, match="no kind of type"):
                    parse_baseline(json.dumps(document).encode())
                continue
            tried += 1
            assert compare(document, original)["changes"], (key, kept)
            assert compare(original, document)["changes"], (key, kept)
        container[key] = kept
    assert tried > 300


@pytest.mark.parametrize("seed", range(5))
def test_lines_orders_and_unknown_keys_give_no_change(seed):
    chance, document = random.Random(seed), json.loads(SAVED)
    for container, key in list(places(document)):
        value = container[key]
        if key == "line" and isinstance(value, int):
            container[key] = chance.randrange(1, 999)
        elif key in UNORDERED:
            chance.shuffle(value)
        elif isinstance(value, dict) and key not in ("modules", "fields"):
            value["added_later"] = chance.random()
    baseline = parse_baseline(json.dumps(document, sort_keys=True).encode())
    assert compare(baseline, graph_of(FILES))["changes"] == []


@pytest.mark.parametrize("seed", range(12))
def test_comments_layout_spelling_and_declaration_order_give_no_change(seed):
    chance = random.Random(seed)
    gaps = [" ", " ", "  ", "\t", "\n  ", "\r\n", " // handle install Tool<Ring>\n"]

    def rewritten(text):
        head, *declarations = text.split("\n\n")
        chance.shuffle(declarations)
        text = "\n".join([head, *declarations])
        for symbol, ascii_form in (("→", "->"), ("∧", "&&")):
            text = re.sub(symbol, lambda it, to=ascii_form: chance.choice([it[0], to]), text)
        return re.sub(" ", lambda _: chance.choice(gaps), text)

    files = edited(
        *("Light | Heavy(Int)", "Heavy(Int) | Light"),
        *("Count(Int, Crate) | Leave", "Leave | Count(Int, Crate)"),
        *("{Install, Supervise}", "{Supervise, Install}"),
    )
    after = graph_of({name: rewritten(text) for name, text in files.items()})
    assert compare(graph_of(FILES), after)["changes"] == []


TOOLS = ["A", "B", "C"]
PLACES = {
    "function": "fn work() → () ! {ROW} = BODY",
    "init": "actor W { state: (), message: M = Go, init: fn(n: Int) ! {ROW} = BODY,"
    " handle Go, s ! {} = Stop } ! {ROW}",
    "handler": "actor W { state: (), message: M = Go, init: fn(n: Int) ! {} = (),"
    " handle Go, s ! {ROW} = (BODY); Stop } ! {ROW}",
}


def calling(place, calls, handled):
    body = "; ".join([*(f"{tool.lower()}({{ n: 1 }})" for tool in calls), "()"])
    if handled:
        body = f"handle {{ {', '.join(f'Tool<{tool}> → mock' for tool in handled)} }} in {body}"
    row = ", ".join(f"Tool<{tool}>" for tool in sorted({*calls} - {*handled}))
    tools = "".join(f"tool {tool} : {{ n: Int }} → ()\n" for tool in TOOLS)
    declaration = PLACES[place].replace("BODY", body).replace("ROW", row)
    return graph_of({"p.hird": f"{tools}fn mock(args: {{ n: Int }}) → () = ()\n{declaration}"})


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("seed", range(6))
def test_a_new_tool_call_widens_unless_the_tool_was_reached_already(place, seed):
    chance = random.Random(seed)
    calls, handled = chance.sample(TOOLS, seed % 3), chance.sample(TOOLS, chance.randrange(4))
    before = calling(place, calls, handled)
    for tool in TOOLS:
        report = compare(before, calling(place, [*calls, tool], handled))
        assert report["widens"] == bool(report["changes"]) == (tool not in calls)
