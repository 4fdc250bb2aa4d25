"""Arguments that several commands share."""

from argparse import SUPPRESS, ArgumentParser, _MutuallyExclusiveGroup


def add_input(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        default=".",
        metavar="INPUT",
        help="a .hird file, with the siblings it imports, or a directory (default: .)",
    )


def add_json(parser: ArgumentParser | _MutuallyExclusiveGroup) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object on standard output"
    )


def add_out_dir(
    parser: ArgumentParser, default: str = "_build/hird", files: str = "the .erl and .beam files"
) -> None:
    parser.add_argument(
        "-o",
        "--out-dir",
        default=default,
        metavar="DIR",
        help=f"where {files} go (default: %(default)s)",
    )


def add_timings(parser: ArgumentParser) -> None:
    # Whole spellings, not an optional value, which would swallow INPUT in `--timings INPUT`.
    for spelling, form, purpose in (
        ("--timings", "text", "report time per phase and work counters on standard error"),
        ("--timings=text", "text", SUPPRESS),
        ("--timings=json", "json", "the same, as one line of JSON"),
    ):
        parser.add_argument(
            spelling, dest="timings", action="store_const", const=form, help=purpose
        )
