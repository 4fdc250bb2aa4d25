"""The files of the standard modules, and databases that hold them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from hird_codegen.resources import runtime_dir
from hird_db import Database
from hird_queries import sources
from hird_service import source_files


@cache
def standard_dir() -> Path:
    return (runtime_dir() / "std").resolve()


def standard_database() -> Database:
    """A database with the standard modules, and no program yet."""
    db = Database()
    sources.set_standard_modules(db, _texts())
    return db


@cache
def _texts() -> Mapping[str, str]:
    """Read once: they count as the compiler's code, whose change replaces a daemon."""
    return {
        sources.standard_name_of(name.removesuffix(source_files.SUFFIX)): text
        for name in sorted(os.listdir(standard_dir()))
        if source_files.is_module_file(name)
        for text in [(standard_dir() / name).read_text(encoding="utf-8")]
    }
