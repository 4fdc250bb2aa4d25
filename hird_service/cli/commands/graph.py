"""`hird graph`."""

from argparse import ArgumentParser, Namespace

from hird_queries.reach.dependencies import dependencies
from hird_service.cli import options
from hird_service.operations.checking import check_input, diagnostics_json, print_diagnostics
from hird_service.operations.request import Request
from hird_service.report.dependencies import dependencies_json, dependencies_text
from hird_service.report.envelope import envelope, json_line


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    options.add_json(parser)
    parser.epilog = "Needs no Erlang. A program with errors still has a graph, and the status is 1."


def run(args: Namespace, request: Request) -> int:
    checked = check_input(args.input, request)
    graph, shown = checked.program.ask(dependencies), checked.program.shown_path
    if args.json:
        fields = dependencies_json(graph, shown)
        document = envelope(checked.ok, diagnostics=diagnostics_json(checked), **fields)
        request.out(json_line(document))
    else:
        print_diagnostics(checked, request)
        request.out(dependencies_text(graph, shown))
    return 0 if checked.ok else 1
