"""The package that a module belongs to, and what the paths in its `use` lines therefore mean.

Every module has one name in a program. A dependency's file `card.hird` is `Payments.Card`, although
its own package writes `use Card`. Without a manifest, a module has no package.
"""

from __future__ import annotations

from typing import Any, Final, NamedTuple

from hird_db import Database, Input


class Rule(NamedTuple):
    """A `[[rule]]` of the manifest. A key that it lacks is empty."""

    name: str
    tool: str
    through: str
    after: str
    spans: tuple[tuple[str, int, int], ...]
    """Where the manifest has each key."""

    def span(self, key: str) -> tuple[int, int]:
        return next((start, end) for own, start, end in self.spans if own == key)


class Package(NamedTuple):
    """Plain data, so that it can be saved. It says nothing of any other module."""

    name: str = ""
    prefix: str = ""
    """What its modules' names start with: `Payments.`, or nothing in the project's own package."""
    folder: str = ""
    """What its files' names start with."""
    dependencies: tuple[str, ...] = ()
    """As a path's first segment spells them."""
    own_name: str = ""
    """The first segment by which it may name itself. Empty if one of its folders has that name."""
    indirect: bool = False
    """Whether the project lacks it among its own dependencies, and so may not import it."""
    incomplete: bool = False
    """Whether an error in a manifest or the lock may be keeping modules out of the program."""
    rules: tuple[tuple[Any, ...], ...] = ()
    """Only of `RULES_MODULE`: each `Rule`, as a plain tuple."""
    unseen: tuple[str, ...] = ()
    """Only of `RULES_MODULE`: the project's modules that this program leaves out."""

    def module_at(self, path: str) -> str:
        """The module that a `use` of this package names. It need not exist."""
        first, dot, rest = path.partition(".")
        if dot and (first == "Std" or first in self.dependencies):
            return path
        return self.prefix + (rest if dot and first == self.own_name else path)


NO_PACKAGE: Final = Package()
PROJECT_FAULTS: Final = Package(prefix="\0", indirect=True)
"""Of the stand-ins for modules that carry the errors of manifests and locks into a program."""
RULES_MODULE: Final = f"{PROJECT_FAULTS.prefix}rules"
"""The stand-in for a sound manifest that has rules. Its diagnostics are their breaches."""

PACKAGE: Final[Input[str, Package]] = Input("package", NO_PACKAGE)


def package_of(db: Database, module: str) -> Package:
    return PACKAGE.get(db, module)


def is_dependency(db: Database, module: str) -> bool:
    """Whether a module is someone else's: it gets no warning, and no edit."""
    return bool(package_of(db, module).prefix)


def local_name(db: Database, module: str) -> str:
    """A module's name within its own package."""
    return module.removeprefix(package_of(db, module).prefix)
