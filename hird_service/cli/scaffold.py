"""Laying out a new project from the template.

The template is a working project, recording and baseline included, and is copied as it is. So no
name of a folder can break it, and making one needs no Erlang.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final

from hird_codegen.resources import template_dir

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
                file.write(source.read_bytes())
        undo.pop_all()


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
