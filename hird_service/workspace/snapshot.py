"""A program's files as they are on disk at this moment. It knows nothing of databases."""

from __future__ import annotations

import os
import stat
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from hird_codegen.files import COARSEST_TICK_NS, Stamp, is_settled, stamp_of
from hird_queries.packages import NO_PACKAGE, PROJECT_FAULTS, RULES_MODULE, Package
from hird_service.base.errors import CommandError
from hird_service.workspace import source_files
from hird_service.workspace.view import (
    MAX_MODULES,
    Source,
    View,
    in_file_order,
    module_in,
    module_namer,
)

if TYPE_CHECKING:
    from hird_service.workspace.projects.project import Project

# A stamp vouches for a content only if the file was this old when it was read.
_SETTLING_NS: Final = COARSEST_TICK_NS


class Snapshot(NamedTuple):
    view: View
    directory: Path
    shown_directory: str
    """`directory` as the user reached it, to be joined to a file name."""


class _Known(NamedTuple):
    path: str
    source: Source
    stamp: Stamp | None
    """While the file has this stamp, it has this source."""


class Disk:
    """Reads the program at `root`: a directory's files, or a file and those that it imports.

    Given a `Project`, it reads that project's files in place of the directory's.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._module_of = module_namer(root)
        self._lock = threading.Lock()
        self._directory = root
        self._known: dict[str, _Known] = {}
        self._imports: dict[str, tuple[Source, tuple[str, ...]]] = {}
        self._view: View = {}
        self._listing: object = None
        self._groups: Mapping[str, list[str]] = {}
        self._packages: dict[str, Package] = {}
        """By file name, in a project."""
        self._twins: list[Source] = []
        self._project: Project | None = None

    def source_at(self, path: Path, project: Project | None) -> tuple[str, Source] | None:
        """The module of a file in a real folder, and its source without a text."""
        if project is None:
            return self._module_of(path.name), Source(path.name, "")
        source = project.empty_source(path)
        return source and (module_in(source.package, source.file_name), source)

    def read(self, shown: str, project: Project | None = None, shown_root: str = "") -> Snapshot:
        """Look at every file now. `shown` is INPUT, and `shown_root` the way to the project."""
        try:
            is_directory = stat.S_ISDIR(self._root.stat().st_mode)
        except OSError as failure:
            raise source_files.unreadable(self._root, shown, failure) from None
        if project is not None:
            place = Snapshot({}, project.root, shown_root)
        elif is_directory:
            place = Snapshot({}, self._root, "" if shown in (".", "./") else shown)
        else:
            place = Snapshot({}, self._root.parent, os.path.dirname(shown))
        with self._lock:
            self._enter(place.directory, project)
            read = self._read_directory if is_directory else self._read_with_imports
            return place._replace(view=self._keep(read(place, shown)))

    def read_what_is_there(self, project: Project | None = None) -> tuple[View, list[str]]:
        """The directory's modules that can be read now, and what is wrong with the others."""
        place = Snapshot({}, self._root, str(self._root))
        view: dict[str, Source] = {}
        faults: list[str] = []
        with self._lock:
            self._enter(self._root, project)
            try:
                candidates = self._files_by_module(self._root, str(self._root))
                _check_size(len(candidates), place.shown_directory)
            except CommandError as error:
                return {}, [] if error.code == "file_not_found" else [error.message]
            untouched = self._untouched()
            for module, names in candidates.items():
                try:
                    if source := untouched.get(names[0]) or self._listed_source(place, names[0]):
                        view[module] = source
                    _only(place, module, names)
                except CommandError as error:
                    faults.append(error.message)
            return self._keep(view), faults

    def require_one_file_each(self, shown: str, module: str | None = None) -> None:
        """Raise as `read` does if, as last listed, two files are `module`, or are any module."""
        groups = self._groups
        if sum(map(len, groups.values())) > len(groups):
            for name, files in groups.items():
                if module in (None, name):
                    _only(Snapshot({}, self._root, shown), name, files)

    def _enter(self, directory: Path, project: Project | None) -> None:
        """The root may turn from a file into a directory, where the same names are other files."""
        if directory != self._directory or _packages_of(project) != _packages_of(self._project):
            self._directory, self._listing, self._packages, self._twins = directory, None, {}, []
            self._forget_all_but(set())
        self._project = project
        if project is not None and project.members != self._listing:
            self._list_project(project)

    def _list_project(self, project: Project) -> None:
        self._packages = {
            package.folder + folder + name: package
            for package, _, _, files in project.members
            for folder, names in files.items()
            for name in names
        }
        groups: dict[str, list[str]] = {}
        self._twins = []
        for name, package in sorted(self._packages.items()):
            module = module_in(package, name)
            if (first := groups.setdefault(module, [name])[0]) != name:
                self._twins.append(_twin(module, first, name))
        self._listing, self._groups = project.members, groups

    def _keep(self, view: View) -> View:
        """`view` with a project's faults and rules, as the same object as last time if equal."""
        if self._project is not None:
            faults = enumerate([*self._project.faults, *self._twins])
            view = {**{f"{it.package.prefix}{index}": it for index, it in faults}, **view}
            if rules := self._project.rules:
                unseen = tuple([module for module in self._groups if module not in view])
                view[RULES_MODULE] = rules._replace(package=rules.package._replace(unseen=unseen))
        if view != self._view:
            self._view = view
            if len(self._known) > len(view):
                self._forget_all_but({source.file_name for source in view.values()})
        return self._view

    def _read_directory(self, place: Snapshot, shown: str) -> View:
        candidates = self._files_by_module(place.directory, shown)
        _check_size(len(candidates), shown)
        view, untouched = {}, self._untouched()
        for module, names in candidates.items():
            name = _only(place, module, names)
            if source := untouched.get(name) or self._listed_source(place, name):
                view[module] = source
        if all(it.package.prefix for it in view.values()) and not self._has_faults():
            where = place.shown_directory or "the current directory"
            raise CommandError(f"there are no .hird files in {where}", "invalid_params")
        return view

    def _has_faults(self) -> bool:
        return self._project is not None and bool(self._project.faults)

    def _read_with_imports(self, place: Snapshot, shown: str) -> View:
        name = self._root.name
        if not source_files.is_module_file(name):
            raise source_files.misnamed(name, shown)
        first = self.source_at(self._root, self._project)
        assert first is not None, "a project is given only for a file that is in it"
        view = {first[0]: self._source(place, first[1].file_name)}
        waiting = list(view)
        siblings: Mapping[str, list[str]] | None = None
        while waiting:
            module = waiting.pop()
            for imported in self._imports_of(module, view[module]):
                if siblings is None:
                    where = place.shown_directory or "."
                    siblings = self._files_by_module(place.directory, where)
                if imported not in siblings or imported in view:
                    continue
                if source := self._listed_source(place, _only(place, imported, siblings[imported])):
                    view[imported] = source
                    waiting.append(imported)
            _check_size(len(view), shown)
        return in_file_order(view)

    def _files_by_module(self, directory: Path, shown: str) -> Mapping[str, list[str]]:
        """The directory is always listed, but sorted again only if the list is new."""
        if self._project is not None:
            return self._groups
        names = source_files.file_names(directory, shown)
        if names != self._listing:
            groups: dict[str, list[str]] = {}
            for name in sorted(filter(source_files.is_module_file, names)):
                groups.setdefault(self._module_of(name), []).append(name)
            self._listing, self._groups = names, groups
        return self._groups

    def _untouched(self) -> dict[str, Source]:
        """The known files whose stamp vouches for them now: nearly all, so in one tight loop."""
        return {
            name: source
            for name, (path, source, stamp) in self._known.items()
            if stamp is not None and stamp == stamp_of(path)
        }

    def _listed_source(self, place: Snapshot, name: str) -> Source | None:
        """None for a file that has gone since it was listed, as it does during some saves."""
        try:
            return self._source(place, name)
        except CommandError as error:
            if error.code == "file_not_found" and not (place.directory / name).is_symlink():
                return None
            raise

    def _source(self, place: Snapshot, name: str) -> Source:
        known, now = self._known.get(name), time.time_ns()
        path = os.path.join(place.directory, name) if known is None else known.path
        stamp = stamp_of(path)  # if there is none, reading the file will say why
        if stamp is not None:
            if known is not None and known.stamp == stamp:
                return known.source
            # Where the change time means creation, a stamp vouches for nothing.
            if not is_settled(stamp, now, _SETTLING_NS) or os.name != "posix":
                stamp = None
        shown = os.path.join(place.shown_directory, name)
        data = source_files.read_bytes(place.directory / name, shown)
        source = Source(name, *source_files.decode(data), self._packages.get(name, NO_PACKAGE))
        if known is not None and known.source == source:
            source = known.source
        self._known[name] = _Known(path, source, stamp)
        return source

    def _imports_of(self, module: str, source: Source) -> tuple[str, ...]:
        known = self._imports.get(source.file_name)
        if known is None or known[0] is not source:
            from hird_queries.resolve.imports import imports_in_text

            imports = imports_in_text(module, source.text, source.package)
            known = self._imports[source.file_name] = (source, imports)
        return known[1]

    def _forget_all_but(self, names: set[str]) -> None:
        for name in self._known.keys() - names:
            del self._known[name]
            self._imports.pop(name, None)


def _packages_of(project: Project | None) -> list[Package]:
    return [] if project is None else [member.package for member in project.members]


def _twin(module: str, first: str, second: str) -> Source:
    from hird_queries.diagnostic import Diagnostic  # attrs is slow to import

    message = f"`{first}` and `{second}` are both the module `{module}`"
    return Source(
        second, "", (Diagnostic("C0163", 0, 0, message, help="rename one"),), PROJECT_FAULTS
    )


def _only(place: Snapshot, module: str, names: list[str]) -> str:
    if len(names) > 1:
        first, second = (os.path.join(place.shown_directory, name) for name in names[:2])
        message = f"{first} and {second} are both the module `{module}`; rename one"
        raise CommandError(message, "invalid_params")
    return names[0]


def _check_size(modules: int, shown: str) -> None:
    if modules > MAX_MODULES:
        message = f"the program at {shown} is over the limit of {MAX_MODULES:,} modules"
        raise CommandError(message, "read_error")
