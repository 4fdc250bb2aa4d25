"""The output directory: a build adds and removes its own files there, and touches no other."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from hird_codegen.beam.reading import current_content, read_if_file
from hird_codegen.beam.units import OutputError
from hird_codegen.files import replace_file

MANIFEST: Final = ".hird-manifest"
"""The names of the files that builds have put in the directory, one a line."""


def write_output(
    directory: Path, shown: str, files: Mapping[str, bytes | None], externs: Mapping[str, Path]
) -> None:
    """Make `files` the directory's build products, writing only those that differ.

    None reserves a name for a file that is replaced later. `externs` gives the original of each
    file that is a copy: the directory may be the one that the original is in.
    """
    with _reported(shown):
        directory.mkdir(parents=True, exist_ok=True)
        with _locked(directory):
            before = _read_manifest(directory)
            ours = set(files)
            for name, original in externs.items():
                copy = directory / name
                if copy.exists() and copy.samefile(original):
                    ours.discard(name)
                    before.discard(name)
                elif name not in before and os.path.lexists(copy):
                    if read_if_file(copy) != files[name]:
                        raise OutputError(
                            f"cannot copy the extern {name} to {shown}: a file of that name is"
                            " there that no build wrote; move it, or choose another --out-dir"
                        )
                    ours.discard(name)
            # Listed before they exist, so that an interrupted build leaves nothing unowned.
            if not ours <= before:
                _write_manifest(directory, before | ours)
            for name in sorted(ours):
                if (content := files[name]) is not None:
                    _update(directory, name, content)
            for name in before - ours:
                if (directory / name).is_file():
                    _update(directory, name, None)
            _write_manifest(directory, ours)


def write_reserved(directory: Path, shown: str, name: str, content: bytes) -> None:
    """Write a file whose name `write_output` reserved."""
    with _reported(shown):
        _update(directory, name, content)


def _update(directory: Path, name: str, content: bytes | None) -> None:
    if content is None:
        (directory / name).unlink(missing_ok=True)
    elif current_content(f"{directory}{os.sep}{name}") != content:
        replace_file(directory / name, content)


def _read_manifest(directory: Path) -> set[str]:
    names = os.fsdecode(current_content(str(directory / MANIFEST)) or b"").split("\n")
    return {
        name
        for name in names
        if name.endswith((".erl", ".beam")) and os.sep not in name and "\0" not in name
    }


def _write_manifest(directory: Path, names: set[str]) -> None:
    _update(directory, MANIFEST, os.fsencode("".join(f"{name}\n" for name in sorted(names))))


@contextmanager
def _reported(shown: str) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise OutputError(f"cannot write to {shown}: it is not a directory") from None
    except OSError as failure:
        name = f" ({os.path.basename(failure.filename2)})" if failure.filename2 else ""
        raise OutputError(f"cannot write to {shown}: {failure.strerror}{name}") from None


@contextmanager
def _locked(directory: Path) -> Iterator[None]:
    """Keep two builds from interleaving. Locking the directory itself leaves no lock file."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(directory, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
