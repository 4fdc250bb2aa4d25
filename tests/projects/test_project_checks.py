"""What a manifest makes of a folder, and each thing that can be wrong with one."""

import json

import pytest

from hird_db import Trace
from hird_queries.check import program_diagnostics
from hird_queries.infer.declarations import checked_in
from hird_service.workspace.located import located_diagnostics
from hird_service.workspace.locating import home_of_input
from hird_service.workspace.meter import Meter
from hird_service.workspace.program import Program
from hird_service.workspace.projects.toml_file import TomlFile
from hird_service.workspace.workspace import Workspace
from tests.projects.shop import CARD, REFUND, SHOP, manifest, write

OWN = "shop/hird.toml"
LOCK = "shop/hird.lock"
PAYMENTS = 'payments = { path = "../payments" }'
SLACK = 'slack = { git = "/nowhere", tag = "v1" }'
PIN = f"""\
version = 1

[[package]]
name = "slack"
git = "/nowhere"
tag = "v1"
commit = "{"a" * 40}"
"""


def load(workspace):
    project = home_of_input(workspace.root).project(workspace.root.parent / "cache")
    return Program(workspace, *workspace.disk.read(".", project), Meter())


def faults(workspace):
    return [
        "{} {}:{}:{}".format(it.code, path, *source.lines.position(it.start))
        for path, source, it in located_diagnostics(load(workspace))
    ]


def needing(*entries):
    return {OWN: manifest("shop", *entries)}


FAULTS = {
    "not TOML": ({OWN: '[package]\nname = "shop"\nx = = 1\n'}, "C0160 hird.toml:3:5"),
    "empty": ({OWN: "", "shop/main.hird": ""}, "C0160 hird.toml:1:1"),
    "UTF-16": ({OWN: SHOP[OWN].encode("utf-16")}, "C0160 hird.toml:1:1"),
    "no name": ({OWN: SHOP[OWN].replace('name = "shop"', "")}, "C0160 hird.toml:1:2"),
    "bad name": ({OWN: manifest("My Shop", PAYMENTS)}, "C0160 hird.toml:2:1"),
    "unknown table": ({OWN: SHOP[OWN].replace("ies]", "y]")}, "C0160 hird.toml:4:2"),
    "a version": (needing('payments = "1.0"'), "C0160 hird.toml:5:1"),
    "unknown key": (needing('payments = { pth = "x" }'), "C0160 hird.toml:5:14"),
    "two sources": (needing('payments = { path = "x", git = "y" }'), "C0160 hird.toml:5:1"),
    "two refs": (needing('a = { git = "y", tag = "t", rev = "abcd" }'), "C0160 hird.toml:5:29"),
    "an option": (needing('a = { git = "--bare" }'), "C0160 hird.toml:5:7"),
    "an operator": (needing('a = { git = "y", tag = "v1~1" }'), "C0160 hird.toml:5:18"),
    "a name as rev": (needing('a = { git = "y", rev = "trunk" }'), "C0160 hird.toml:5:18"),
    "own table": (needing("[dependencies.payments]", "path = 1"), "C0160 hird.toml:6:1"),
    "in a dependency": (
        {"payments/libs/money/hird.toml": "[package]\nname = 1\n"},
        "C0160 ../payments/libs/money/hird.toml:2:1",
    ),
    "no folder": (needing('payments = { path = "../gone" }'), "C0161 hird.toml:5:1"),
    "no manifest": (needing('payments = { path = "billing" }'), "C0161 hird.toml:5:1"),
    "another name": (needing('pay = { path = "../payments" }'), "C0161 hird.toml:5:1"),
    "not fetched": ({**needing(PAYMENTS, SLACK), LOCK: PIN}, "C0161 hird.toml:6:1"),
    "itself": (needing(PAYMENTS, 'shop = { path = "." }'), "C0162 hird.toml:6:1"),
    "a cycle": (
        {"payments/libs/money/hird.toml": manifest("money", 'shop = { path = "../../../shop" }')},
        "C0162 ../payments/libs/money/hird.toml:5:1",
    ),
    "two packages": (
        {**needing(PAYMENTS, 'money = { path = "m" }'), "shop/m/hird.toml": manifest("money")},
        "C0163 ../payments/hird.toml:5:1",
    ),
    "a folder": ({"shop/payments/card.hird": ""}, "C0163 hird.toml:5:1"),
    "std": ({"shop/std/list.hird": ""}, "C0163 hird.toml:1:2"),
    "two files": ({"shop/a-b/c.hird": "", "shop/a_b/c.hird": ""}, "C0163 a_b/c.hird:1:1"),
    "two imports": (
        {"shop/card.hird": "", "shop/a.hird": "use Card\nuse Payments.Card\n"},
        "C0163 a.hird:2:14",
    ),
    "no lock": (needing(PAYMENTS, SLACK), "C0164 hird.toml:6:1"),
    "another tag": (
        {**needing(PAYMENTS, SLACK.replace("v1", "v2")), LOCK: PIN},
        "C0164 hird.toml:6:1",
    ),
    "a needless pin": ({LOCK: PIN}, "C0164 hird.lock:4:1"),
    "a later lock": ({LOCK: "version = 2\n"}, "C0165 hird.lock:1:1"),
    "a conflict": ({**needing(SLACK), LOCK: f"<<<<<<< HEAD\n{PIN}"}, "C0165 hird.lock:1:1"),
    "a path as commit": ({LOCK: PIN.replace("a" * 40, "../x")}, "C0165 hird.lock:7:1"),
    "indirect": ({"shop/a.hird": "use Money.Round\n"}, "C0023 a.hird:1:5"),
    "upwards": ({"payments/a.hird": "use Billing.Refund\n"}, "C0023 ../payments/a.hird:1:5"),
    "imports itself": ({"shop/a/b.hird": "use A.B\n"}, "C0020 a/b.hird:1:1"),
    "misnamed": ({"shop/a/b.hird": "module C.B\n"}, "C0019 a/b.hird:1:8"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_each_fault_is_one_error_at_its_place_until_it_is_mended(tmp_path, case):
    files, expected = FAULTS[case]
    workspace = Workspace(tmp_path / "shop")
    write(tmp_path, SHOP)
    assert faults(workspace) == []
    write(tmp_path, files)
    assert faults(workspace) == [expected]
    as_on_windows = {
        name: "\ufeff" + text.replace("\n", "\r\n")
        for name, text in files.items()
        if name.endswith((".toml", ".lock")) and isinstance(text, str)
    }
    write(tmp_path, as_on_windows)
    assert faults(workspace) == [expected]
    for name in files:
        (tmp_path / name).unlink()
    write(tmp_path, SHOP)
    assert faults(workspace) == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("use Refund", "use Billing.Refund"),
        ("pub fn f() → Int = Refund.other()", "use Billing.Refund"),
        ("pub fn f(x: Card.Kind) → Int = 1", "use Payments.Card"),
        ("pub fn f() → Int = Billing.Refund.other()", "use Billing.…"),
    ],
)
def test_a_hint_gives_a_module_s_whole_path(tmp_path, text, line):
    write(tmp_path, {**SHOP, "shop/billing/a.hird": text})
    ((_, _, found),) = located_diagnostics(load(Workspace(tmp_path / "shop")))
    assert f"`{line}`" in found.help


