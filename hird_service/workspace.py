"""One program's files, as the inputs of one database."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import Final

from hird_db import Database
from hird_queries import sources
from hird_queries.resolve.imports import imported_modules
from hird_service import source_files
from hird_service.errors import CommandError

MAX_MODULES: Final = 10_000


class Workspace:
    """The program at `root`: a directory's files, or a file and the siblings it imports."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.db = Database()
        self.directory = root
        """Where the module files are."""
        self.shown_directory = ""
        """`directory` as the latest request reached it, to be joined to a file name."""
        self.modules: tuple[str, ...] = ()
        """In order of file name."""
        self._loaded: dict[str, tuple[str, bytes]] = {}

    def sync(self, shown: str) -> None:
        """Make the inputs equal to the disk, setting only those that differ.

        `shown` is the root as the user spelled it. Files are compared by content, because a size
        and a time can stay the same. After a `CommandError`, sync again before reading `db`.
        """
        try:
            is_directory = stat.S_ISDIR(self.root.stat().st_mode)
        except OSError as failure:
            raise source_files.unreadable(self.root, shown, failure) from None
        if is_directory:
            self.directory = self.root
            self.shown_directory = "" if shown in (".", "./") else shown
            files = self._load_directory(shown)
        else:
            self.directory = self.root.parent
            self.shown_directory = os.path.dirname(shown)
            files = self._load_with_imports(shown)
        for module in self._loaded.keys() - files.keys():
            sources.remove_module(self.db, module)
            del self._loaded[module]
        self.modules = tuple(sorted(files, key=files.__getitem__))
        sources.set_program(self.db, self.modules)

    def shown_path(self, relative: str) -> str:
        """A path relative to the module files, as reached from the user's INPUT."""
        return os.path.join(self.shown_directory, relative)

    def _load_directory(self, shown: str) -> dict[str, str]:
        candidates = _by_module(source_files.module_files(self.directory, shown))
        if not candidates:
            place = self.shown_directory or "the current directory"
            raise CommandError(f"there are no .hird files in {place}", "invalid_params")
        _check_size(len(candidates), shown)
        files = {module: self._only(module, names) for module, names in candidates.items()}
        for module, name in files.items():
            self._load(module, name)
        return files

    def _load_with_imports(self, shown: str) -> dict[str, str]:
        name = self.root.name
        if not source_files.is_module_file(name):
            rule = "is hidden" if name.endswith(source_files.SUFFIX) else "does not end in .hird"
            raise CommandError(f"{shown} is not a module: its name {rule}", "invalid_params")
        files = {_module_of(name): name}
        waiting = list(files)
        siblings: dict[str, list[str]] | None = None
        while waiting:
            module = waiting.pop()
            self._load(module, files[module])
            for imported in imported_modules(self.db, module):
                if siblings is None:
                    place = self.shown_directory or "."
                    siblings = _by_module(source_files.module_files(self.directory, place))
                if imported in siblings and imported not in files:
                    files[imported] = self._only(imported, siblings[imported])
                    waiting.append(imported)
            _check_size(len(files), shown)
        return files

    def _only(self, module: str, names: list[str]) -> str:
        if len(names) > 1:
            first, second = map(self.shown_path, names[:2])
            message = f"{first} and {second} are both the module `{module}`; rename one"
            raise CommandError(message, "invalid_params")
        return names[0]

    def _load(self, module: str, name: str) -> None:
        data = source_files.read_bytes(self.directory / name, self.shown_path(name))
        if self._loaded.get(module) != (name, data):
            text, problem = source_files.decode(data)
            sources.set_module(self.db, module, name, text, problem=problem)
            self._loaded[module] = (name, data)


def _module_of(file_name: str) -> str:
    return sources.module_name_of(file_name.removesuffix(source_files.SUFFIX))


def _by_module(file_names: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in file_names:
        groups.setdefault(_module_of(name), []).append(name)
    return groups


def _check_size(modules: int, shown: str) -> None:
    if modules > MAX_MODULES:
        message = f"the program at {shown} is over the limit of {MAX_MODULES:,} modules"
        raise CommandError(message, "read_error")
