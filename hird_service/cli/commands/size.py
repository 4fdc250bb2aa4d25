"""`hird size`."""

from argparse import ArgumentParser, Namespace

from hird_codegen.beam.toolchain import ErlangNotFoundError
from hird_codegen.beam.units import BuildError
from hird_codegen.erlang.program import ErlangProgram, erlang_program
from hird_service.base.errors import CommandError
from hird_service.base.follow_up import FollowUp
from hird_service.cli import options
from hird_service.operations.building import size
from hird_service.operations.building.builder import Sources, builder_for, erlang_sources
from hird_service.operations.building.deferred import defer
from hird_service.operations.checking import (
    Checked,
    check_input,
    diagnostics_json,
    print_diagnostics,
)
from hird_service.operations.request import Request
from hird_service.report.envelope import Json, envelope, json_line


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_json(parser)
    parser.epilog = "Leaves no output directory. Without Erlang, only the .erl files are measured."


def run(args: Namespace, request: Request) -> int | FollowUp:
    checked = check_input(args.input, request)
    diagnostics = diagnostics_json(checked) if args.json else []
    if not args.json:
        print_diagnostics(checked, request)
    if not checked.ok:
        if args.json:
            document = envelope(False, diagnostics=diagnostics, total_bytes=0, targets=[])
            request.out(json_line(document))
        return 1
    try:
        return _measure(checked, diagnostics, args.json, request)
    except (BuildError, CommandError) as failure:  # An unreadable extern fails the build too.
        raise CommandError(str(failure)) from None


def _measure(
    checked: Checked, diagnostics: list[Json], as_json: bool, request: Request
) -> int | FollowUp:
    program = checked.program.ask(erlang_program, "emit")
    if program.problems:
        raise BuildError("; ".join(program.problems))
    sources = erlang_sources(program, checked.program)
    origins = _origins(program, sources)
    try:
        builder = builder_for(request, checked.meter)
    except ErlangNotFoundError:
        files = {f"{unit.name}.erl": unit.source for unit in sources.units}
    else:
        files = {name: it for name, it in builder.files_of(sources).items() if it is not None}
        if deferred := sources.deferred:
            return size.Measure(
                action=f"{size.__name__}:finish_measuring",
                erl=str(builder.erlang.erl),
                files=files,
                externs=defer(deferred),
                origins=origins,
                diagnostics=diagnostics,
                as_json=as_json,
            )
    request.out(size.size_report(files, origins, diagnostics, as_json))
    return 0


def _origins(program: ErlangProgram, sources: Sources) -> size.Origins:
    origins: size.Origins = {unit.name: ("runtime", None) for unit in sources.own}
    origins.update({file.name: (file.origin, file.module) for file in program.files})
    for extern in program.externs:
        if extern.language == "erlang":
            origins.setdefault(extern.placed.name, ("extern", extern.module))
    return origins
