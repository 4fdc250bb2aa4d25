"""`hird why`."""

import json
from argparse import ArgumentParser, Namespace

from hird_queries.reach.question import Answer, answer, find_subject
from hird_queries.wording import listed
from hird_service.base.errors import CommandError
from hird_service.cli import options
from hird_service.operations.checking import sound_input
from hird_service.operations.request import Request
from hird_service.report.chains import chain_lines
from hird_service.report.envelope import envelope
from hird_service.report.printable import as_lines, as_utf8, printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a .hird file or a directory")
    parser.add_argument(
        "name",
        metavar="NAME",
        help="a function, actor, Actor.Message, Actor.init or supervisor; Module.NAME if ambiguous",
    )
    parser.add_argument(
        "effect", metavar="EFFECT", help="an effect such as 'Tool<Log>', or just a tool's name"
    )
    options.add_json(parser)
    parser.epilog = "Needs no Erlang. The exit status is 1 if NAME does not perform EFFECT."


def run(args: Namespace, request: Request) -> int:
    if (program := sound_input(args.input, request)) is None:
        return 1
    subject = program.ask(lambda db: find_subject(db, as_utf8(args.name).strip()))
    if isinstance(subject, str):
        raise CommandError(subject, "invalid_params")
    found = program.ask(lambda db: answer(db, subject, as_utf8(args.effect)))
    chain = [step._replace(file=program.shown_path(step.file)) for step in found.chain]
    if args.json:
        document = envelope(
            bool(chain),
            module=subject.decl.module,
            name=subject.name,
            effect=found.effect,
            chain=[step._asdict() for step in chain],
        )
        request.out(as_utf8(json.dumps(document, ensure_ascii=False, indent=2)) + "\n")
    elif chain:
        request.out(as_lines(chain_lines(found.chain, program.shown_path)))
    if not chain:
        request.err(f"hird: {printable(_denial(found))}\n")
    return 0 if chain else 1


def _denial(found: Answer) -> str:
    others = f"it performs {listed(found.effects)}" if found.effects else "its row lists no effect"
    return f"`{found.subject.name}` does not perform `{found.effect}`; {others}"
