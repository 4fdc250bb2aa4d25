"""The tools answer for the whole project of a file."""

from tests.gate.bank import APPROVAL_RULE, MANIFEST, REAL, program
from tests.projects.shop import SHOP, write


def test_a_file_in_a_subfolder_stands_for_its_project(agent, tmp_path):
    write(tmp_path, SHOP)
    file = tmp_path / "shop/billing/refund.hird"
    assert agent.call("check_file", file=file)["diagnostics"] == []
    found = agent.call("lookup_definition", file=file, name="Card.fee")
    assert found["file"] == str(tmp_path / "payments/card.hird")
    source = "use Payments.Card\n\npub fn f() → String = Card.fee(1)\n"
    proposed = agent.call("check_source", file=tmp_path / "shop/new/a.hird", source=source)
    assert [it["code"] for it in proposed["diagnostics"]] == ["C0001"]

    (tmp_path / "payments/hird.toml").unlink()
    (fault,) = agent.call("check_file", file=file)["diagnostics"]
    assert (fault["code"], fault["file"]) == ("C0161", str(tmp_path / "shop/hird.toml"))
    assert agent.call("plan_repairs", file=file)["ok"] is False
    assert agent.error("diff_effects", file=file, source="")["code"] == "parse_error"


def test_a_lock_and_a_rule_see_what_no_row_shows(agent, hird, tmp_path):
    file, live = tmp_path / "main.hird", program("live(job)")
    write(tmp_path, {"hird.toml": MANIFEST, "main.hird": program("1")})
    hird("effect-diff", "effects.lock", "--update")
    proposed = agent.call("diff_effects", file=file, source=live)
    write(tmp_path, {"main.hird": live, "hird.toml": MANIFEST + APPROVAL_RULE})
    assert agent.call("diff_effects", file=file, baseline=tmp_path / "effects.lock") == proposed
    assert [it["detail"]["after"] for it in proposed["changes"]] == [
        f"Main.main calls Main.Pay -> {REAL}"
    ]
    assert "C0203" in [it["code"] for it in agent.call("check_file", file=file)["diagnostics"]]
    assert agent.call("check_source", file=file, source=program("1"))["ok"]
    assert agent.call("plan_repairs", file=file)["ok"] is False
