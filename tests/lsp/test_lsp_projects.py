"""An editor in a project: subfolders, the manifest, and dependencies."""

import pytest

from tests.gate.bank import APPROVAL_RULE, MANIFEST, program
from tests.lsp.client import ResponseError
from tests.projects.shop import CARD, REFUND, SHOP, manifest, write

FILE = "shop/billing/refund.hird"


@pytest.fixture
def shop(lsp):
    write(lsp.root, SHOP)
    return lsp


def test_a_jump_leads_into_a_dependency_which_rename_spares(shop):
    at = shop.open(FILE, REFUND.replace("Card.fee", "Card.f‸ee"))
    assert shop.codes(FILE) == []
    (found,) = shop.ask("definition", FILE, at)
    assert found["uri"] == shop.uri("payments/card.hird")
    with pytest.raises(ResponseError, match="dependency `payments`"):
        shop.ask("rename", FILE, at, newName="cost")
    at = shop.open(FILE, REFUND.replace("total", "to‸tal"))
    changes = shop.ask("rename", FILE, at, newName="sum")["changes"]
    assert set(changes) == {shop.uri(FILE), shop.uri("shop/main.hird")}


def test_a_use_is_completed_with_what_may_be_imported(shop):
    at = shop.open("shop/new/a.hird", "use ‸")
    labels = {item["label"] for item in shop.ask("completion", "shop/new/a.hird", at)["items"]}
    assert {"Billing.Refund", "Payments.Card", "Payments.Rates.Base"} <= labels
    assert "Money.Round" not in labels


def test_unsaved_edits_of_a_dependency_and_of_the_manifest_count(shop):
    shop.open(FILE)
    shop.open(
        "payments/card.hird", CARD.replace("pub fn fee(n: Int)", "pub fn fee(n: Int, _m: Int)")
    )
    shop.wait_for_codes(FILE, ["C0006"])
    shop.close("payments/card.hird")
    shop.wait_for_codes(FILE, [])
    shop.open("shop/hird.toml")
    shop.replace("shop/hird.toml", "../payments", "../gone")
    shop.wait_for_codes("shop/hird.toml", ["C0161"])
    shop.close("shop/hird.toml")
    shop.wait_for_codes("shop/hird.toml", [])


def test_files_follow_a_manifest_that_goes_and_comes(shop):
    shop.open(FILE)
    assert shop.codes(FILE) == []
    (shop.root / "shop/hird.toml").unlink()
    shop.wait_for_codes(FILE, ["C0019", "C0023"])
    shop.write("shop/hird.toml", manifest("shop"))
    shop.wait_for_codes(FILE, ["C0023"])
    shop.write("shop/payments/card.hird", "pub fn fee(n: Int) → Int = n\n")
    shop.wait_for_codes(FILE, [])


def test_a_rule_follows_unsaved_edits_of_a_source_and_of_the_manifest(lsp):
    write(lsp.root, {"hird.toml": MANIFEST + APPROVAL_RULE, "main.hird": program("1")})
    lsp.open("main.hird")
    lsp.replace("main.hird", "(1) in ()", "(live(job)) in ()")
    lsp.wait_for_codes("hird.toml", ["C0203"])
    lsp.open("hird.toml")
    lsp.replace("hird.toml", "Main.approved", "Main.gone")
    lsp.wait_for_codes("hird.toml", ["C0201"])
    lsp.replace("hird.toml", "Main.gone", "Main.real")
    lsp.wait_for_codes("hird.toml", [])
    lsp.replace("main.hird", "(live(job))", "(dry(job))")
    lsp.wait_for_codes("hird.toml", ["C0203"])
