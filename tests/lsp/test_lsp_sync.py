"""The server's text equals the editor's, whatever the encoding and however a file is named."""

import pytest

from hird_service.lsp.positions import Positions, apply_changes
from tests.lsp.client import Client

LINE = "a→ð😀\u2028🦀z"
BROKEN = 'fn f() → Int = "x"\n'
LIBRARY = "pub fn one() → Int = 1\n"
USER = "use Lib\npub fn two() → Int = Lib.one()\n"


@pytest.fixture(scope="module", params=["utf-8", "utf-16", "utf-32"])
def encoded(request, tmp_path_factory):
    client = Client(tmp_path_factory.mktemp("encoded")).initialize(encoding=request.param)
    assert client.encoding == request.param
    yield client
    client.stop()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_between_any_two_characters_lands_where_the_editor_made_it(encoded, newline):
    # The ranges of the errors show where the server has the quotes.
    head = f'// {LINE}{newline}fn f() → Int = "'
    text = f'{head}{LINE}"{newline}'
    for start in range(len(LINE) + 1):
        for end in range(start, len(LINE) + 1):
            encoded.open("a.hird", text)
            encoded.edit("a.hird", len(head) + start, len(head) + end, '" ++ "é')
            (whole,) = encoded.diagnostics("a.hird")
            expected = f'"{LINE[:start]}" ++ "é{LINE[end:]}"'
            assert encoded.text_at("a.hird", whole["range"]) == expected
            # The first literal alone now ends the body, exactly where the edit began.
            encoded.replace("a.hird", ' ++ "é', " //")
            (first,) = encoded.diagnostics("a.hird")
            assert encoded.text_at("a.hird", first["range"]) == f'"{LINE[:start]}"'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_ranged_edit_gives_the_editors_text(encoded, newline):
    text = encoded.texts["mem:text"] = f"\ufeff{LINE}{newline}{LINE}{newline}"
    places = [at for at in range(len(text) + 1) if text[at - 1 : at + 1] != "\r\n"]
    for start in places:
        for end in places[places.index(start) :]:
            span = {"start": encoded.position("mem:text", start)}
            span["end"] = encoded.position("mem:text", end)
            changed = apply_changes(text, [{"range": span, "text": "é"}], encoded.encoding)
            assert changed == text[:start] + "é" + text[end:]


def test_positions_out_of_range_or_inside_a_character_are_clamped():
    positions = Positions("a😀\r\nb", "utf-16")
    assert [positions.offset(*at) for at in [(0, 2), (0, 99), (1, 9), (7, 0)]] == [1, 2, 5, 5]


def test_a_change_without_a_range_replaces_the_text(lsp):
    lsp.open("a.hird", BROKEN)
    document = {"uri": lsp.uri("a.hird"), "version": 7}
    lsp.versions[document["uri"]] = 7
    change = {"textDocument": document, "contentChanges": [{"text": "x"}, {"text": LIBRARY}]}
    lsp.notify("textDocument/didChange", change)
    assert lsp.codes("a.hird") == []


@pytest.mark.parametrize("folder", ["with space", "100%25 ð#?"])
def test_uris_with_escapes_find_their_siblings(lsp, folder):
    lsp.write(f"{folder}/lib.hird", LIBRARY + BROKEN)
    spelled = lsp.uri(f"{folder}/user.hird").replace("user.hird", "%75ser.hird")
    lsp.open(spelled, USER)
    assert lsp.codes(spelled) == []
    lsp.wait_for_codes(f"{folder}/lib.hird", ["C0001"])


def test_a_linked_directory_is_one_program_and_keeps_the_editors_spelling(lsp):
    lsp.write("real/lib.hird", LIBRARY)
    lsp.write("real/user.hird", USER)
    (lsp.root / "link").symlink_to("real")
    lsp.open("link/lib.hird")
    lsp.replace("link/lib.hird", "Int = 1", 'String = ""')
    lsp.wait_for_codes("link/user.hird", ["C0001"])
    lsp.open("real/user.hird")
    assert lsp.codes("real/user.hird") == ["C0001"]
    lsp.wait_for_codes("link/user.hird", [])


def test_a_linked_file_belongs_where_the_link_is(lsp):
    lsp.write("elsewhere/other.hird", USER)
    lsp.write("lib.hird", LIBRARY)
    (lsp.root / "user.hird").symlink_to("elsewhere/other.hird")
    lsp.open("user.hird")
    assert lsp.codes("user.hird") == []


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "no/such/dir/a.hird", ".a.hird", "a.txt"])
def test_a_document_that_is_no_module_on_disk_is_checked(lsp, name):
    lsp.open(name, "module A\n" + BROKEN)
    assert lsp.codes(name) == ["C0001"]
    lsp.close(name)
    lsp.wait_for_codes(name, [])
