"""Tab, pressed in real interactive shells that were set up as `hird completions --help` says."""

import os
import pty
import re
import select
import subprocess

import pytest

from tests.support.waiting import PATIENCE_SECONDS

# The line that each shell needs first, and how it starts without the user's own files.
SHELLS = {
    "bash": ("", ["bash", "--norc", "-i"]),
    "zsh": ("autoload -U compinit; compinit -uD; ", ["zsh", "-fi"]),
    "fish": ("", ["fish", "--features", "no-query-term", "-i"]),
}


class Shell:
    def __init__(self, command, cwd, env):
        self._terminal, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self._process = subprocess.Popen(
            command, cwd=cwd, env=env, preexec_fn=lambda: os.login_tty(0), **streams
        )
        os.close(theirs)

    def enter(self, keys):
        """Type a line, and return what its command printed between `<<` and `>>`."""
        os.write(self._terminal, f"{keys}\r".encode())
        screen = b""
        while not (printed := re.search(rb"<<([^<>]*)>>", screen)):
            assert select.select([self._terminal], [], [], PATIENCE_SECONDS)[0], screen
            screen += os.read(self._terminal, 4096)
        return printed[1].decode()

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


@pytest.fixture(scope="module", params=SHELLS)
def shell(request, user, tmp_path_factory):
    """A shell with the completions loaded, where `hird` then only shows its arguments."""
    folder = tmp_path_factory.mktemp(request.param)
    for name in ("agent.hird", "agent.jsonl", "out/keep", "outline.txt", "stand-in/hird"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "stand-in/hird").write_text('#!/bin/sh\necho "<<$*>>"\n')
    (folder / "stand-in/hird").chmod(0o755)
    # Without this folder, fish starts to make completions from the manual pages.
    (user.home / ".cache/fish/generated_completions").mkdir(parents=True, exist_ok=True)

    advice = user.run("hird", "completions", "--help").splitlines()
    [line] = [row.split("  ")[-1] for row in advice if f"completions {request.param}" in row]
    first, command = SHELLS[request.param]
    started = Shell(command, folder, user.env | {"TERM": "xterm"})
    started.enter(f'{first}{line}; export PATH="$PWD/stand-in:$PATH"; hird ready')
    yield started
    started.close()


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("effect-d", "effect-diff"),
        ("daemon stat", "daemon status"),
        ("--no-daemon che", "--no-daemon check"),
        ("check --no-c", "check --no-cache"),
        ("check --tim", "check --timings"),
        ("emit-effect-graph --format m", "emit-effect-graph --format mermaid"),
        ("run ag", "run agent.hird"),
        ("run agent.hird --replay agent.j", "run agent.hird --replay agent.jsonl"),
        ("compare agent.jsonl agent.hird ag", "compare agent.jsonl agent.hird agent.hird"),
        ("build -o ou", "build -o out"),
    ],
)
def test_tab_completes(shell, typed, completed):
    assert shell.enter(f"hird {typed}\t").rstrip("/") == completed
