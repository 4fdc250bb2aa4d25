"""Fetching git dependencies into the cache folder. Nothing else in Hirð runs git.

An address or a name from a manifest is never where git reads options: it follows `--`, or has a
prefix such as `refs/tags/`. No code of a dependency runs.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from hird_service.workspace.projects.dependencies import Resolution, UnavailableError
from hird_service.workspace.projects.folders import LOCK
from hird_service.workspace.projects.lock import Pin, checkout_folder
from hird_service.workspace.projects.manifest import GitSource

_SETTINGS: Final = (
    "protocol.ext.allow=never",  # such an address is a command line
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.autocrlf=false",
    "core.sparseCheckout=false",
)
# Set when a git hook runs us, and then they mean the user's own repository.
_OF_ANOTHER_REPOSITORY: Final = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
)
_NAMESPACES: Final = {"tag": "refs/tags/", "branch": "refs/heads/"}


class Fetching(Resolution):
    """Resolves a project, keeping each pin that still fits and fetching what the cache lacks."""

    def __init__(
        self,
        root: Path,
        cache: Path | None,
        env: Mapping[str, str],
        renewed: Callable[[str], bool],
        progress: Callable[[str], None],
    ) -> None:
        """The pins that are `renewed` are looked up again, though they still fit."""
        super().__init__(root, cache)
        self._env = {name: it for name, it in env.items() if name not in _OF_ANOTHER_REPOSITORY}
        self._renewed, self._progress = renewed, progress

    def pin(self, name: str, source: GitSource, cache: Path) -> Pin:
        kept = None if self._renewed(name) else self.lock.pins.get(name)
        if kept is not None and kept.source != source:
            kept = None
        if kept is not None and os.path.isdir(checkout_folder(cache, name, kept.commit)):
            return kept
        self._progress(f"fetching {name}")
        try:
            return Pin(source, self._fetch(name, source, kept, cache))
        except _GitError as failure:
            reason, help = failure.args
            raise UnavailableError("C0161", f"cannot fetch `{name}`: {reason}", help) from None

    def _fetch(self, name: str, source: GitSource, kept: Pin | None, cache: Path) -> str:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        (cache / "git").mkdir(exist_ok=True)
        with TemporaryDirectory(prefix=".fetching-", dir=cache / "git") as scratch:
            clone, files = Path(scratch, "clone"), Path(scratch, "files")
            self._git("clone", "--bare", "--quiet", "--", source.url, str(clone))
            commit = self._commit(clone, name, source, kept)
            files.mkdir()
            self._git(f"--git-dir={clone}", f"--work-tree={files}", "read-tree", "-um", commit)
            try:
                files.rename(folder := checkout_folder(cache, name, commit))
            except OSError:
                if not folder.is_dir():  # or else it was fetched before, or meanwhile
                    raise
        return commit

    def _commit(self, clone: Path, name: str, source: GitSource, kept: Pin | None) -> str:
        help = None
        if kept is not None:
            wanted, what = kept.commit, f"commit {kept.commit}, which {LOCK} pins"
            help = f"its history may have been rewritten; `hird deps --update {name}` pins it anew"
        elif source.kind:
            wanted = _NAMESPACES.get(source.kind, "") + source.reference
            what = f"{source.kind} `{source.reference}`"
        else:
            wanted, what = "HEAD", "default branch"
        look_up = f"--git-dir={clone}", "rev-parse", "--verify", "--quiet", f"{wanted}^{{commit}}"
        with suppress(_GitError):
            commit = self._git(*look_up)
            # Git would prefer a branch whose name looks like the hash.
            if source.kind != "rev" or commit.startswith(source.reference.lower()):
                return commit
            raise UnavailableError("C0161", f"{what} is also a name", "give more of the hash")
        # A commit that is on no branch or tag is not cloned, but may be asked for.
        with suppress(_GitError):
            if kept is not None or source.kind == "rev":
                self._git(f"--git-dir={clone}", "fetch", "--quiet", "--", source.url, wanted)
                return self._git(*look_up)
        raise _GitError(f"{source.url} has no {what}", help)

    def _git(self, *arguments: str) -> str:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            ended = subprocess.run(
                ["git", *settings, *arguments],
                cwd=self.root,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as failure:
            raise _GitError(f"cannot run git: {failure.strerror}", "install git") from None
        if ended.returncode:
            raise _GitError(ended.stderr.strip().removeprefix("fatal: "), None)
        return ended.stdout.strip()


class _GitError(Exception):
    """The arguments are a reason and a hint."""
