"""Which folders make up a package."""

from __future__ import annotations

import os
import time
from functools import lru_cache
from pathlib import Path
from typing import Final, NamedTuple

from hird_codegen.files import Stamp, is_settled, stamp_of
from hird_service.workspace import source_files
from hird_service.workspace.standard import is_standard_root

MANIFEST: Final = "hird.toml"
LOCK: Final = "hird.lock"

# Of another package, of a virtual environment, and of a cache.
_MARKS_OF_A_STRANGER: Final = frozenset({MANIFEST, "pyvenv.cfg", "CACHEDIR.TAG"})


class _Listing(NamedTuple):
    modules: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    is_marked: bool = False


def may_hold_modules(folder_name: str) -> bool:
    return not folder_name.startswith((".", "_")) and folder_name != "node_modules"


def nearest_manifest(folder: Path) -> Path | None:
    """The nearest folder that has a manifest, from a real path upwards."""
    return next((it for it in (folder, *folder.parents) if os.path.lexists(it / MANIFEST)), None)


def project_root(folder: Path) -> Path | None:
    """The root of the project in which the files of a real folder are modules, if there is one."""
    root = nearest_manifest(folder)
    if root is None or is_standard_root(folder):
        return None
    return root if is_part_of(root, folder) else None


def is_part_of(root: Path, folder: Path) -> bool:
    """Whether `module_files(root)` would look in a folder, which need not exist yet."""
    return folder.is_relative_to(root) and all(
        may_hold_modules(step.name) and not _listing(str(step)).is_marked
        for step in (folder, *folder.parents)[: len(folder.parts) - len(root.parts)]
    )


def module_files(root: str) -> dict[str, tuple[str, ...]]:
    """The names of the module files in each folder of a package, by `""` or `"a/b/"`."""
    found, waiting = {}, [""]
    for folder in waiting:  # It grows on the way.
        listing = _listing(os.path.join(root, folder))
        if not (folder and listing.is_marked):
            found[folder] = listing.modules
            waiting += [f"{folder}{name}/" for name in listing.folders]
    return found


def _listing(path: str) -> _Listing:
    """A folder of data may be large, so it is listed again only if its stamp cannot vouch."""
    now, stamp = time.time_ns(), stamp_of(path)
    vouches = stamp is not None and is_settled(stamp, now) and os.name == "posix"
    try:
        return _remembered(path, stamp) if vouches else _list(path, stamp)
    except OSError:
        return _Listing()


def _list(path: str, _stamp: Stamp | None) -> _Listing:
    files, folders = list[str](), list[str]()
    with os.scandir(path) as entries:
        for entry in entries:
            (folders if entry.is_dir(follow_symlinks=False) else files).append(entry.name)
    return _Listing(
        tuple(sorted(filter(source_files.is_module_file, files))),
        tuple(sorted(filter(may_hold_modules, folders))),
        not _MARKS_OF_A_STRANGER.isdisjoint(files),
    )


_remembered: Final = lru_cache(maxsize=16_384)(_list)
