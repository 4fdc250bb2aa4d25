"""What each `use` brings into scope, and the cycles among modules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from hird_db import Database, firewall, query
from hird_queries import ranks
from hird_queries.diagnostic import Diagnostic
from hird_queries.graphs import components
from hird_queries.ids import DeclId
from hird_queries.names import is_upper, snake
from hird_queries.packages import Package, is_dependency, package_of
from hird_queries.problems import at
from hird_queries.resolve.exporters import path_ending_in
from hird_queries.resolve.exports import export_hint, module_exists, own_name
from hird_queries.resolve.outline import hidden_constructors, may_be_hidden
from hird_queries.resolve.symbols import MEMBER_NAMESPACES, Binding, Symbol
from hird_queries.sources import is_standard, module_decls, program_modules, standard_modules
from hird_queries.syntax import tree
from hird_queries.syntax.cut import cut
from hird_queries.syntax.parse import parse, parse_text

Imported = list[tuple[Binding, tree.Name]]


class Import(NamedTuple):
    """A `use` line. The module need not exist."""

    module: str
    qualifier: str | None
    """The alias, or the path's last segment. None if it lists members."""
    members: tuple[str, ...]


def path_of(use: tree.UseDecl) -> str:
    return ".".join([segment.text for segment in use.path])


def module_used(db: Database, importer: str, use: tree.UseDecl) -> str:
    """The module that a `use` names. In a dependency, that is not the path as written."""
    return package_of(db, importer).module_at(path_of(use))


@firewall(ranks.OUTLINE)
def imported_modules(db: Database, module: str) -> tuple[str, ...]:
    """The modules that a module's `use` lines name, whether or not they exist, without repeats."""
    return _modules(_uses(db, module), package_of(db, module))


@query
def imports_of(db: Database, module: str) -> tuple[Import, ...]:
    """The `use` lines that parse, in source order."""
    uses = [use for use in _uses(db, module) if isinstance(use, tree.UseDecl)]
    return tuple([_import(module_used(db, module, use), use) for use in uses])


def _uses(db: Database, module: str) -> list[tree.Decl | None]:
    return [parse(db, decl) for decl in module_decls(db, module) or () if decl.kind == "use"]


def _import(target: str, use: tree.UseDecl) -> Import:
    if use.members is None:
        return Import(target, (use.alias or use.path[-1]).text, ())
    return Import(target, None, tuple([member.text for member in use.members]))


def imports_in_text(module: str, text: str, package: Package) -> tuple[str, ...]:
    """Like `imported_modules`, for deciding which files to load."""
    pieces = cut(module, text)
    texts = [pieces.text_at(index) for index, decl in enumerate(pieces.ids) if decl.kind == "use"]
    return _modules([parse_text(use, "use") for use in texts], package)


def _modules(uses: list[tree.Decl | None], package: Package) -> tuple[str, ...]:
    paths = [path_of(use) for use in uses if isinstance(use, tree.UseDecl)]
    return tuple(dict.fromkeys(map(package.module_at, paths)))


@firewall(ranks.IMPORT_GRAPH)
def import_cycles(db: Database) -> dict[str, frozenset[str]]:
    """For each module on an import cycle, its strongly connected component. Usually empty."""
    edges = {module: imported_modules(db, module) for module in program_modules(db)}
    cycles: dict[str, frozenset[str]] = {}
    for component in components(edges):
        if len(component) > 1 or component[0] in edges[component[0]]:
            cycles.update(dict.fromkeys(component, frozenset(component)))
    return cycles


@firewall(ranks.IMPORT)
def imported_names(db: Database, decl: DeclId) -> tuple[Binding, ...]:
    """The bindings that one `use` adds. What it fails to obtain is bound as broken."""
    return tuple([binding for binding, _ in resolve_use(db, decl, [])])


def resolve_use(db: Database, decl: DeclId, diagnostics: list[Diagnostic]) -> Imported:
    """The bindings of `imported_names`, in its order, each with the name that asks for it."""
    use = parse(db, decl)
    found: Imported = []
    if isinstance(use, tree.BrokenDecl):
        for name in use.names:
            found += [*_broken_member(name), (_qualifier(name.text, None), name)]
    if not isinstance(use, tree.UseDecl):
        return found
    target = module_used(db, decl.module, use)
    problem = _path_problem(db, decl.module, use, target)
    if problem is not None and not _lost_with_its_package(db, decl.module, use, target):
        diagnostics.append(problem)
    if use.members is None:
        name = use.alias or use.path[-1]
        return [(_qualifier(name.text, target if problem is None else None), name)]
    for member in use.members:
        obtained = member_bindings(db, target, member.text) if problem is None else []
        if problem is None and not obtained:
            diagnostics.append(_not_exported(db, target, member))
        found += [(binding, member) for binding in obtained] or _broken_member(member)
    return found


