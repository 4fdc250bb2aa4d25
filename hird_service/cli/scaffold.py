"""Laying out a new project from the template.

The template is a working project, recording and baseline included, and is copied as it is but
for the name in its manifest. So making one needs no Erlang.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final

from hird_codegen.resources import template_dir
from hird_queries.names import snake
from hird_service.workspace.projects.folders import MANIFEST
from hird_service.workspace.projects.manifest import PACKAGE_NAME

# Packaging leaves hidden files out, so the template spells `.mcp.json` as `dot-mcp.json`.
_HIDDEN: Final = "dot-"
_LEFTOVERS: Final = ("_build", "__pycache__")


def create_project(folder: Path) -> None:
    """Write the project, replacing no file. After an `OSError`, nothing of it is left."""
    with ExitStack() as undo:
        for source, target in _files(template_dir(), folder):
            for parent in reversed(target.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(_remove, parent)
            with target.open("xb") as file:
                undo.callback(_remove, target)
                file.write(_content(source, folder))
        undo.pop_all()


def _content(source: Path, folder: Path) -> bytes:
    if source.name != MANIFEST:
        return source.read_bytes()
    plain = unicodedata.normalize("NFKD", folder.name).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", snake(plain))).lstrip("0123456789_")
    is_usable = PACKAGE_NAME.fullmatch(name) and name != "std"
    return source.read_bytes().replace(b"agent", name.encode() if is_usable else b"agent")


def _files(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    for entry in sorted(source.iterdir()):
        name = entry.name
        if name in _LEFTOVERS or name.startswith("."):
            continue
        copy = target / (f".{name.removeprefix(_HIDDEN)}" if name.startswith(_HIDDEN) else name)
        if entry.is_dir():
            yield from _files(entry, copy)
        else:
            yield entry, copy


def _remove(path: Path) -> None:
    with suppress(OSError):  # the failure worth reporting is the first
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
