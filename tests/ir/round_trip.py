"""Printing a module, and checking the text in its place."""

import re

from hird_queries.format import format_source
from hird_queries.ir.to_json import module_json
from hird_queries.ir.to_source.module import module_source
from hird_queries.sources import file_name, program_modules
from hird_service.report.deep_json import indented_json
from tests.support.project import Project

_TYPE_KEYS = {"type", "return_type", "result_type", "body_type", "scrutinee_type", "effect_row"}
_VARIABLE = re.compile(r"\b[a-z]\w*\b(?!:)")


def errors(project):
    return [found for found in project.check() if found.diagnostic.severity == "error"]


def canonical(document):
    """The document with each declaration's variables numbered by first appearance."""

    def walk(value, names, key=None):
        if isinstance(value, dict):
            return {key: walk(member, names, key) for key, member in value.items()}
        if isinstance(value, list):
            return [walk(member, names) for member in value]
        if key in _TYPE_KEYS:
            return _VARIABLE.sub(lambda it: f"#{names.setdefault(it[0], len(names))}", value)
        return value

    declarations = [walk(it, {}) for it in document["declarations"]]
    return indented_json({**document, "declarations": declarations})


def assert_round_trip(project):
    """Replace each module by its text form in turn, and return those texts."""
    texts, again = {}, Project(project.files)
    for module in program_modules(project.db):
        text = texts[module] = module_source(project.db, module)
        assert format_source(text) == text
        again.write(file_name(project.db, module), text)
        assert errors(again) == [], text
        expected = canonical(module_json(project.db, module))
        assert canonical(module_json(again.db, module)) == expected, text
        assert module_source(again.db, module) == text
    return texts


def printed(source, **others):
    project = Project({"main.hird": source, **{f"{k}.hird": v for k, v in others.items()}})
    assert errors(project) == []
    return assert_round_trip(project)["Main"].removeprefix("module Main\n\n")
