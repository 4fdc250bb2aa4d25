import json
from textwrap import dedent

import pytest


@pytest.fixture
def program(tmp_path):
    """Write `app.hird` and the `support.py` that it binds."""

    def write(source, python):
        text = f'{dedent(source)}\nextern module "support.py"\n'
        (tmp_path / "app.hird").write_text(text, encoding="utf-8")
        (tmp_path / "support.py").write_text(dedent(python), encoding="utf-8")

    return write


@pytest.fixture
def run(hird):
    """Run `app.hird`. The outcome's `records` are its audit stream, and nothing else is there."""

    def run(*args, status=0, env=None, **options):
        env = {"HIRD_PYTHON": None, "VIRTUAL_ENV": None, **(env or {})}
        done = hird("run", "app.hird", *args, env=env, **options)
        assert done.returncode == status, done.stderr
        lines = done.stdout.split("\n")[:-1]
        done.records = [json.loads(line, parse_int=_integer) for line in lines]
        done.results = [record["result"] for record in done.records]
        return done

    return run


def _integer(digits):
    return int(digits) if len(digits) < 4000 else digits
