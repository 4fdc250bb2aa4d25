"""Reading `.mcp.json` files, and what counts as a secret in one."""

import json
import sys

import pytest

from hird_servers.entry import ServerError, read_entry
from hird_servers.secrets import Secrets

ENV = {"TOKEN": 'a"b c/é', "EMPTY": "", "NESTED": "${TOKEN}"}


@pytest.fixture
def read(tmp_path):
    def read(content, secrets=None, encoding="utf-8", env=ENV):
        path = tmp_path / "box.mcp.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_entry(path, env, secrets or Secrets())

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_variables_are_filled_in_once(read, encoding, tmp_path):
    args = ["-t=${TOKEN}", "${EMPTY}", "${UNSET:-d}", "$TOKEN", "${NESTED}"]
    entry = read({"mcpServers": {"any": {"command": "go", "args": args}}}, encoding=encoding)
    assert entry.args == ['-t=a"b c/é', "", "d", "$TOKEN", "${TOKEN}"]
    assert entry.cwd == tmp_path


def test_hird_python_falls_back_on_our_own(read):
    entry = {"command": "${HIRD_PYTHON}"}
    assert read(entry).command == sys.executable
    assert read(entry, env={"HIRD_PYTHON": "pypy"}).command == "pypy"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"command": "go",\n"args"}', "line 2"),
        ('{"command": "a", "command": "b"}', "twice"),
        ([], "must be a JSON object"),
        ({"command": "${EMPTY}"}, "is empty"),
        ({}, 'either "command"'),
        ({"command": "go", "url": "http://127.0.0.1"}, 'either "command"'),
        ({"mcpServers": {"a": {}, "b": {}}}, r"exactly one server, not 2 \(a, b\)"),
        ({"command": "go", "args": "-v"}, "list of strings"),
        ({"command": "go", "env": {"PORT": 80}}, '"env".PORT must be a string'),
        ({"command": "go", "env": {"A": "${UNSET}"}}, "variable UNSET, which is not set"),
        ({"command": "go", "cwd": "nowhere"}, "not a folder"),
        ({"url": "${TOKEN}"}, "not a valid http"),
        ({"url": "http://127.0.0.1", "type": "sse"}, "not supported"),
        ({"url": "http://127.0.0.1", "headers": {"A": "${TOKEN}"}}, "one line of ASCII"),
    ],
)
def test_a_bad_entry_is_explained_without_its_values(read, content, complaint):
    with pytest.raises(ServerError, match=complaint) as raised:
        read(content)
    assert ENV["TOKEN"] not in str(raised.value)


def test_a_secret_is_hidden_however_it_is_quoted(read):
    secrets = Secrets()
    read({"command": "go", "args": ["${TOKEN}"]}, secrets)
    for quoted in ('a"b c/é', r"a\"b c/\u00e9", "a%22b+c%2F%C3%A9", r'a"b c/\xc3\xa9'):
        assert secrets.hide(f"<{quoted}>") == secrets.hide_in_result(f"<{quoted}>") == "<${TOKEN}>"


def test_plain_settings_leave_results_alone(read, tmp_path):
    secrets = Secrets()
    env = {"DEBUG": "1", "MODE": "production", "ROOT": "${ROOT}", "API_KEY": "sesame"}
    read({"command": "go", "env": env}, secrets, env={"ROOT": str(tmp_path)})
    said = f"1 production {tmp_path} sesame"
    assert secrets.hide_in_result(said) == f"1 production {tmp_path} ${{API_KEY}}"
    assert secrets.hide(said) == f"1 ${{MODE}} {tmp_path} ${{API_KEY}}"


def test_a_token_is_hidden_when_a_logger_folds_it_or_cuts_it_short(read):
    secrets, token = Secrets(), "tk_0123456789abcdefghijklmnopqrstuvwxyz"
    read({"command": "go", "env": {"KEY": token}}, secrets)
    assert (
        secrets.hide(f"unauthorized: {token[:15]}\n  {token[15:]}")
        == "unauthorized: ${KEY}\n  ${KEY}"
    )
    assert secrets.hide(f"'{token[:12]}...'") == "'${KEY}...'"
