"""The standard modules in an editor."""

import pytest

from hird_service.workspace.standard import standard_files
from tests.lsp.client import ResponseError

APP = 'use Std.String\npub fn f() → Int = String.len‸gth("")\n'


def labels(answer):
    return {item["label"]: item for item in answer["items"]}


def test_hover_and_definition_lead_to_the_real_file_which_opens_clean(lsp):
    cursor = lsp.open("app.hird", APP)
    assert "code points" in lsp.ask("hover", "app.hird", cursor)["contents"]["value"]
    [found] = lsp.ask("definition", "app.hird", cursor)
    uri = found["uri"]
    assert lsp.text(uri) == standard_files()["Std.String"].text
    assert lsp.text_at(uri, found["range"]) == "length"

    lsp.open(uri, lsp.text(uri))
    assert lsp.diagnostics(uri) == []
    assert "code points" in lsp.ask("hover", uri, found["range"]["start"])["contents"]["value"]
    with pytest.raises(ResponseError, match="belongs to"):
        lsp.ask("rename", uri, found["range"]["start"], newName="size")

    lsp.replace(uri, "pub fn length", "fn length")
    lsp.edit("app.hird", 0, 0, "\n")
    assert lsp.diagnostics("app.hird") == []


def test_completion_offers_the_modules_and_imports_one(lsp):
    assert "Sys" in labels(lsp.ask("completion", "a.hird", lsp.open("a.hird", "use Std.‸")))
    offered = labels(lsp.ask("completion", "b.hird", lsp.open("b.hird", "fn f() = List.fo‸")))
    assert lsp.edited("b.hird", offered["fold"]["additionalTextEdits"]).startswith("use Std.List\n")


def test_a_standard_function_s_callers_are_those_of_the_program_that_asked(lsp):
    [item] = lsp.ask("prepareCallHierarchy", "app.hird", lsp.open("app.hird", APP))
    calls = lsp.request("callHierarchy/incomingCalls", {"item": item})
    [call] = [it for it in calls if it["from"]["uri"] == lsp.uri("app.hird")]
    assert [lsp.text_at("app.hird", span) for span in call["fromRanges"]] == ["length"]

    [back] = lsp.request("callHierarchy/outgoingCalls", {"item": call["from"]})
    assert lsp.request("callHierarchy/incomingCalls", {"item": back["to"]}) == calls
