"""A program's sources, and the module that each file is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from hird_queries.packages import NO_PACKAGE, RULES_MODULE, Package
from hird_queries.sources import module_name_of
from hird_service.workspace import source_files
from hird_service.workspace.standard import is_standard_root, standard_module_of

if TYPE_CHECKING:
    from hird_queries.diagnostic import Diagnostic

MAX_MODULES: Final = 10_000


class Source(NamedTuple):
    file_name: str
    """From the program's folder. That of a dependency may lead out of it, or be absolute."""
    text: str
    problems: tuple[Diagnostic, ...] = ()
    """What keeps the file from being read as Hirð."""
    package: Package = NO_PACKAGE


View = Mapping[str, Source]
"""A program's sources by module, in order of file name. It is never mutated, and a file that has
not changed keeps its `Source` object, so that views compare quickly.

A manifest or a lock with errors is in it too, as a module of `PROJECT_FAULTS`. So each front
reports those as it does any other, and no cache can miss them. One with rules is `RULES_MODULE`."""


def modules_of(view: View) -> list[str]:
    """Without the stand-in for the rules, which a sound program has too."""
    return [module for module in view if module != RULES_MODULE]


def in_file_order(sources: Mapping[str, Source]) -> View:
    return dict(sorted(sources.items(), key=lambda item: item[1].file_name))


def module_namer(root: Path) -> Callable[[str], str]:
    """From a file's name to its module, in the program at `root`."""
    return standard_module_of if is_standard_root(root) else module_of


@lru_cache(maxsize=2 * MAX_MODULES)
def module_of(file_name: str) -> str:
    return module_name_of(file_name.removesuffix(source_files.SUFFIX))


def module_in(package: Package, file_name: str) -> str:
    """The module of a project's file."""
    return package.prefix + module_of(file_name.removeprefix(package.folder))
