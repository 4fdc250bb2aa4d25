"""Each program of `conformance/run` writes its expected records. One that succeeds replays them."""

import re

import pytest

from tests.support import REPO

CASES = REPO / "conformance" / "run"
NAMES = sorted(path.name.removesuffix(".expected.jsonl") for path in CASES.glob("*.expected.jsonl"))


def expected_status(program):
    for path in program.glob("*.hird") if program.is_dir() else [program]:
        source = path.read_text(encoding="utf-8")
        if "fn main(" in source and (marker := re.match(r"// exit: (\d+)", source)):
            return int(marker[1])
    return 0


def timeless(records):
    return re.sub(rb'"timestamp":"[^"]*"', b'"timestamp":"T"', records)


@pytest.mark.parametrize("name", NAMES)
def test_a_program_writes_its_expected_records(hird, tmp_path, name):
    program = CASES / name if (CASES / name).is_dir() else CASES / f"{name}.hird"
    expected, status = (CASES / f"{name}.expected.jsonl").read_bytes(), expected_status(program)

    def run(*flags):
        result = hird("run", program, *flags, encoding=None, input=b"")
        assert result.returncode == status, result.stderr.decode()
        return timeless(result.stdout)

    if status != 0:
        assert run() == expected
        return
    assert run("--audit-file", "log") == b""
    assert timeless((tmp_path / "log").read_bytes()) == expected
    assert run("--replay", "log") == expected
