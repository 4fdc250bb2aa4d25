"""An argument parser that neither prints nor exits, nor asks this process about its terminal."""

from __future__ import annotations

import argparse
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from hird_service.base.errors import CommandError


class HelpRequested(Exception):
    """The arguments ask for `text` instead of the command's work."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text


class Parser(argparse.ArgumentParser):
    def __init__(self, *, width: int, **options: Any) -> None:
        options["formatter_class"] = partial(argparse.RawDescriptionHelpFormatter, width=width)
        super().__init__(allow_abbrev=False, **options)
        self.color = False  # from Python 3.14, argparse would consult this process's stdout
        self._width = width

    def add_subparsers(self, **options: Any) -> Any:
        return super().add_subparsers(parser_class=partial(Parser, width=self._width), **options)  # type: ignore[call-overload]

    def parse_command(self, words: list[str]) -> argparse.Namespace:
        """Flags may stand between positional arguments, even before one that can be left out."""
        found, left_over = self.parse_known_args(words)
        if not left_over:
            return found
        # In Python 3.11, such an argument takes its default as soon as a flag is met.
        retry = "--" not in words and self.get_default("input") is not None
        return self.parse_intermixed_args(words) if retry else self.parse_args(words)

    def print_help(self, file: object = None) -> NoReturn:
        raise HelpRequested(self.format_help())

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message} (see `{self.prog} --help`)", "invalid_params")


def configure_command(name: str, parser: Parser) -> ModuleType:
    """Give `parser` the arguments of the command `name`, and return that command's module."""
    module = import_module(f"hird_service.cli.commands.{name.replace('-', '_')}")
    module.configure(parser)
    return module
