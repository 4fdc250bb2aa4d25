"""What is published, for which files, and in what order."""

import json

import pytest

LIBRARY = "pub fn one() → Int = 1\n"
USER = "use Lib\npub fn two() → Int = Lib.one()\n"
BROKEN = 'fn f() → Int = "x"\n'


def publications(client):
    return [it["params"] for it in client.notifications if it["method"].endswith("Diagnostics")]


def checked_codes(hird):
    return [it["code"] for it in json.loads(hird("check", "--json").stdout)["diagnostics"]]


@pytest.fixture
def program(lsp):
    lsp.write("lib.hird", LIBRARY)
    lsp.write("user.hird", USER)
    return lsp


def test_a_diagnostic_has_its_version_code_hint_and_related_places(lsp, hird):
    lsp.write("a.hird", "tool Ping : { n: Int } → ()\nfn f() → () ! {} = ping({ n: 1 })\n")
    lsp.open("a.hird")
    (shown,) = lsp.diagnostics("a.hird")
    (checked,) = json.loads(hird("check", "--json").stdout)["diagnostics"]
    assert (shown["code"], shown["severity"], shown["source"]) == ("C0030", 1, "hird")
    assert shown["message"] == f"{checked['message']}\nhint: {checked['help']}"
    assert shown["range"]["start"] == {"line": 1, "character": checked["column"] - 1}
    related = [(it["location"]["uri"], it["message"]) for it in shown["relatedInformation"]]
    assert related == [(lsp.uri("a.hird"), it["message"]) for it in checked["related"]]


def test_the_edited_file_comes_first_and_then_those_it_broke_or_mended(program):
    program.write("bystander.hird", BROKEN)
    program.open("lib.hird")
    program.wait_for_codes("bystander.hird", ["C0001"])
    for old, new, codes in [("Int = 1", 'String = ""', ["C0001"]), ('String = ""', "Int = 1", [])]:
        program.notifications.clear()
        program.replace("lib.hird", old, new)
        program.wait_for_codes("user.hird", codes)
        order = [it["uri"] for it in publications(program)]
        assert order == [program.uri("lib.hird"), program.uri("user.hird")]


def test_outdated_versions_are_skipped(lsp):
    lsp.open("a.hird", "".join(f"fn f{n}() → Int = {n}\n" for n in range(3000)))
    for _ in range(20):
        lsp.edit("a.hird", 0, 0, "\n")
    lsp.edit("a.hird", 0, 0, BROKEN)
    assert lsp.codes("a.hird") == ["C0001"]
    versions = [it["version"] for it in publications(lsp) if it["uri"] == lsp.uri("a.hird")]
    assert versions == sorted(versions)
    assert len(versions) < 22


def test_closing_a_buffer_goes_back_to_the_disk(program):
    program.open("lib.hird", 'pub fn one() → String = ""\n')
    program.wait_for_codes("user.hird", ["C0001"])
    program.close("lib.hird")
    program.wait_for_codes("user.hird", [])


@pytest.mark.parametrize("told", [True, False], ids=["told", "watching"])
@pytest.mark.parametrize("fate", ["deleted", "renamed"])
def test_losing_an_imported_file_updates_its_importer_and_clears_its_own(program, hird, fate, told):
    program.write("lib.hird", LIBRARY + BROKEN)
    program.open("user.hird")
    program.wait_for_codes("lib.hird", ["C0001"])
    library = program.root / "lib.hird"
    library.unlink() if fate == "deleted" else library.rename(program.root / "zoo.hird")
    if told:
        change = {"uri": library.as_uri(), "type": 3}
        program.notify("workspace/didChangeWatchedFiles", {"changes": [change]})
    program.wait_for_codes("lib.hird", [])
    program.wait_for_codes("user.hird", checked_codes(hird)[:1])
    if fate == "renamed":
        program.wait_for_codes("zoo.hird", ["C0001"])
    program.write("lib.hird", LIBRARY)
    program.wait_for_codes("user.hird", [])


def test_a_save_by_another_program_is_noticed(program):
    program.open("user.hird")
    assert program.codes("user.hird") == []
    program.write("lib.hird", 'pub fn one() → String = ""\n')
    program.wait_for_codes("user.hird", ["C0001"])


def test_unreadable_files_cost_only_themselves(program):
    (program.root / "dangling.hird").symlink_to("nowhere")
    (program.root / "latin.hird").write_bytes(b"// \xf0\n")
    program.open("user.hird")
    assert program.codes("user.hird") == []
    program.wait_for_codes("latin.hird", ["P0010"])
    (warning,) = [it for it in program.notifications if it["method"] == "window/showMessage"]
    assert "dangling.hird" in warning["params"]["message"]


def test_two_editors_and_the_command_line_each_see_their_own_text(program, start_client, hird):
    other = start_client().initialize()
    program.open("lib.hird", 'pub fn one() → String = ""\n')
    other.open("lib.hird", LIBRARY + "fn g() → Int = missing\n")
    for client in (program, other):
        client.open("user.hird")
    for _ in range(3):
        for client in (program, other):
            client.edit("user.hird", 0, 0, "\n")
        assert checked_codes(hird) == []
        assert (program.codes("user.hird"), other.codes("user.hird")) == (["C0001"], [])
        assert (len(program.codes("lib.hird")), len(other.codes("lib.hird"))) == (0, 1)
