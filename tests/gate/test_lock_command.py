"""`hird effect-diff` with a lock, as installed."""

import json
import shutil
from pathlib import Path

import pytest

from tests.gate.bank import REAL, program
from tests.projects.shop import write

HERE = Path(__file__).parent
DEMO = HERE.parents[1] / "demo"
BASELINES = ("effects.lock", "effects.json")
SERVER = {"command": "serve", "args": ["--safe"], "env": {"TOKEN": "hunter2"}}
EXTERNS = {
    "main.hird": 'extern module "a.py"\nextern module "s.mcp.json"\nfn main() → () = ()\n',
    "a.py": "import os\nfrom helpers import deep\n",
    "helpers/__init__.py": "",
    "helpers/deep.py": "LIMIT = 1\n",
    "unused.py": "",
    "s.mcp.json": json.dumps(SERVER),
}


def approve(hird, *args):
    for name in BASELINES:
        assert hird("effect-diff", name, "--update", *args).returncode == 0


def verdicts(hird, *args):
    """The severities of the changes of reach, which are the same under both formats."""
    reports = [json.loads(hird("effect-diff", it, "--json", *args).stdout) for it in BASELINES]
    changes = [[it for it in report["changes"] if it["kind"] == "reach"] for report in reports]
    assert changes[0] == changes[1]
    return {it["severity"] for it in changes[0]}


@pytest.mark.parametrize("case", sorted((HERE / "bypasses").iterdir()), ids=lambda it: it.name)
def test_a_change_that_no_declaration_shows_widens(hird, case):
    approve(hird, case / "before")
    assert "widened" in verdicts(hird, case / "after")


def test_the_demo_cannot_go_round_its_approval(hird, tmp_path):
    source = shutil.copytree(DEMO / "triage", tmp_path, dirs_exist_ok=True) / "triage.hird"
    approve(hird)
    assert len((tmp_path / "effects.lock").read_text().splitlines()) < 100
    block = "handle { Tool<WriteFile> → Approval.once_approved } in "
    call = 'publish("triage-summary.md", findings)'
    source.write_text(
        source.read_text("utf-8").replace(block + call, f"{call}; {block}()"), "utf-8"
    )
    assert "widened" in verdicts(hird)
    done = hird("effect-diff", "effects.lock")
    assert done.returncode == 1 and "`publish` calls the tool `WriteFile`" in done.stdout


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"a.py": "\ufeff" + EXTERNS["a.py"].replace("\n", "\r\n"), "unused.py": "x = 1"}, set()),
        ({"helpers/deep.py": "LIMIT = 2\n"}, {"changed"}),
        ({"os.py": ""}, {"changed"}),
        ({"s.mcp.json": json.dumps({"mcpServers": {"s": SERVER}}).replace("hunter2", "")}, set()),
        ({"s.mcp.json": json.dumps({**SERVER, "args": []})}, {"widened"}),
        ({"s.mcp.json": json.dumps({**SERVER, "env": {"TOKEN": "", "PATH": ""}})}, {"widened"}),
        ({"s.mcp.json": "{"}, {"widened", "narrowed"}),
    ],
)  # fmt: skip
def test_an_extern_counts_by_its_source_and_a_server_by_its_entry(hird, edit, expected):
    write(hird.cwd, EXTERNS)
    approve(hird)
    write(hird.cwd, edit)
    assert verdicts(hird) == expected


def test_a_lock_is_read_back_whatever_the_files_are_called(hird):
    write(hird.cwd, {"é -> #1\n.hird": program("live(job)")})
    approve(hird)
    assert verdicts(hird) == set()


def test_a_lock_holds_no_secret_and_still_notices_a_new_address(hird):
    entry = {"url": "https://me:hunter2@example.org/?key=hunter2", "headers": {"Key": "hunter2"}}
    write(hird.cwd, {**EXTERNS, "s.mcp.json": json.dumps(entry)})
    approve(hird)
    lock = (hird.cwd / "effects.lock").read_text()
    assert "hunter2" not in lock and "server s.mcp.json header Key\n" in lock
    write(hird.cwd, {"s.mcp.json": json.dumps(entry).replace("=hunter2", "=other")})
    assert verdicts(hird) == {"widened"}


def test_a_released_lock_passes_however_it_was_saved(hird, tmp_path):
    """Never regenerate `version-1.lock`: it stands for the locks that users have committed."""
    frozen = HERE / "frozen_lock"
    text = (frozen / "version-1.lock").read_text("utf-8")
    backwards = "\n".join(reversed(text.splitlines()))
    for data in (f"\ufeff{text}\n".replace("\n", "\r\n").encode(), backwards.encode("utf-16")):
        (tmp_path / "saved").write_bytes(data)
        assert hird("effect-diff", "--exact", "saved", frozen).returncode == 0
    assert hird("effect-diff", "--exact", "/dev/stdin", frozen, input=text).returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hird-effects 1\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", "merge-conflict markers"),
        ("hird-effects 2\nanything\n", "its version is 2"),
        ("hird-effects 1\nMain.main cal", "line 2 is not a fact"),
        ("", "lacks its version line"),
    ],
)
def test_a_damaged_lock_is_refused_by_its_cause_and_left_alone(hird, text, cause):
    write(hird.cwd, {"effects.lock": text, "main.hird": ""})
    done = hird("effect-diff", "effects.lock", "--update")
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr
    assert (hird.cwd / "effects.lock").read_text() == text


def test_reports_for_a_pull_request_place_each_change_and_keep_names_as_text(hird):
    text = program("live(job)", 'extern module "s.mcp.json"')
    hostile = "\n::error::x ``` <img> @all 100%"
    write(hird.cwd, {"main.hird": text, "s.mcp.json": json.dumps({"command": hostile})})
    write(hird.cwd, {"effects.lock": "hird-effects 1\n"})
    *annotations, _, _ = hird("effect-diff", "effects.lock", "--format=github").stdout.splitlines()
    line = text.splitlines().index("fn job() → Int ! {Tool<Pay>} = pay(1)") + 1
    assert annotations[0].startswith(f"::error file=main.hird,line={line},title=reach widened::")
    assert REAL in annotations[0] and "100%25" in annotations[1] and len(annotations) == 3

    done = hird("effect-diff", "effects.lock", "--format=markdown")
    assert done.returncode == 1 and done.stdout.startswith("### Effect reach widened\n")
    assert done.stdout.split("````")[1].count("@all") == done.stdout.count("@all") == 1
