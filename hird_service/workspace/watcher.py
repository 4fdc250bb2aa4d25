"""Noticing that sources have changed.

The system's events only say when to look. What changed is found by comparing the disk with its
last snapshot, so it does not matter how an editor saves, and a slow sweep catches whatever has no
event: a parent folder that moved, a network file system, a save before the watch was in place.
"""

from __future__ import annotations

import os
import stat
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

import watchfiles

from hird_codegen.files import COARSEST_TICK_NS, stamp_from
from hird_service.base.errors import CommandError
from hird_service.workspace import source_files
from hird_service.workspace.locating import manifests_that_would_move
from hird_service.workspace.projects.folders import module_files

if TYPE_CHECKING:
    from hird_service.workspace.projects.project import Project

_SWEEP_SECONDS: Final = 0.5
_POLL_SECONDS: Final = 0.15
_SETTLE_STEPS: Final = (0.01, 0.02, 0.03, 0.06)


class _FileState(NamedTuple):
    size: int
    identity: tuple[int, ...]
    checksum: int | None = None
    """Only of a file so new that a second write could leave its times the same."""


_Snapshot = dict[str, _FileState]


class _Targets(NamedTuple):
    directories: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    packages: frozenset[str] = frozenset()
    """The roots of packages, whose modules may be in folders that do not exist yet."""
    swept: frozenset[str] = frozenset()
    """Files that are not worth the events of their folders."""

    def cover(self, path: str) -> bool:
        directory, name = os.path.split(path)
        if source_files.is_module_file(name) and (
            directory in self.directories
            or any(path.startswith(root + os.sep) for root in self.packages)
        ):
            return True
        return path in self.files or path in self.directories or path in self.swept


class Watched(NamedTuple):
    """A program to watch."""

    folder: Path
    """The real folder by which it was reached."""
    project: Project | None


class Watcher:
    """Calls `on_change` with the paths that changed. Both callbacks run on the watcher's thread."""

    def __init__(self, on_change: Callable[[set[str]], None], warn: Callable[[str], None]) -> None:
        self._on_change, self._warn = on_change, warn
        self._targets = _Targets()
        self._snapshot: _Snapshot = {}
        self._lock = threading.Lock()
        self._interrupt = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="hird-watcher", daemon=True)
        self._thread.start()

    def watch(self, programs: Iterable[Watched], files: Iterable[Path] = ()) -> None:
        """From now on, watch all that makes up `programs`, and `files`.

        The paths are absolute, and need not exist. Any change after this returns is reported.
        """
        directories, packages, swept = set[Path](), set[Path](), set[Path]()
        files = set(files)
        for folder, project in programs:
            swept.update(manifests_that_would_move(folder))
            if project is None:
                directories.add(folder)
            else:
                files.update(project.settings)
                packages.update(member.folder for member in project.members)
        groups = directories, files, packages, swept
        targets = _Targets(*[frozenset(map(str, paths)) for paths in groups])
        with self._lock:
            before = self._targets
            if targets == before:
                return
            # Paths watched already keep their stamps, or a change not yet reported would be lost.
            kept = {path: stamp for path, stamp in self._snapshot.items() if targets.cover(path)}
            found = _take_snapshot(targets, {})
            self._snapshot = kept | {path: found[path] for path in found if not before.cover(path)}
            self._targets = targets
            self._interrupt.set()

    def close(self) -> None:
        """Stop watching. No callback starts after this returns."""
        self._closed = True
        self._interrupt.set()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        refusal = None
        while refusal is None and self._resume():
            try:
                self._follow_events()
            except (FileNotFoundError, PermissionError):
                self._poll_once()  # a folder went away, or cannot be entered for now
            except (OSError, RuntimeError, UnicodeError) as failure:
                refusal = failure
        if refusal is not None:
            self._warn(f"cannot watch for changes ({_reason(refusal)}); polling instead")
            while self._resume():
                self._poll_once()

    def _resume(self) -> bool:
        self._interrupt.clear()
        return not self._closed

    def _poll_once(self) -> None:
        if not self._interrupt.wait(_POLL_SECONDS):
            self._look()

    def _follow_events(self) -> None:
        """Return when the folders to watch are no longer the same ones."""
        places = self._places()
        if not places.folders:
            self._interrupt.wait()
            return
        sweep_at = 0.0
        for events in watchfiles.watch(
            *places.folders,
            watch_filter=None,
            recursive=False,
            step=5,
            debounce=50,
            stop_event=self._interrupt,
            rust_timeout=100,
            yield_on_timeout=True,
        ):
            named = {path for _, path in events if places.concern(path)}
            if named or time.monotonic() >= sweep_at:
                self._look(named)
                # A new folder can get the inode of a deleted one, whose watch has ended.
                if not named.isdisjoint(places.folders) or self._places() != places:
                    return
                sweep_at = time.monotonic() + _SWEEP_SECONDS + len(self._snapshot) / 2000

    def _places(self) -> _Places:
        with self._lock:
            return _Places.of(self._targets, self._snapshot)

    def _look(self, named: Iterable[str] = ()) -> None:
        with self._lock:
            before, targets = self._snapshot, self._targets
            now = _take_snapshot(targets, before)
            for pause in _SETTLE_STEPS:
                if not _in_mid_save(before, now):
                    break
                time.sleep(pause)
                now = _take_snapshot(targets, before)
            self._snapshot = now
        changed = {path for path in before | now if _differ(before.get(path), now.get(path))}
        # A file that came and went between two looks may have been read meanwhile.
        changed |= {path for path in named if targets.cover(path) and path not in now}
        if changed and not self._closed:
            self._on_change(changed)


