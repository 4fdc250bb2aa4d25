"""`hird check --format github`."""

import json


def test_an_annotation_has_the_place_code_and_message(hird, tmp_path):
    (tmp_path / "a.hird").write_text('fn f() -> String = "é" ++ nope\n', "utf-8")
    [found] = json.loads(hird("check", "--json").stdout)["diagnostics"]
    result = hird("check", "--format", "github", "./a.hird")
    assert (result.returncode, result.stderr) == (1, "")
    [line] = result.stdout.splitlines()
    place = "file=a.hird,line=1,endLine=1,col=27,endColumn=31"
    assert line.startswith(f"::error {place},title=C0003::{found['message']}")


def test_a_path_and_a_message_cannot_end_their_command(hird, tmp_path):
    folder = tmp_path / "a,b::c%0A\r\nd"
    folder.mkdir()
    (folder / "a.hird").write_text("fn f() -> Int = % 2\nfn g() -> Int ! {Stand} = 1\n")
    percent, hinted = hird("check", "--format=github", folder.name).stdout.splitlines()
    assert percent.startswith("::error file=a%2Cb%3A%3Ac%250A%0D%0Ad/a.hird,line=1,")
    assert "`%25`" in percent
    assert "%0AHint: " in hinted


def test_a_span_of_several_lines_has_no_columns(hird, tmp_path):
    (tmp_path / "a.hird").write_text("fn f() -> Int = [\n1]\n")
    result = hird("check", "--format", "github")
    assert result.stdout.startswith("::error file=a.hird,line=1,endLine=2,title=C0001::")


def test_a_warning_leaves_the_status_0(hird, tmp_path):
    (tmp_path / "a.hird").write_text("fn f(n: Int) -> Int = match n { _ -> 1, 2 -> 3 }\n")
    result = hird("check", "--format", "github")
    assert result.returncode == 0
    assert result.stdout.startswith("::warning file=a.hird,")
    assert hird("check", "--format", "github", "--json").returncode == 2
