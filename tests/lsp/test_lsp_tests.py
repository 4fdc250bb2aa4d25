"""`test` declarations in an editor."""

from functools import partial

import pytest

from tests.lsp.client import ResponseError

SUMS = """\
use Std.Test
fn two() -> Int = 2
test "it is three" =
  let got = two() in
  Test.equal(got, 3)
"""
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 5, "character": 0}}


def test_a_lens_runs_its_test_once_the_file_is_saved(lsp):
    lsp.write("sums.hird", SUMS)
    lsp.open("sums.hird")
    [lens] = lsp.ask("codeLens", "sums.hird")
    assert lsp.text_at("sums.hird", lens["range"]) == '"it is three"'
    command = {key: lens["command"][key] for key in ("command", "arguments")}
    [result] = lsp.request("workspace/executeCommand", command)["tests"]
    assert (result["status"], result["failure"]["line"]) == ("failed", 5)
    lsp.replace("sums.hird", "got, 3", "got, 2")
    with pytest.raises(ResponseError, match=r"save sums\.hird first"):
        lsp.request("workspace/executeCommand", command)


def test_names_inside_a_test_are_known(lsp):
    at = partial(lsp.position, "sums.hird")
    lsp.open("sums.hird", SUMS)
    assert "Int" in lsp.ask("hover", "sums.hird", at("‸got, 3"))["contents"]["value"]
    edit = lsp.ask("rename", "sums.hird", at("‸two() in"), newName="pair")
    assert lsp.edited("sums.hird", edit["changes"][lsp.uri("sums.hird")]) == SUMS.replace(
        "two", "pair"
    )
    with pytest.raises(ResponseError):
        lsp.ask("rename", "sums.hird", at("‸got ="), newName="Test")
    assert [it["name"] for it in lsp.ask("documentSymbol", "sums.hird")] == ["two", '"it is three"']
    assert [it["label"] for it in lsp.ask("inlayHint", "sums.hird", range=WHOLE)] == [": Int"]
    lsp.replace("sums.hird", "Test.equal(got, 3)", "Test.equal(go")
    offered = lsp.ask("completion", "sums.hird", at("equal(go‸"))
    assert "got" in [it["label"] for it in offered["items"]]
