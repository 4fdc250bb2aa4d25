"""A program's tests as Erlang files. Each module's stand apart, so its own file stays the same."""

from attrs import evolve

from hird_codegen.erlang import layout, literals, names, places
from hird_codegen.erlang.declarations import emit_declaration
from hird_codegen.erlang.program import ErlangFile, ErlangProgram, line_of, without_entry_point
from hird_codegen.erlang.source import description, file_label, source_text
from hird_db import Database, query
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.tests import program_tests, tests_of


@query
def erlang_tests(db: Database) -> ErlangProgram:
    """The Erlang that runs the tests of a program without errors, in place of its `main`."""
    program = without_entry_point(db, with_tests=True)
    tested = list(dict.fromkeys(test.module for test in program_tests(db)))
    lists = [layout.call(f"{names.tests_module(module)}:tests") for module in tested]
    settings = [
        ("tests", layout.call("lists:append", layout.list_of(lists))),
        ("hosted", literals.boolean(program.is_hosted)),
    ]
    run = layout.function("run", [], layout.call("hird_sim_suite:main", layout.map_of(settings)))
    text = source_text(names.BOOT_MODULE, "", ["run/0"], [run])
    files = [_tests_file(db, module) for module in tested]
    boot = ErlangFile(names.BOOT_MODULE, text, None, "boot")
    return evolve(
        program, files=(*program.files, *files, boot), primitives=program.primitives | {"hird_sim"}
    )


@query
def _tests_file(db: Database, module: str) -> ErlangFile:
    forms, lines, entries = [], [], []
    for test in tests_of(db, module):
        fragment, line, function = emit_declaration(db, test), line_of(db, test), lower(db, test)
        assert isinstance(function, ir.Function) and fragment.functions, "it has no errors"
        forms.append(places.resolve(fragment.functions, line))
        lines += [(name, places.resolve(mark, line)) for name, mark in fragment.lines]
        call = layout.call(
            names.test_function(test.name), *([] if function.row.is_pure else ["#{}"])
        )
        entry = [
            ("module", literals.binary(module)),
            ("name", literals.binary(test.name)),
            ("at", places.at(str(line))),
            ("body", layout.fun([], call)),
        ]
        entries.append(layout.map_of(entry))
    file, name = file_label(db, module), names.tests_module(module)
    identity = [("name", literals.binary(module)), ("file", literals.binary(file))]
    forms.append(layout.function("tests", [], layout.list_of(entries)))
    forms.append(description([*identity, ("lines", layout.map_of(lines)), ("tools", "[]")]))
    return ErlangFile(
        name, source_text(name, file, ["tests/0", "'$module'/0"], forms), module, "program"
    )
