"""Help, usage errors, and the states that a user's process can be in."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from hird_db import IS_NATIVE
from hird_service.cli.commands import COMMANDS


def test_the_version_is_the_installed_one(hird):
    build = "native" if IS_NATIVE else "pure Python"
    assert hird("--version").stdout == f"hird {version('hird')} ({build})\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_has_help(hird, command):
    assert f"\n  {command} " in hird("--help").stdout
    result = hird(command, "--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(f"usage: hird {command} ")


def test_no_command_shows_the_overview_as_a_usage_error(hird):
    result = hird()
    assert (result.returncode, result.stdout, result.stderr) == (2, "", hird("-h").stdout)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["chekc"], "did you mean `hird check`?"),
        (["a.hird"], "try `hird run a.hird`"),
        (["check", "--frobnicate"], "--frobnicate"),
        (["check", "--timings=xml"], "xml"),
        (["check", "a.hird", "b.hird"], "b.hird"),
        (["check", ""], "INPUT is empty"),
        (["build", "-o"], "--out-dir"),
        (["run", "--audit-file="], "--audit-file is empty"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(hird, args, said):
    result = hird(*args)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert line.startswith("hird: ") and said in line


def test_bad_usage_with_json_is_json(hird):
    result = hird("check", "--json", "--frobnicate")
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["ok"], answer["error"]["code"]) == (
        2,
        False,
        "invalid_params",
    )


def test_output_is_utf8_in_an_ascii_locale(hird, tmp_path):
    (tmp_path / "ð").mkdir()
    (tmp_path / "ð" / "a.hird").write_text("fn f() → Int = nope\n", encoding="utf-8")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert hird("check", "ð", env=env).stderr == hird("check", "ð").stderr


@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1, 2)])
def test_closed_streams_change_no_status(hird, tmp_path, closed):
    (tmp_path / "a.hird").write_text("fn f() -> Int = 1\n")
    result = hird("check", "--json", preexec_fn=lambda: [os.close(fd) for fd in closed])
    assert (result.returncode, result.stderr) == (0, "")


def test_a_bug_is_one_line_without_a_traceback(tmp_path):
    script = (
        "from hird_service.cli.commands import check\n"
        "check.run = lambda args, request: {}['missing']\n"
        "from hird_service.client import main\n"
        "main()\n"
    )
    command = [sys.executable, "-c", script, "check", "--no-daemon"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith("hird: internal error: KeyError")


def test_the_client_and_its_follow_up_import_nothing_slow():
    script = (
        "import sys; before = set(sys.modules)\n"
        "import hird_service.client, hird_service.operations.building.finish_build\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    stamping = {"hird_codegen", "hird_codegen.files"}
    quick = {"hird_service", "__future__", "_socket", "gc"}
    assert {name.partition(".")[0] for name in set(loaded) - stamping} <= quick
