"""`hird fmt`, as a user runs it."""

import subprocess

import pytest

MESSY, TIDY = "fn one( )->Int=1", "fn one() → Int = 1\n"


@pytest.fixture
def files(tmp_path):
    def write(**texts):
        for stem, text in texts.items():
            (tmp_path / f"{stem}.hird").write_bytes(text.encode())
        return [tmp_path / f"{stem}.hird" for stem in texts]

    return write


def test_check_shows_the_diff_that_formatting_applies(hird, files):
    messy, tidy = files(a=MESSY, b=TIDY)
    checked = hird("fmt", "--check")
    assert checked.returncode == 1
    assert checked.stdout.startswith("--- a.hird\n+++ a.hird\n")
    assert checked.stdout.endswith(f"+{TIDY}")
    assert messy.read_bytes() == MESSY.encode()

    before = tidy.stat()
    assert hird("fmt", ".", "a.hird").stderr == "formatted a.hird\n"
    assert messy.read_bytes() == TIDY.encode()
    assert (tidy.stat().st_ino, tidy.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    again = hird("fmt", "a.hird", "--check", "b.hird")
    assert (again.returncode, again.stdout, again.stderr) == (0, "", "")


def test_standard_input_goes_to_standard_output_with_its_mark_and_line_ends(hird):
    process = hird.start("fmt", "--ascii", "-", stdin=subprocess.PIPE, encoding=None)
    out, _ = process.communicate("\ufefffn one( )→Int=1\r\n".encode())
    assert (process.returncode, out) == (0, "\ufefffn one() -> Int = 1\r\n".encode())
    assert hird("fmt", "--check", "-", input=MESSY).returncode == 1


def test_a_broken_declaration_is_left_with_a_warning(hird, files):
    (path,) = files(a=f"{MESSY}\nfn two( = 2\n")
    result = hird("fmt")
    assert result.returncode == 0
    assert result.stderr.startswith("a.hird:2:9: warning:")
    assert path.read_bytes() == f"{TIDY}\nfn two( = 2\n".encode()


@pytest.mark.parametrize(
    ("other", "status", "cause"),
    [
        ("missing.hird", 1, "no such file"),
        ("latin.hird", 1, "not UTF-8"),
        ("locked.hird", 1, "read-only"),
        ("notes.txt", 2, "not a .hird file"),
        ("empty", 2, "no .hird files"),
        ("-", 2, "standard input"),
    ],
)
def test_one_bad_input_leaves_every_file_alone(hird, files, tmp_path, other, status, cause):
    path, locked = files(a=MESSY, locked=MESSY)
    locked.chmod(0o444)
    (tmp_path / "latin.hird").write_bytes("// Hirð".encode("latin-1"))
    (tmp_path / "notes.txt").touch()
    (tmp_path / "empty").mkdir()
    result = hird("fmt", "a.hird", other)
    assert result.returncode == status
    assert cause in result.stderr
    assert path.read_bytes() == MESSY.encode()