def test_a_dependency_may_hide_a_standard_module_as_it_may_alone(tmp_path):
    hiding = "use Std.List\nuse List\npub fn one() → Int = List.own()\n"
    own = "pub fn own() → Int = 1\n"
    write(tmp_path, {**SHOP, "payments/list.hird": own, "payments/a.hird": hiding})
    assert faults(Workspace(tmp_path / "shop")) == []


def test_only_a_package_s_own_folders_hold_modules(tmp_path):
    strangers = ["_build", ".git", "node_modules", "venv/lib", "example"]
    write(tmp_path, {**SHOP, "shop/venv/pyvenv.cfg": "", "shop/example/hird.toml": ""})
    write(tmp_path, {f"shop/{folder}/a.hird": "?" for folder in strangers})
    write(tmp_path, {"shop/payments.hird": "use Shop.Billing.Refund\nuse Payments.Card\n"})
    (tmp_path / "shop/loop").symlink_to(".")
    program = load(Workspace(tmp_path / "shop"))
    assert set(program.view) == {
        *("Main", "Billing.Refund", "Payments", "Money.Round"),
        *("Payments.Card", "Payments.Main", "Payments.Rates.Base"),
    }
    assert [
        it for it in program.ask(program_diagnostics) if it.diagnostic.severity == "error"
    ] == []
    assert home_of_input(tmp_path / "shop/_build/a.hird").project_root is None


