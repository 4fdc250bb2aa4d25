"""A program's files as they are on disk at this moment. It knows nothing of databases."""

from __future__ import annotations

import os
import stat
import threading
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from hird_codegen.files import COARSEST_TICK_NS, Stamp, is_settled, stamp_of
from hird_queries.sources import module_name_of
from hird_service.base.errors import CommandError
from hird_service.workspace import source_files
from hird_service.workspace.standard import is_standard_root, standard_module_of

if TYPE_CHECKING:
    from hird_queries.diagnostic import Diagnostic

MAX_MODULES: Final = 10_000

# A stamp vouches for a content only if the file was this old when it was read.
_SETTLING_NS: Final = COARSEST_TICK_NS


class Source(NamedTuple):
    file_name: str
    text: str
    problem: Diagnostic | None = None
    """What keeps the file from having a text."""


View = Mapping[str, Source]
"""A program's sources by module, in order of file name. It is never mutated, and a file that has
not changed keeps its `Source` object, so that views compare quickly."""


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
    """Reads the program at `root`: a directory's files, or a file and the siblings it imports."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.module_of = module_namer(root)
        """The module in a file of this program."""
        self._lock = threading.Lock()
        self._directory = root
        self._known: dict[str, _Known] = {}
        self._imports: dict[str, tuple[Source, tuple[str, ...]]] = {}
        self._view: View = {}
        self._listing: list[str] = []
        self._groups: Mapping[str, list[str]] = {}

    def read(self, shown: str) -> Snapshot:
        """Look at every file now. `shown` is the root as the user spelled it."""
        try:
            is_directory = stat.S_ISDIR(self._root.stat().st_mode)
        except OSError as failure:
            raise source_files.unreadable(self._root, shown, failure) from None
        with self._lock:
            self._enter(self._root if is_directory else self._root.parent)
            if is_directory:
                place = Snapshot({}, self._root, "" if shown in (".", "./") else shown)
                view = self._read_directory(place, shown)
            else:
                place = Snapshot({}, self._root.parent, os.path.dirname(shown))
                view = self._read_with_imports(place, shown)
            return place._replace(view=self._keep(view))

    def read_what_is_there(self) -> tuple[View, list[str]]:
        """The directory's modules that can be read now, and what is wrong with the others."""
        place = Snapshot({}, self._root, str(self._root))
        view: dict[str, Source] = {}
        faults: list[str] = []
        with self._lock:
            self._enter(self._root)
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

    def _enter(self, directory: Path) -> None:
        """The root may turn from a file into a directory, where the same names are other files."""
        if directory != self._directory:
            self._directory = directory
            self._forget_all_but(set())

    def _keep(self, view: View) -> View:
        """`view`, as the same object as last time if it is equal."""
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
        if not view:
            where = place.shown_directory or "the current directory"
            raise CommandError(f"there are no .hird files in {where}", "invalid_params")
        return view

    def _read_with_imports(self, place: Snapshot, shown: str) -> View:
        name = self._root.name
        if not source_files.is_module_file(name):
            raise source_files.misnamed(name, shown)
        view = {self.module_of(name): self._source(place, name)}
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
        names = source_files.file_names(directory, shown)
        if names != self._listing:
            groups: dict[str, list[str]] = {}
            for name in sorted(filter(source_files.is_module_file, names)):
                groups.setdefault(self.module_of(name), []).append(name)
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
        source = Source(name, *source_files.decode(data))
        if known is not None and known.source == source:
            source = known.source
        self._known[name] = _Known(path, source, stamp)
        return source

    def _imports_of(self, module: str, source: Source) -> tuple[str, ...]:
        known = self._imports.get(source.file_name)
        if known is None or known[0] is not source:
            from hird_queries.resolve.imports import imports_in_text

            known = self._imports[source.file_name] = (source, imports_in_text(module, source.text))
        return known[1]

    def _forget_all_but(self, names: set[str]) -> None:
        for name in self._known.keys() - names:
            del self._known[name]
            self._imports.pop(name, None)


def in_file_order(sources: Mapping[str, Source]) -> View:
    return dict(sorted(sources.items(), key=lambda item: item[1].file_name))


def module_namer(root: Path) -> Callable[[str], str]:
    """From a file's name to its module, in the program at `root`."""
    return standard_module_of if is_standard_root(root) else module_of


@lru_cache(maxsize=2 * MAX_MODULES)
def module_of(file_name: str) -> str:
    return module_name_of(file_name.removesuffix(source_files.SUFFIX))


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
