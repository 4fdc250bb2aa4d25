"""`hird check`: which files it reads, and the forms of its answer."""

import json
import os
import pty

import pytest

from hird_service import __version__

GOOD = "pub fn one() → Int = 1\n"
GREET = 'module Greet\n\nfn banner() → String = "hello, " ++ nickname()\n'
SHADOWS = "pub fn f(x: Int) → Int = let x = 1 in x\n"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


def diagnostics(result):
    return json.loads(result.stdout)["diagnostics"]


def test_a_directory_is_its_visible_hird_files(hird, write, tmp_path):
    write("a.hird", GOOD)
    write("b.hird", GOOD)
    for other in (".hidden.hird", "a.hird~", "#a.hird#", "sub/c.hird", "folder.hird/d.hird"):
        write(other, "not a program")
    (tmp_path / ".#a.hird").symlink_to("someone@somewhere.1")
    result = hird("check", env={"PATH": ""})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "checked 2 module(s)\n")


def test_a_file_brings_its_imports_and_no_other_sibling(hird, write, tmp_path):
    write("top.hird", "use OrderBook as _Book\n")
    write("order-book.hird", "use Leaf as _Leaf\n")
    write("leaf.hird", GOOD)
    write("broken.hird", "not a program")
    os.mkfifo(tmp_path / "pipe.hird")
    assert hird("check", "top.hird").stderr == "checked 3 module(s)\n"


def test_errors_go_to_stderr_with_a_last_line_of_counts(hird, write):
    write("src/greet.hird", GREET)
    write("src/shadow.hird", SHADOWS)
    result = hird("check", "src")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error[C0003]: ")
    assert "┌─ src/greet.hird:3:37\n" in result.stderr
    assert result.stderr.endswith("\n\n1 error, 1 warning\n")


def test_warnings_do_not_fail_a_check(hird, write):
    write("a.hird", SHADOWS)
    result = hird("check")
    assert result.returncode == 0
    assert result.stderr.endswith("\n1 warning\nchecked 1 module(s)\n")


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(hird, write, env, coloured):
    write("greet.hird", GREET)
    screen, terminal = pty.openpty()
    hird("check", stderr=terminal, env={"TERM": "xterm", **env})
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"C0003" in shown
    assert (b"\x1b[" in shown) == coloured


def test_the_json_form(hird, write):
    write("greet.hird", GREET)
    result = hird("check", "--json", "greet.hird")
    answer = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (1, "")
    assert (answer["schema_version"], answer["version"], answer["ok"]) == (1, __version__, False)
    assert list(answer["timings"]) == ["parse_ms", "check_ms", "total_ms"]
    [found] = answer["diagnostics"]
    expected = {
        **{"code": "C0003", "severity": "error", "file": "greet.hird", "related": []},
        **{"line": 3, "column": 37, "end_line": 3, "end_column": 45},
        **{"start_byte": 52, "end_byte": 60},
    }
    assert {key: found[key] for key in expected} == expected
    assert "expected" not in found


def test_byte_offsets_index_the_file_as_stored(hird, write):
    stored = '\ufeff// ð\r\nfn f() → Int = "😀"\r\n'.encode()
    write("a.hird", stored)
    [found] = diagnostics(hird("check", "--json"))
    assert stored[found["start_byte"] : found["end_byte"]] == '"😀"'.encode()
    assert (found["expected"], found["actual"]) == ({"type": "Int"}, {"type": "String"})


def test_timings_count_the_work_and_leave_input_alone(hird, write):
    write("src/a.hird", "fn f() → Int = 1\nfn g() → Int = 2\n")
    report = json.loads(hird("check", "--timings=json", "src").stderr.splitlines()[-1])
    assert [phase["name"] for phase in report["phases"]] == ["load", "parse", "check"]
    assert report["counters"] == {
        **{"modules": 1, "declarations_parsed": 2, "declarations_checked": 2},
        **{"modules_compiled": 0, "modules_reused": 0, "emulator_boots": 0},
    }
    assert "declarations_checked" in hird("check", "--timings", "src").stderr


@pytest.mark.parametrize(
    ("content", "code", "said"),
    [
        ("// ok\n// café\n".encode("latin-1"), "P0010", "0xE9 on line 2"),
        (GOOD.encode("utf-16"), "P0010", "UTF-16"),
        ("fn f() -> Int = 1".encode("utf-16-be"), "P0010", "UTF-16BE"),
        (GOOD.encode("utf-32"), "P0010", "UTF-32"),
        (b" " * (16 * 2**20 + 1), "P0011", "16 MiB"),
    ],
    ids=["latin-1", "utf-16", "utf-16 without a mark", "utf-32", "too large"],
)
def test_a_source_without_text_gets_a_diagnostic(hird, write, content, code, said):
    write("a.hird", content)
    write("greet.hird", GREET)
    first, second = diagnostics(hird("check", "--json"))
    assert (first["code"], first["file"], second["code"]) == (code, "a.hird", "C0003")
    assert said in first["message"]


@pytest.mark.parametrize(
    ("make", "argument", "code", "said"),
    [
        (lambda path: None, "a.hird", "file_not_found", "a.hird: no such file"),
        (os.mkfifo, "a.hird", "read_error", "a.hird: it is a named pipe"),
        (os.mkfifo, ".", "read_error", "a.hird: it is a named pipe"),
        (lambda path: path.symlink_to("gone"), ".", "file_not_found", "link to gone"),
        (lambda path: path.symlink_to("a.hird"), ".", "read_error", "a.hird: its symbolic links"),
    ],
    ids=["missing", "pipe", "pipe in a directory", "dangling link", "looping link"],
)
def test_unreadable_input_is_named(hird, tmp_path, make, argument, code, said):
    make(tmp_path / "a.hird")
    result = hird("check", argument)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith("hird: ") and said in line
    result = hird("check", argument, "--json")
    assert (result.returncode, json.loads(result.stdout)["error"]["code"]) == (2, code)


def test_inputs_that_are_no_program_are_usage_errors(hird, write):
    write("empty/notes.txt", "")
    write("twice/a_b.hird", GOOD)
    write("twice/a-b.hird", GOOD)
    for argument, said in [
        ("empty", "no .hird files in empty"),
        ("empty/notes.txt", "does not end in .hird"),
        ("twice", "twice/a-b.hird and twice/a_b.hird"),
    ]:
        result = hird("check", argument)
        assert result.returncode == 2 and said in result.stderr


def test_the_module_limit_is_named(hird, tmp_path):
    for number in range(10_001):
        (tmp_path / f"m{number}.hird").touch()
    result = hird("check")
    assert result.returncode == 1 and "10,000 modules" in result.stderr