def test_keys_are_placed_however_the_file_is_written(tmp_path):
    text = """a = ["x = 1", { b = 2 }, '''\n[c]'''] # d = 1\n[[r]]\nk = 1\n[[r]]\n"k" . 'l' = 1.5"""
    file = TomlFile(tmp_path / "a.toml", "X", text)
    for key in [("a", "b"), ("r", 0, "k"), ("r", 1), ("r", 1, "k", "l"), ("c",)]:
        file.report(key, "")
    wanted = [text.index("b ="), text.index("k ="), text.rindex("r]]"), text.index("'l'"), 0]
    assert [fault.start for fault in file.faults] == wanted


def test_an_edit_checks_only_what_it_reaches(tmp_path):
    write(tmp_path, SHOP)
    workspace = Workspace(tmp_path / "shop")

    def checked_after(files):
        write(tmp_path, files)
        workspace.ask(load(workspace).view, program_diagnostics, trace := Trace())
        return {f"{decl.module}.{decl.name}" for decl in checked_in(trace)}

    checked_after({})
    edited = REFUND.replace("= 2", "= 3")
    assert checked_after({"shop/billing/refund.hird": edited}) == {"Billing.Refund.other"}
    edited = CARD.replace("n * ", "n + ")
    assert checked_after({"payments/card.hird": edited}) == {"Payments.Card.fee"}
    assert checked_after({OWN: f"# A comment.\n{SHOP[OWN]}"}) == set()
    assert checked_after({"shop/new/folder.hird": "pub fn f() = 1"}) == {"New.Folder.f"}


@pytest.mark.parametrize("flags", [[], ["--no-daemon"]])
def test_neither_the_daemon_nor_the_cache_is_stale_in_a_subfolder(hird, tmp_path, flags):
    def found(files):
        write(tmp_path, files)
        answer = json.loads(hird("check", "--json", *flags, cwd=tmp_path / "shop/billing").stdout)
        return [(it["code"], it["file"]) for it in answer["diagnostics"]]

    assert found(SHOP) == []
    assert found({"payments/rates/base.hird": 'pub fn rate() → String = ""'}) == [
        ("C0001", "../../payments/card.hird")
    ]
    # The same texts and modules as at first, but `payments` may no longer import `money`.
    moved = needing(PAYMENTS, 'money = { path = "../payments/libs/money" }')
    assert found({**SHOP, **moved}) == []
    assert found({"payments/hird.toml": manifest("payments")}) == [
        ("C0023", "../../payments/card.hird")
    ]
    (tmp_path / OWN).unlink()
    assert found({}) == [("C0019", "refund.hird"), ("C0023", "refund.hird")]


def test_fmt_and_fix_cover_the_project_and_spare_its_dependencies(hird, tmp_path):
    vendored = {name.replace("payments/", "shop/libs/payments/"): it for name, it in SHOP.items()}
    card = CARD.replace("fee(1)", "fe(1  )")
    write(tmp_path, vendored)
    write(
        tmp_path,
        {
            **needing('payments = { path = "libs/payments" }'),
            "shop/libs/payments/card.hird": card,
            "shop/a/b.hird": "module  A . C\npub fn f() → Int =   Card.fee(1)\n",
            "shop/a/c.hird": "use Payments.Card\n\npub fn f() → Int = Card.hidden()\n",
        },
    )
    hird("fix", "--allow", "all", cwd=tmp_path / "shop/billing")
    assert hird("fmt", cwd=tmp_path / "shop/billing").stderr == "formatted ../a/b.hird\n"
    mended = "module A.B\n\nuse Payments.Card\n\npub fn f() → Int = Card.fee(1)\n"
    assert (tmp_path / "shop/a/b.hird").read_text() == mended
    assert (tmp_path / "shop/libs/payments/card.hird").read_text() == card


def test_the_gate_sees_the_modules_of_dependencies_that_are_in_use(hird, tmp_path):
    write(tmp_path, SHOP)
    assert hird("effect-diff", "--update", "base.json", "shop").returncode == 0
    assert list(json.loads((tmp_path / "base.json").read_text())["modules"]) == [
        *("Billing.Refund", "Main", "Money.Round", "Payments.Card", "Payments.Rates.Base")
    ]
    printing = 'use Std.Sys.{Print}\npub fn say() → () ! {Tool<Print>} = print({ text: "" })\n'
    write(tmp_path, {"payments/rates/base.hird": SHOP["payments/rates/base.hird"] + printing})
    widened = hird("effect-diff", "base.json", "shop")
    assert (widened.returncode, "Payments.Rates.Base" in widened.stdout) == (1, True)
