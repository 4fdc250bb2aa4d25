"""`hird emit-effect-graph`."""

from argparse import ArgumentParser, Namespace

from hird_db import Database
from hird_queries.effects.graph_text import graph_text
from hird_service.cli import options
from hird_service.operations.checking import sound_input
from hird_service.operations.request import Request


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--json", action="store_true", help="print the document that `effect-diff` compares with"
    )
    form.add_argument("--format", choices=("mermaid", "dot"), help="draw an organisation chart")
    parser.epilog = "Needs no Erlang. If the program has an error, no graph is printed."


def run(args: Namespace, request: Request) -> int:
    if (program := sound_input(args.input, request)) is None:
        return 1
    if args.json:
        from hird_service.operations.gate import baseline_text

        request.out(baseline_text(program, as_lock=False))
    else:
        request.out(program.ask(lambda db: _render(db, args)))
    return 0


def _render(db: Database, args: Namespace) -> str:
    if args.format:
        from hird_queries.reach.chart import chart

        return chart(db, args.format)
    return graph_text(db)
