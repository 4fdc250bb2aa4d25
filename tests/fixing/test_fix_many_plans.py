"""Plans are judged in groups with the verdicts of one trial each, and one's bug costs only it."""

import json

import pytest

from hird_queries.repairs import placeholders
from hird_service.operations.fixing.trial import Trial

FAULTS = """
fn unknown_#() → Int = missing_#(1)
fn slip_#(count_#: Int) → Int = cuont_#
fn no_equals_#() → Int 1
fn camelCase#() → Int = 1
fn rowless_#() → () = note(#)
"""
ENTANGLED = """
fn left() → Int = shared(1)
fn right() → String = shared("s")
fn inferred(text: String) = text + "!"
fn first(total: Int) = totl
fn second(label: String) = labl
fn both() → Bool = first(1) == second("s")
fn wrong(amount: String) → Int = amont
fn caller() → Int = inferred("s")
fn hiding() = not_yet(1)
fn hidden() → Int = hiding() ++ "s"
"""


def faulty(count):
    return "tool Note : Int → ()\n" + "".join(FAULTS.replace("#", str(n)) for n in range(count))


def test_the_verdicts_are_those_of_each_plan_alone(folder, monkeypatch):
    folder.write(a=faulty(3) + ENTANGLED, b="use A\nfn f() → Int = A.left() + absent()")
    grouped = folder.fix("--plan")
    monkeypatch.setattr(
        Trial,
        "passing_alone",
        lambda trial, offers: [trial.passes(trial.candidate(*offer)) for offer in offers],
    )
    assert grouped == folder.fix("--plan")
    assert len(grouped["plans"]) > 20


def test_the_number_of_trials_does_not_follow_the_number_of_errors(folder, monkeypatch):
    trials, patched = [], Trial.patched
    monkeypatch.setattr(Trial, "patched", lambda *args: trials.append(1) or patched(*args))
    folder.write(a=faulty(30))
    assert [entry["plan"]["verified"] for entry in folder.fix("--plan")["plans"]] == [True] * 150
    assert len(trials) < 10


@pytest.mark.parametrize("command", [("check",), ("fix", "--plan"), ("fix", "--dry-run")])
def test_a_repairer_that_raises_loses_only_its_offer(folder, monkeypatch, capsys, command):
    monkeypatch.setattr(placeholders, "declare_missing_symbol", lambda db, placed: 1 // 0)
    monkeypatch.setattr("hird_service.workspace.absorbed._log", None)
    monkeypatch.setenv("HIRD_TRACEBACK", "1")
    folder.write(a='fn f() → Int = missing()\nfn g() → String = "a" + "b"\n')
    _, out, _ = folder.run(*command, "--json")
    assert "error" not in json.loads(out)
    assert "C0003" in out
    assert "use-string-concat" in out
    assert "declare-missing-symbol" not in out
    assert "ZeroDivisionError" in capsys.readouterr().err
