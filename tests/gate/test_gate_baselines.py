"""Reading baselines as people, editors and merges leave them."""

import hashlib
import json

import pytest

from hird_queries.effects.diff.baseline import BaselineError, parse_baseline
from hird_queries.effects.diff.compare import compare
from tests.gate.gate_program import FILES, SAVED, graph_of

TEXT = SAVED.decode()


def test_the_frozen_baseline_is_untouched_and_still_matches_its_program():
    assert hashlib.sha256(SAVED).hexdigest().startswith("9af32ca7f22e2b9e")
    assert compare(parse_baseline(SAVED), graph_of(FILES))["changes"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings_and_line_ends_do_not_matter(encoding):
    assert parse_baseline(TEXT.replace("\n", "\r\n").encode(encoding)) == json.loads(TEXT)


def test_a_powershell_redirect_that_garbles_the_arrows_is_read():
    assert parse_baseline(SAVED.decode("cp437").encode("utf-16")) == json.loads(TEXT)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_anywhere_is_called_truncated(encoding):
    data = '{"a": [1, -2, true, false, null, "→ \\u2192 \\" b"], "c": {}}'.encode(encoding)
    for end in range(4, len(data)):
        with pytest.raises(BaselineError, match="truncated"):
            parse_baseline(data[:end])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (TEXT, "", "it is empty"),
        (TEXT, "[]", "the top level should be an object, not an array"),
        (TEXT, '{"schema_version": 2}', "schema_version is 2"),
        (TEXT, '{"schema_version": true}', "`schema_version` should be an integer, not a boolean"),
        (TEXT, '{"schema_version": 1}', "`modules` is missing"),
        (TEXT, "module Depot", "not valid JSON: expecting value at line 1, column 1"),
        (TEXT, TEXT * 2, "not valid JSON: extra data"),
        ('  "modules"', '<<<<<<< HEAD\n=======\n>>>>>>> b\n"modules"', "conflict .* line 3"),
        ('"period": 10', '"period": "10"', r"Depot.supervisors\[0\].period` should be an integer"),
        ('"period": 10', '"period": NaN', "holds NaN"),
        ('"period": 10', '"period": 10, "period": 1', "`period` twice"),
        ('"tools"', '"gadgets"', "`modules.Depot.tools` is missing"),
        ('"mock_ring"', '"mock_weigh"', "lists `mock_weigh` more than once"),
        ('"mock_ring"', '"\\ud800"', "surrogate"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_baseline_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(BaselineError, match=cause):
        parse_baseline(TEXT.replace(old, new).encode())


def test_a_scheme_is_accepted():
    document = json.loads(TEXT)
    result = document["modules"]["Depot"]["functions"][0]["result"]
    result["structure"] = {"kind": "Forall", "vars": ["a"], "rows": [], "body": result["structure"]}
    assert parse_baseline(json.dumps(document).encode()) == document