class _Places(NamedTuple):
    """Where events about the targets come from."""

    folders: dict[str, int]
    """The inode of each folder to watch."""
    directories: frozenset[str]
    paths: frozenset[str]

    @classmethod
    def of(cls, targets: _Targets, present: Iterable[str]) -> _Places:
        files = {*targets.files, *filter(os.path.islink, present)}
        whole = set(targets.directories)
        for root in targets.packages:
            whole.update(os.path.normpath(os.path.join(root, it)) for it in module_files(root))
        paths = {*files, *map(os.path.realpath, files), *whole}
        folders = {}
        for folder in {*whole, *map(os.path.dirname, paths - whole)}:
            while not os.path.isdir(folder) and folder != os.path.dirname(folder):
                paths.add(folder)
                folder = os.path.dirname(folder)
            folders[folder] = os.stat(folder).st_ino
        # Events may spell a folder either way.
        directories = {*whole, *map(os.path.realpath, whole)}
        return cls(folders, frozenset(directories), frozenset({*paths, *folders, *targets.swept}))

    def concern(self, path: str) -> bool:
        return _Targets(self.directories, self.paths).cover(path)


def _take_snapshot(targets: _Targets, before: _Snapshot) -> _Snapshot:
    snapshot: _Snapshot = {}
    for path in _paths(targets):
        with suppress(OSError, ValueError):
            snapshot[path] = _state_of(path, before.get(path))
    return snapshot


def _paths(targets: _Targets) -> Iterator[str]:
    yield from targets.files | targets.swept
    for root in targets.packages:
        for folder, modules in module_files(root).items():
            yield from (os.path.join(root, folder, name) for name in modules)
    for directory in targets.directories:
        yield directory
        with suppress(OSError):
            names = filter(source_files.is_module_file, os.listdir(directory))
            yield from (os.path.join(directory, name) for name in names)


def _state_of(path: str, before: _FileState | None) -> _FileState:
    try:
        found = os.stat(path)
    except OSError:
        found = os.lstat(path)  # a link that leads nowhere
    if stat.S_ISDIR(found.st_mode):
        # Not its times, which any build or audit file inside would change.
        return _FileState(1, (found.st_ino, found.st_mode))
    state = _FileState(found.st_size, stamp_from(found))
    recent = time.time_ns() - found.st_ctime_ns < COARSEST_TICK_NS
    if recent or (before is not None and before.checksum is not None):
        with suppress(CommandError):
            checksum = zlib.crc32(source_files.read_bytes(Path(path), path))
            if recent or (before is not None and before.checksum != checksum):
                return state._replace(checksum=checksum)
    return state


def _differ(old: _FileState | None, new: _FileState | None) -> bool:
    if old is None or new is None:
        return old is not new
    if old.checksum is not None and new.checksum not in (None, old.checksum):
        return True
    return (old.size, old.identity) != (new.size, new.identity)


def _in_mid_save(before: _Snapshot, now: _Snapshot) -> bool:
    """Whether a file has just gone or become empty, as it does halfway through most saves."""
    gone = any(path not in now for path in before)
    return gone or any(not new.size and _differ(before.get(path), new) for path, new in now.items())


def _reason(failure: Exception) -> str:
    text = str(failure)
    if any(sign in text for sign in ("limit", "Too many open files", "No space left")):
        return "the system's watch limit is reached"
    return text
