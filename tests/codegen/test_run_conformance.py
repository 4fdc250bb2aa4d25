"""Every program of `conformance/run` writes its expected records and ends with its status."""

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


@pytest.mark.parametrize("name", NAMES)
def test_a_program_writes_its_expected_records(hird, name):
    program = CASES / name if (CASES / name).is_dir() else CASES / f"{name}.hird"
    result = hird("run", program, encoding=None, input=b"")
    records = re.sub(rb'"timestamp":"[^"]*"', b'"timestamp":"T"', result.stdout)
    assert records == (CASES / f"{name}.expected.jsonl").read_bytes(), result.stderr.decode()
    assert result.returncode == expected_status(program), result.stderr.decode()
