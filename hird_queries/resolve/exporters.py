"""Who exports which name, and what a module could therefore import."""

from __future__ import annotations

from hird_db import Database, firewall, query
from hird_queries import ranks
from hird_queries.packages import is_dependency, package_of
from hird_queries.resolve.exports import module_exists, own_names
from hird_queries.resolve.symbols import Binding, Namespace
from hird_queries.sources import is_standard, program_modules, standard_modules


def importable_modules(db: Database) -> tuple[str, ...]:
    """Every module that a suggested `use` may name. All suggestions draw on this one list.

    A single file's program is that file and what it imports, so its other siblings are not here.
    """
    return tuple([module for group in reversed(_by_nearness(db)) for module in group])


@firewall(ranks.OUTLINE)
def _by_nearness(db: Database) -> tuple[tuple[str, ...], ...]:
    """The standard modules, those of the project's own dependencies, and then its own."""
    direct = [module for module in program_modules(db) if not package_of(db, module).indirect]
    theirs = tuple([module for module in direct if is_dependency(db, module)])
    ours = tuple([module for module in direct if not is_dependency(db, module)])
    return standard_modules(db), theirs, ours


@query
def exports_of(db: Database, module: str) -> tuple[Binding, ...]:
    """A module's public names. Editing a body or a private declaration leaves them equal."""
    return tuple([b for bindings in own_names(db, module).values() for b in bindings if b.public])


@query
def exporters(db: Database) -> dict[tuple[Namespace, str], tuple[str, ...]]:
    """The modules that export each name. Under `qualifier`, those whose plain `use` binds it.

    A dependency counts only for a name that the user's modules do not export, and the standard
    modules only after that. Their functions never do: those are written qualified, and a bare
    `first` or `get` is the user's own.
    """
    standard, theirs, ours = [_by_name(db, modules) for modules in _by_nearness(db)]
    return standard | theirs | ours


def _by_name(
    db: Database, modules: tuple[str, ...]
) -> dict[tuple[Namespace, str], tuple[str, ...]]:
    found: dict[tuple[Namespace, str], list[str]] = {}
    for module in sorted(modules):
        found.setdefault(("qualifier", qualifier_of(module)), []).append(module)
        for binding in exports_of(db, module):
            if is_standard(module) and binding.symbol.kind in ("function", "inferred"):
                continue
            found.setdefault((binding.namespace, binding.name), []).append(module)
    return {key: tuple(owners) for key, owners in found.items()}


def path_ending_in(db: Database, importer: str, last: str) -> str:
    """For a hint: the path of the nearest module with this qualifier, or else the qualifier."""
    package = package_of(db, importer)
    if module_exists(db, package.module_at(last)):
        return last
    if package.name and not package.prefix and last in _by_qualifier(db):
        return _by_qualifier(db)[last]
    return f"Std.{last}" if f"Std.{last}" in standard_modules(db) else last


@firewall(ranks.OUTLINE)
def _by_qualifier(db: Database) -> dict[str, str]:
    """A folder or a package is no module, so its path is left to be finished."""
    modules = importable_modules(db)[::-1]
    starts = {first: f"{first}.…" for first in [it.partition(".")[0] for it in modules]}
    return starts | {qualifier_of(module): module for module in modules}


def qualifier_of(module: str) -> str:
    return module.rpartition(".")[2]


def listed_as(binding: Binding) -> str:
    """The name to list in a `use` to obtain an export: a tool's function comes with the tool."""
    decl = binding.symbol.decl
    return decl.name if decl is not None and decl.kind == "tool" else binding.name
