"""`hird size`."""

import pytest

from tests.support.schemas import valid

PROGRAM = """\
extern module "native.erl"
tool Count : () -> Int
extern fn one(args: ()) -> Int = "native":"one"
fn main() -> () = let _ = handle { Tool<Count> -> one } in count(()) in ()
"""
NATIVE = "-module(native).\n-export([one/1]).\n{include}one(_) -> {body}.\n"
INCLUDE = '-include("one.hrl").\n'


@pytest.fixture
def write(tmp_path):
    def write(include="", body="1", program=PROGRAM):
        (tmp_path / "app.hird").write_text(program)
        (tmp_path / "one.hrl").write_text("-define(ONE, 1).\n")
        (tmp_path / "native.erl").write_text(NATIVE.format(include=include, body=body))

    return write


def size(hird, status=0, **options):
    result = hird("size", "--json", **options)
    assert result.returncode == status, result.stderr
    return valid("size", result.stdout)


@pytest.mark.parametrize("extern", [("", "1"), (INCLUDE, "?ONE")], ids=["plain", "with_a_header"])
def test_the_sizes_are_those_of_a_build_and_nothing_is_left(hird, tmp_path, write, extern):
    write(*extern)
    before = set(tmp_path.iterdir())
    found = size(hird)
    assert set(tmp_path.iterdir()) == before
    assert hird("build", "-o", "out").returncode == 0
    for target, suffix in zip(found["targets"], (".erl", ".beam"), strict=True):
        built = sorted((it.name, it.stat().st_size) for it in tmp_path.glob(f"out/*{suffix}"))
        assert [(file["name"], file["bytes"]) for file in target["files"]] == built
        assert target["bytes"] == sum(amount for _, amount in built)
        origins = {(file["origin"], file["module"]) for file in target["files"]}
        assert origins == {("program", "App"), ("extern", "App"), ("runtime", None), ("boot", None)}
    assert found["total_bytes"] == sum(target["bytes"] for target in found["targets"])
    assert hird("size").stdout.endswith(f"total: {found['total_bytes']:,} bytes\n")


def test_without_erlang_only_the_sources_are_measured(hird, tmp_path, write):
    write()
    nowhere = {"PATH": tmp_path, "XDG_DATA_HOME": tmp_path, "HIRD_ERL": None}
    erlang, beam = size(hird, env=nowhere)["targets"]
    assert erlang == size(hird)["targets"][0]
    assert beam == {"target": "beam", "available": False, "bytes": 0, "files": []}


def test_a_program_with_errors_has_no_targets(hird, write):
    write(program="fn main() -> () = nope\n")
    found = size(hird, 1)
    assert (found["ok"], found["targets"], found["diagnostics"][0]["code"]) == (False, [], "C0003")


@pytest.mark.parametrize(
    "fault",
    [{"body": "("}, {"include": INCLUDE, "body": "?TWO"}, {"program": "fn main() -> Int = 1\n"}],
)
def test_any_other_failure_is_a_build_error(hird, write, fault):
    write(**fault)
    assert size(hird, 2)["error"]["code"] == "build_error"
    assert hird("size").returncode == 1


def test_a_missing_extern_is_a_build_error(hird, tmp_path, write):
    write()
    (tmp_path / "native.erl").unlink()
    assert size(hird, 2)["error"]["code"] == "build_error"
