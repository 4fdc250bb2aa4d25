"""`hird check`."""

from argparse import ArgumentParser, Namespace

from hird_service.base.timings import render_timings
from hird_service.cli import options
from hird_service.operations.checking import check_input, print_diagnostics
from hird_service.operations.request import Request


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    form = parser.add_mutually_exclusive_group()
    options.add_json(form)
    form.add_argument(
        "--format", choices=("text", "github"), help="github: annotations for GitHub Actions"
    )
    options.add_timings(parser)
    parser.epilog = "Needs no Erlang. The exit status is 1 if there is an error; warnings allow 0."


def run(args: Namespace, request: Request) -> int:
    checked = check_input(args.input, request, only_diagnostics=True)
    if args.json:
        from hird_service.report.diagnostic_json import check_json
        from hird_service.report.envelope import json_line

        request.out(json_line(check_json(checked.diagnostics, checked.meter.timings)))
    else:
        if args.format == "github":
            from hird_service.report.github import workflow_commands

            request.out(workflow_commands(checked.diagnostics))
        else:
            print_diagnostics(checked, request)
        if checked.ok:
            request.err(f"checked {len(checked.program.modules)} module(s)\n")
    request.err(render_timings(checked.meter.timings, args.timings))
    return 0 if checked.ok else 1
