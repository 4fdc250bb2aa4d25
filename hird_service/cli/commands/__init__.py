"""The table of commands. Each is the module of its name here, imported when it is used.

A command's module defines two functions:

    def configure(parser: ArgumentParser) -> None
    def run(args: Namespace, request: Request) -> int | FollowUp

`run` returns the exit status, or the work that is left for the user's own process. It fails by
raising `CommandError`.
"""

from typing import Final, NamedTuple


class Command(NamedTuple):
    summary: str
    forwards_arguments: bool = False
    """Whether what follows `--` is kept from the parser, and given as `args.forwarded`."""


COMMANDS: Final = {
    "check": Command("Check a program's syntax, types and effects"),
    "build": Command("Compile a program to Erlang source and BEAM files"),
    "run": Command("Build a program and run its `main`", forwards_arguments=True),
    "toolchain": Command("Install Erlang/OTP, or show which one is used"),
}
