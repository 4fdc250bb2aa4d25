"""A headless Neovim, set up as the manual says."""

import json
from pathlib import Path

import pytest

SHOP = """\
module Shop
use Stock.{price}

fn total(count: Int) → Int =
  count * price("ð→😀") + "seven"
"""
STOCK = """\
module Stock

// What one item costs.
pub fn price(item: String) → Int = 3
"""


@pytest.fixture(scope="module")
def seen(user):
    """What `session.lua` saw."""
    user.follow("Neovim", ".config/nvim/init.lua")
    folder = user.home / "my shop"
    folder.mkdir()
    (folder / "shop.hird").write_text(SHOP, encoding="utf-8")
    (folder / "stock.hird").write_text(STOCK, encoding="utf-8")
    init, session = user.home / ".config/nvim/init.lua", Path(__file__).with_name("session.lua")
    return json.loads(user.run("nvim", "-u", init, "-l", session, "shop.hird", cwd=folder))


def test_the_buffer_is_highlighted_and_folded(seen):
    assert seen["captures"] == {
        "fn": "keyword.function",
        "total": "function",
        "Int": "type",
        "seven": "string",
    }
    assert seen["fold_levels"] == [0, 0, 0, 1, 1]
    assert "indent.begin" in seen["indent_captures"]


def test_a_diagnostic_marks_the_faulty_text(seen):
    assert seen["diagnostics"] == [{"code": "C0001", "text": '"seven"'}]


def test_hover_shows_the_type_and_the_doc(seen):
    assert "→ Int" in seen["hover"]
    assert "What one item costs." in seen["hover"]


def test_a_jump_lands_on_the_name_in_the_other_module(seen):
    assert seen["jump"] == {"file": "stock.hird", "line": 4, "word": "price"}
