"""Jumping, searching and renaming, through a real client."""

import pytest

from tests.lsp.client import ResponseError

POST = """\
pub type Letter = Letter(String) | Blank
pub tool SendMail : { to: String } → Int
pub fn draft() → Letter = Letter("🙂")
"""
APP = """\
use Post
use Post.{SendMail}
fn notify(to: String) → Int ! {Tool<SendMail>} =
  let letter = Post.draft() in
  send_mail({ to: "🙂" ++ to }) + send_mail({ to: to })
fn unfinished() = notify(
"""


@pytest.fixture
def app(lsp):
    lsp.write("post.hird", POST)
    lsp.open("app.hird", APP)
    return lsp


def ask(client, method, place, **params):
    return client.ask(method, "app.hird", client.position("app.hird", place), **params)


def shown(client, locations):
    return [
        (
            it["uri"].rpartition("/")[2],
            it["range"]["start"]["line"],
            client.text_at(it["uri"], it["range"]),
        )
        for it in locations
    ]


def test_definition_and_type_definition_lead_into_a_closed_file(app):
    assert shown(app, ask(app, "definition", "‸draft")) == [("post.hird", 2, "draft")]
    assert shown(app, ask(app, "definition", "= ‸notify")) == [("app.hird", 2, "notify")]
    assert shown(app, ask(app, "typeDefinition", "‸letter")) == [("post.hird", 0, "Letter")]
    assert ask(app, "definition", "‸String") is None


def test_references_and_highlights(app):
    uses = ask(app, "references", "‸send_mail", context={"includeDeclaration": False})
    assert [text for _, _, text in shown(app, uses)] == ["SendMail"] * 2 + ["send_mail"] * 2
    every = ask(app, "references", "‸send_mail", context={"includeDeclaration": True})
    assert shown(app, every)[4:] == [("post.hird", 1, "SendMail")]
    lit = ask(app, "documentHighlight", "++ ‸to")
    assert [(app.text_at("app.hird", it["range"]), it["kind"]) for it in lit] == [
        ("to", 3),
        ("to", 2),
        ("to", 2),
    ]


def test_renaming_a_tool_renames_its_function(app):
    assert ask(app, "prepareRename", "Tool<‸SendMail")["placeholder"] == "SendMail"
    changes = ask(app, "rename", "Tool<‸SendMail", newName="PostIt")["changes"]
    for name, text in (("app.hird", APP), ("post.hird", POST)):
        expected = text.replace("SendMail", "PostIt").replace("send_mail", "post_it")
        assert app.edited(name, changes[app.uri(name)]) == expected


def test_a_refused_rename_says_why(app):
    with pytest.raises(ResponseError, match="would be captured"):
        ask(app, "rename", "notify(‸to", newName="letter")
    with pytest.raises(ResponseError, match="built in"):
        ask(app, "prepareRename", "‸String")
    assert ask(app, "prepareRename", "‸let ") is None


def test_call_hierarchy_includes_tools(app):
    [tool] = ask(app, "prepareCallHierarchy", "‸send_mail")
    assert (tool["name"], tool["uri"]) == ("SendMail", app.uri("post.hird"))
    [call] = app.request("callHierarchy/incomingCalls", {"item": tool})
    assert call["from"]["name"] == "notify"
    assert [app.text_at("app.hird", span) for span in call["fromRanges"]] == ["send_mail"] * 2
    calls = app.request("callHierarchy/outgoingCalls", {"item": call["from"]})
    assert [it["to"]["name"] for it in calls] == ["draft", "SendMail"]


def test_document_and_workspace_symbols(app):
    assert [it["name"] for it in app.ask("documentSymbol", "app.hird")] == ["notify", "unfinished"]
    found = app.request("workspace/symbol", {"query": "blank"})
    here = [it["location"] for it in found if it["location"]["uri"] == app.uri("post.hird")]
    assert shown(app, here) == [("post.hird", 0, "Blank")]


def test_an_able_client_gets_nested_symbols_and_versioned_edits(start_client):
    client = start_client().initialize(
        {
            "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
            "workspace": {"workspaceEdit": {"documentChanges": True}},
        }
    )
    client.write("post.hird", POST)
    client.open("app.hird", APP)
    letter = client.ask("documentSymbol", "post.hird")[0]
    assert [it["name"] for it in letter["children"]] == ["Letter", "Blank"]
    changes = ask(client, "rename", "‸draft", newName="sketch")["documentChanges"]
    assert [it["textDocument"]["version"] for it in changes] == [1, None]
