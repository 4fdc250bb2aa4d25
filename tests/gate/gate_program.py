"""The program in `frozen/`, and what edits of it do to a report."""

import json
from pathlib import Path

from hird_queries.effects.diff.baseline import parse_baseline
from hird_queries.effects.diff.compare import compare
from hird_queries.effects.diff.text import change_line
from hird_queries.effects.graph import effect_graph
from tests.support.project import Project

FROZEN = Path(__file__).with_name("frozen")
FILES = {path.name: path.read_text(encoding="utf-8") for path in sorted(FROZEN.glob("*.hird"))}
SAVED = (FROZEN / "version-1.json").read_bytes()
"""Never regenerate this file: it stands for the baselines that users have committed."""
BLIND_SPOT_KEYS = {"externs", "extern_modules", "types", "bindings", "discharges"}


def graph_of(files):
    project = Project(files)
    assert [found for found in project.check() if found.diagnostic.severity == "error"] == []
    return effect_graph(project.db)


def edited(*replacements):
    text = FILES["depot.hird"]
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return {**FILES, "depot.hird": text}


def lines(before, after):
    report = compare(parse_baseline(json.dumps(before).encode()), after)
    return [change_line(change) for change in report["changes"]]


def without_blind_spots(value):
    if isinstance(value, list):
        return [without_blind_spots(item) for item in value]
    if not isinstance(value, dict):
        return value
    dropped = {"module"} if value.get("kind") == "Con" else BLIND_SPOT_KEYS
    return {key: without_blind_spots(it) for key, it in value.items() if key not in dropped}
