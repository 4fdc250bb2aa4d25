"""Typing each demo from nothing, with the requests that an editor makes at every key."""

import json
import shutil

import pytest

from tests.support import REPO, THOROUGH

DEMOS = sorted((REPO / "demo").rglob("*.hird"))
KEYS_IN_A_QUICK_RUN = 60


def summary(code, line, column, message):
    return code, line, column, message.partition("\nhint: ")[0]


@pytest.mark.parametrize("demo", DEMOS, ids=lambda path: path.stem)
def test_typing_a_demo_never_fails_and_ends_as_a_fresh_check_does(lsp, hird, demo):
    if demo.parent.name != "demo":
        shutil.copytree(demo.parent, lsp.root, dirs_exist_ok=True)
    # The slip at the end makes sure that there are diagnostics to compare.
    name, text = demo.name, demo.read_text("utf-8") + '\nfn slip() → Int = "x"\n'
    step = 1 if THOROUGH else len(text) // KEYS_IN_A_QUICK_RUN + 1
    lsp.open(name, "")
    for start in range(0, len(text), step):
        lsp.edit(name, start, start, text[start : start + step])
        cursor = lsp.position(name, len(lsp.text(name)))
        lsp.ask("hover", name, cursor)
        lsp.ask("completion", name, cursor)
    shown = [
        summary(it["code"], *it["range"]["start"].values(), it["message"])
        for it in lsp.diagnostics(name)
    ]
    assert [it for it in lsp.notifications if it["method"].startswith("window/")] == []

    lsp.write(name, text)
    fresh = json.loads(hird("check", "--json", "--no-daemon", "--no-cache").stdout)["diagnostics"]
    assert fresh
    assert shown == [
        summary(it["code"], it["line"] - 1, it["column"] - 1, it["message"]) for it in fresh
    ]
