"""`hird compare`."""

from argparse import ArgumentParser, Namespace

from hird_codegen.beam.toolchain import ErlangNotFoundError
from hird_service.base.errors import CommandError
from hird_service.cli import options
from hird_service.cli.comparing import comparison, explanations, verdict_lines
from hird_service.operations.building.runnable import require_utf8
from hird_service.operations.failures import as_command_error
from hird_service.operations.request import Request
from hird_service.report.envelope import envelope, failure, json_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a recording, as --audit-file writes it")
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a .hird file, with the siblings it imports, or a directory",
    )
    options.add_json(parser)
    parser.epilog = (
        "Standard output has one line for each program, and standard error the reasons.\n"
        "No extern runs. The status is 1 unless every program agrees with the log."
    )


def run(args: Namespace, request: Request) -> int:
    if not args.log:
        raise CommandError("LOG is empty; name a file", "invalid_params")
    require_utf8(str(request.path(args.log)))
    try:
        with comparison(args, request) as programs:
            outcomes = programs.replay(args.log, args.inputs)
    except (CommandError, ErlangNotFoundError) as error:
        if not args.json:
            raise
        request.out(json_line(failure(as_command_error(error, request))))
        return 1

    agreed = all(outcome.agreed for outcome in outcomes)
    named = list(zip(args.inputs, outcomes, strict=True))
    if args.json:
        results = [{"input": name, "ok": each.agreed, **each.as_json()} for name, each in named]
        request.out(json_line(envelope(agreed, log=args.log, results=results)))
    else:
        request.err(explanations([(name, each) for name, each in named if not each.agreed]))
        request.out(verdict_lines(named))
    return 0 if agreed else 1
