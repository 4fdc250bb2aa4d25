"""The schema files themselves, and `hird schema`."""

import json

import pytest
from jsonschema import Draft202012Validator, ValidationError

from hird_service.schemas import shipped_schemas
from hird_service.schemas.generate import DOCUMENTS, schema_text
from tests.support.schemas import valid


def test_the_files_are_up_to_date():
    shipped = {name: path.read_text("utf-8") for name, path in shipped_schemas().items()}
    generated = {name: schema_text(document) for name, document in DOCUMENTS.items()}
    assert shipped == generated, "run `python -m hird_service.schemas.generate`"


def test_each_file_is_a_json_schema():
    for path in shipped_schemas().values():
        Draft202012Validator.check_schema(json.loads(path.read_bytes()))


def test_schema_lists_the_names_and_refuses_others(hird):
    assert [line.split()[0] for line in hird("schema").stdout.splitlines()] == list(DOCUMENTS)
    refused = hird("schema", "../check")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "there is no schema `../check`; the names are audit-record, check" in refused.stderr


def test_an_unknown_field_passes_a_consumer_and_fails_these_tests(hird, tmp_path):
    (tmp_path / "a.hird").write_text("fn f() = nope\n")
    consumer = Draft202012Validator(json.loads(hird("schema", "check").stdout))
    document = valid("check", hird("check", "--json").stdout)
    document["diagnostics"][0]["novel"] = 1
    assert consumer.is_valid(document)
    with pytest.raises(ValidationError, match="novel"):
        valid("check", json.dumps(document))
    del document["diagnostics"][0]["code"]
    assert not consumer.is_valid(document)
