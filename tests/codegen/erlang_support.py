"""Generating Erlang in-process, and putting it to a real compiler and emulator."""

import subprocess
from pathlib import Path

from hird_codegen.erlang.program import erlang_program
from tests.support.project import Project

_COMPILE_ALL = """
    Compile = fun(File) ->
        case compile:file(File, [report, warnings_as_errors, {outdir, filename:dirname(File)}]) of
            {ok, _} -> ok;
            _ -> exit(failed)
        end
    end,
    Jobs = [spawn_monitor(fun() -> Compile(File) end) || File <- filelib:wildcard("**/*.erl")],
    Ends = [receive {'DOWN', Job, _, _, Why} -> Why end || {_, Job} <- Jobs],
    halt(case lists:usort(Ends) of [normal] -> 0; _ -> 1 end).
"""


def sources_in(path):
    """The files of a directory, or the one file."""
    paths = sorted(path.glob("*.hird")) if path.is_dir() else [path]
    return {path.name: path.read_bytes().decode("utf-8-sig") for path in paths}


def program_of(project):
    errors = [placed for placed in project.check() if placed.diagnostic.severity == "error"]
    assert not errors, errors
    return erlang_program(project.db)


def texts_of(project):
    return {file.name: file.text for file in program_of(project).files}


def write_erlang(files, directory: Path):
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in texts_of(Project(files)).items():
        (directory / f"{name}.erl").write_text(text, encoding="utf-8")


def erl(directory, expression):
    command = ["erl", "-noinput", "-boot", "no_dot_erlang", "-eval", expression]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=300)


def assert_compiles_without_warnings(directory):
    result = erl(directory, _COMPILE_ALL)
    assert (result.stdout, result.returncode) == ("", 0), result.stdout[:4000] + result.stderr
