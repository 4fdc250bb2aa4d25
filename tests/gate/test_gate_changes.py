"""What each kind of edit is reported as."""

import json

import pytest

from hird_queries.effects.diff.compare import EMPTY, compare
from tests.gate.gate_program import FILES, SAVED, edited, graph_of, lines, without_blind_spots

END = "supervise(ClerkSup)\n"
EARLY = "    { id: early, actor: Clerk, start_args: 0, restart: permanent },\n"
EDITS = {
    ("intensity: 3", "intensity: 4", "one_for_one", "one_for_all"): [
        "changed  Depot supervisor ClerkSup: strategy one_for_one → one_for_all",
        "changed  Depot supervisor ClerkSup: intensity 3 → 4",
    ],
    ("id: early", "id: dawn", "restart: transient", "restart: temporary"): [
        "changed  Depot supervisor ClerkSup: children gains dawn; loses early; changes late"
    ],
    (EARLY, "", "  ],", EARLY + "  ],"): [
        "changed  Depot supervisor ClerkSup: children changes early, late"
    ],
    (
        *("start: Int) ! {} = { seen: start }", "n: Int) ! {} = { seen: n }"),
        *("Leave, clerk ! {} = ", 'Quit, clerk ! {Tool<Ring>} = ring({ module: "" }); '),
        *(
            "Crate) | Leave",
            "Int) | Quit",
            "} ! {Tool<Weigh>}\n",
            "} ! {Tool<Weigh>, Tool<Ring>}\n",
        ),
    ): [
        "changed  Depot actor Clerk: init (start: Int) → (n: Int)",
        "widened  Depot actor Clerk: protocol gains Quit; loses Leave; reshapes Count",
        "widened  Depot actor Clerk: handle Quit gains Tool<Ring>",
        "widened  Depot actor Clerk: summary gains Tool<Ring>",
        "widened  Depot supervisor ClerkSup: summary gains Tool<Ring>",
    ],
    ("ClerkMsg", "Memo"): ["changed  Depot actor Clerk: message ClerkMsg → Memo"],
    ("Ask<t> : { hint: t }", "Ask<u> : { hint: u }"): [
        "changed  Depot tool Ask: signature <t> : { hint: t } → () → <u> : { hint: u } → ()"
    ],
    (" ! {Exn<Busy>}", ""): [
        "narrowed Depot tool Ask: row loses Exn<Busy>",
        "narrowed Depot type Busy: removed",
    ],
    ("! {p} = f(1)", "= 1"): ["narrowed Depot function first: row closes"],
    ("! {p} = f(1)", "! {q} = g(1)"): [
        'changed  Depot function first: effects.display "{r}" → "{r1}"'
    ],
    (END, END + "fn zero() → Int = 0\nfn again() → Grade ! {Tool<Weigh>} = restock(1)"): [
        "widened  Depot function again: added",
        "changed  Depot function zero: added",
    ],
    (END, END + "fn sly() → Grade = handle { Tool<Weigh> → real_weigh } in restock(1)"): [
        "changed  Depot function sly: added",
        "widened  Depot function sly: body bindings gains handle Tool<Weigh> → extern real_weigh",
        "widened  Depot function sly: body discharges gains Tool<Weigh>",
    ],
    ("Tool<Weigh> → mock_weigh", "Tool<Weigh> → real_weigh"): [
        "widened  Depot function rehearse: body bindings gains handle Tool<Weigh> → extern"
        " real_weigh; loses handle Tool<Weigh> → fn"
    ],
    ("Tool<Weigh> → real_weigh", "Tool<Weigh> → mock_weigh"): [
        "changed  Depot function main: body bindings gains install Tool<Weigh> → fn;"
        " loses install Tool<Weigh> → extern real_weigh"
    ],
    ('"scales":"ring"', '"scales":"burn"'): [
        'widened  Depot extern real_ring: binding erlang "native/scales.erl":"ring"'
        ' → erlang "native/scales.erl":"burn"'
    ],
    ("native/", "live/"): [
        f'widened  Depot extern real_{name}: binding erlang "native/scales.erl":"{name}"'
        f' → erlang "live/scales.erl":"{name}"'
        for name in ("ring", "weigh")
    ],
    ("Heavy(Int)", "Heavy(Float)"): ["changed  Depot type Grade: protocol reshapes Heavy"],
    ("{Crate, Fetch}", "{Crate}\ntool Fetch : { crate: Crate } → ()"): [
        "widened  Depot tool Fetch: added",
        "widened  Depot function deliver: row gains Tool<Fetch>; loses Tool<Fetch>",
    ],
}


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[-1].strip()[-30:])
def test_an_edit_is_reported_as(edit):
    assert lines(graph_of(FILES), graph_of(edited(*edit))) == EDITS[edit]


def test_a_module_is_followed_by_its_declarations():
    stock = graph_of({"stock.hird": FILES["stock.hird"]})
    assert lines(EMPTY, stock) == [
        "changed  Stock module Stock: added",
        "widened  Stock tool Fetch: added",
        "changed  Stock type Crate: added",
    ]
    assert lines(stock, EMPTY) == [
        f"narrowed Stock {what}: removed" for what in ("module Stock", "tool Fetch", "type Crate")
    ]


def test_a_namesake_from_another_module_is_never_missed():
    twin = FILES["stock.hird"].replace("Stock", "Twin")
    before, after = (
        graph_of({**edited("use Stock", f"use {name}"), "twin.hird": twin})
        for name in ("Stock", "Twin")
    )
    assert lines(before, after) == [
        "widened  Depot actor Clerk: protocol reshapes Count",
        "changed  Depot function deliver: signature (crate: Crate) → () with Stock.Crate"
        " → (crate: Crate) → () with Twin.Crate",
        "widened  Depot function deliver: row gains Tool<Fetch>; loses Tool<Fetch>",
    ]


def test_an_old_baseline_compares_only_what_it_has():
    old = without_blind_spots(json.loads(SAVED))
    assert lines(old, graph_of(edited("→ mock_weigh", "→ real_weigh", "native/", "live/"))) == []
    del old["modules"]["Stock"]["functions"]
    assert lines(old, graph_of(edited("period: 10", "period: 9"))) == [
        "changed  Depot supervisor ClerkSup: period 10 → 9"
    ]


def test_the_json_report_has_its_keys_in_order():
    report = compare(graph_of(edited("! {p} = f(1)", "= 1")), graph_of(FILES))
    assert json.dumps(report) == (
        '{"schema_version": 1, "widens": true, "changes": [{"module": "Depot", "kind": "function",'
        ' "name": "first", "severity": "widened", "detail": {"change": "row", "site": "row",'
        ' "added": [], "removed": [], "opened": true}}]}'
    )
