"""The files of the standard modules, and databases that hold them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from hird_codegen.resources import runtime_dir
from hird_db import Database
from hird_queries import sources
from hird_queries.sources import StandardFile
from hird_service.workspace import source_files
from hird_service.workspace.absorbed import log_absorbed


def empty_database() -> Database:
    db = Database()
    db.on_absorbed = log_absorbed
    return db


def standard_database() -> Database:
    """A database with the standard modules, and no program yet."""
    db = empty_database()
    sources.set_standard_modules(db, standard_files())
    return db


@cache
def standard_files() -> Mapping[str, StandardFile]:
    """By module. Read once: they count as the compiler's code, whose change replaces a daemon."""
    paths = [_folder() / name for name in sorted(os.listdir(_folder()))]
    return {
        standard_module_of(path.name): StandardFile(str(path), path.read_bytes().decode())
        for path in paths
        if source_files.is_module_file(path.name)
    }


def standard_module_of(file_name: str) -> str:
    return sources.standard_name_of(file_name.removesuffix(source_files.SUFFIX))


def is_standard_root(root: Path) -> bool:
    """Whether the program at `root` is the standard modules themselves, or one of them."""
    return _folder() in (root, root.parent)


@cache
def _folder() -> Path:
    return (runtime_dir() / "std").resolve()