def _lost_with_its_package(db: Database, importer: str, use: tree.UseDecl, target: str) -> bool:
    """Whether the error in a manifest or the lock may be all that is wrong with a `use`."""
    could_be_foreign = len(use.path) > 1 and not is_standard(target)
    return (
        could_be_foreign and package_of(db, importer).incomplete and not module_exists(db, target)
    )


def may_import(db: Database, importer: str, target: str) -> bool:
    """False for a dependency's dependency. A dependency has no way to spell one of its own."""
    return not package_of(db, target).indirect or is_dependency(db, importer)


def _path_problem(db: Database, importer: str, use: tree.UseDecl, target: str) -> Diagnostic | None:
    path = tree.Node(use.path[0].start, use.path[-1].end)
    if not module_exists(db, target):
        help = _missing_module_hint(db, importer, path_of(use))
        return at(path, "C0023", f"there is no module `{path_of(use)}`", "not found", help)
    if not may_import(db, importer, target):
        name = package_of(db, target).name
        message = f"`{target}` is in the package `{name}`, which only a dependency depends on"
        help = f"list `{name}` under `[dependencies]` in hird.toml"
        return at(path, "C0023", message, "not a dependency of this project", help)
    if not is_standard(target) and target in import_cycles(db).get(importer, ()):
        message = (
            f"module `{target}` imports itself"
            if target == importer
            else f"importing `{target}` makes a cycle: its imports lead back to `{importer}`"
        )
        help = "move what the modules share into a module that imports none of them"
        return at(use, "C0020", message, "part of an import cycle", help)
    return None


def _missing_module_hint(db: Database, importer: str, path: str) -> str:
    standard, package = standard_modules(db), package_of(db, importer)
    first, (parent, _, last) = path.partition(".")[0], path.rpartition(".")
    if parent and module_exists(db, package.module_at(parent)):
        return f"to import a member, write `use {parent}.{{{last}}}`"
    if is_standard(f"{path}."):
        return f"the standard modules are {', '.join(f'`{module}`' for module in standard)}"
    file = "/".join(map(snake, path.split("."))) + ".hird"
    if first in package.dependencies:
        inside = file.partition("/")[2]
        if not inside:
            return f"`{path}` is a package: name one of its modules, as in `use {path}.Name`"
        return f"the dependency `{first}` has no file `{inside}`"
    if package.name and not parent:
        whole = path_ending_in(db, importer, path)
        if whole != path and not is_standard(whole):
            return f"a path starts at the project's root or at a dependency: write `use {whole}`"
    if package.name:
        hint = f"a module is a file below hird.toml, here `{file}`"
        hint += f", or in a dependency `{snake(first)}`" if parent else ""
    elif parent:
        member = f"to import a member, write `use {first}.{{{last}}}`"
        return f"{member}; a folder holds modules only in a project, which has a hird.toml"
    else:
        hint = f"a module is a file in the same folder, here `{file}`"
    return f"{hint}; the standard one is `Std.{path}`" if f"Std.{path}" in standard else hint


def member_bindings(db: Database, module: str, name: str) -> list[Binding]:
    """All that listing one name in a `use` of `module` obtains."""
    found: list[Binding] = []
    for binding in own_name(db, module, name):
        owner = binding.symbol.decl
        if not binding.public or owner is None:
            continue
        if owner.kind == "tool" and binding.namespace == "value":
            continue  # a tool's function comes with the tool
        found.append(binding)
        if owner.kind == "tool":
            found += [b for b in own_name(db, module, snake(name)) if b.namespace == "value"]
        elif binding.symbol.kind == "adt":
            found += hidden_constructors(db, owner)
    return found


def _not_exported(db: Database, module: str, member: tree.Name) -> Diagnostic:
    help = export_hint(db, module, member.text)
    for binding in own_name(db, module, member.text):
        if binding.symbol.kind == "tool_function" and binding.symbol.decl is not None:
            help = f"import the tool `{binding.symbol.decl.name}`; its function comes with it"
    message = f"module `{module}` does not export `{member.text}`"
    return at(member, "C0023", message, "not exported", help)


def _qualifier(name: str, module: str | None) -> Binding:
    if module is None:
        return Binding("qualifier", name, Symbol("broken", name, None), weak=True)
    return Binding("qualifier", name, Symbol("module", module, None))


def _broken_member(member: tree.Name) -> Iterator[tuple[Binding, tree.Name]]:
    names = [(namespace, member.text) for namespace in MEMBER_NAMESPACES]
    if is_upper(member.text):
        names.append(("value", snake(member.text)))
    for namespace, name in names:
        if may_be_hidden(namespace, name):
            yield Binding(namespace, name, Symbol("broken", name, None), weak=True), member
