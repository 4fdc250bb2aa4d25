"""`hird test`."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Final

from hird_service.base import streams
from hird_service.base.errors import CommandError
from hird_service.cli import options
from hird_service.cli.scratch import scratch
from hird_service.dev.compiler import Compiler
from hird_service.operations.request import Request
from hird_service.operations.testing.building import BuiltTests, ListedTest
from hird_service.operations.testing.suite import Search, Suite
from hird_service.report.envelope import json_line
from hird_service.report.printable import printable, printable_lines
from hird_service.report.test_results import (
    Result,
    failed_count,
    result_text,
    results_json,
    summary,
    title_of,
)

_SCHEDULES_FOR_FAULTS: Final = 100


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument(
        "-k",
        dest="patterns",
        action="append",
        metavar="PATTERN",
        help="run the tests whose `Module: name` holds this text, in any case; may be repeated",
    )
    parser.add_argument(
        "--exact", action="store_true", help="PATTERN is a whole name, or a whole `Module: name`"
    )
    parser.add_argument(
        "--explore", type=_at_least(1), metavar="N", help="run each test under N schedules"
    )
    parser.add_argument(
        "--seed", type=_at_least(0), metavar="S", help="seed the schedules and Random (default: 0)"
    )
    parser.add_argument(
        "--faults",
        action="store_true",
        help="also make calls crash, come late or run twice, and kill supervised actors",
    )
    parser.add_argument(
        "--schedule", type=_token, metavar="TOKEN", help="repeat the schedule of a reported failure"
    )
    options.add_json(parser)
    parser.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")
    parser.epilog = (
        "The status is 0 if every test passes, and 1 otherwise. Without --explore,\n"
        f"--faults tries {_SCHEDULES_FOR_FAULTS} schedules."
    )


def _at_least(least: int) -> Callable[[str], int]:
    def number(word: str) -> int:
        if not re.fullmatch("[0-9]{1,20}", word) or int(word) < least:
            raise ArgumentTypeError(f"{word!r} is not a whole number from {least} up")
        return int(word)

    return number


def _token(word: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9._-]*", word):
        raise ArgumentTypeError(f"{word!r} is not a schedule; copy one from a failure's report")
    return word


def run(args: Namespace, request: Request) -> int:
    if args.schedule and (args.explore or args.faults or args.seed is not None):
        message = (
            "--schedule holds its own seed and faults: leave out --explore, --seed and --faults"
        )
        raise CommandError(message, "invalid_params")
    if args.junit == "":
        raise CommandError("--junit is empty; name a file", "invalid_params")
    if args.junit and args.junit.endswith(".hird"):
        raise CommandError(
            f"--junit would overwrite {args.junit}; name an XML file", "invalid_params"
        )
    # First, so that no earlier report outlives a run that is refused or killed.
    _write_junit(args, request, "the tests did not run to their end")
    with scratch(args, request, "hird-test-") as (folder, executor):
        style = None if args.json else (request.colour, request.terminal, request.width)
        built = Compiler(request.cwd, args.input, executor).build_tests(folder, request.err, style)
        results = _run(built, _chosen(built, args), args, request) if built["ok"] else []
    if args.json:
        request.out(json_line(results_json(results, built["ok"], diagnostics=built["diagnostics"])))
    elif built["ok"]:
        request.out(f"{summary(results)}\n")
    _write_junit(args, request, results if built["ok"] else "the program has errors")
    return 0 if built["ok"] and not failed_count(results) else 1


def _chosen(built: BuiltTests, args: Namespace) -> list[ListedTest]:
    def matches(test: ListedTest, pattern: str) -> bool:
        # As they are shown, so that a name with a control character can be copied from a report.
        title, pattern = printable(title_of(test["module"], test["name"])), printable(pattern)
        if args.exact:
            return pattern in (title, printable(test["name"]))
        return pattern.casefold() in title.casefold()

    if not args.patterns:
        return built["tests"]
    return [test for test in built["tests"] if any(matches(test, it) for it in args.patterns)]


def _run(
    built: BuiltTests, tests: list[ListedTest], args: Namespace, request: Request
) -> list[Result]:
    def show(result: Result) -> None:
        if not args.json:
            request.out(result_text(result, streams.wants_colour(1)))

    def say(line: bytes) -> None:
        request.err(printable_lines(line.decode("utf-8", "replace")))

    if args.patterns and not tests:
        request.err(f"hird: warning: none of the {len(built['tests'])} tests matches -k\n")
    explore = args.explore or (_SCHEDULES_FOR_FAULTS if args.faults else 0)
    search = Search(explore, args.seed or 0, args.faults, args.schedule)
    return Suite(built, args.input, search, say).run(tests, show)


def _write_junit(args: Namespace, request: Request, outcome: list[Result] | str) -> None:
    if args.junit is None:
        return
    from hird_service.report.junit import junit_error, junit_xml

    path = request.path(args.junit)
    try:
        if isinstance(outcome, str) and path.exists() and not path.is_file():
            return  # A pipe takes one document.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(junit_error(outcome) if isinstance(outcome, str) else junit_xml(outcome))
    except OSError as failure:
        raise CommandError(
            f"cannot write {args.junit}: {failure.strerror}", "write_error"
        ) from None
