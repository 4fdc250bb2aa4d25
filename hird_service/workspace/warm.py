"""What is worth keeping from one request to the next. It changes nothing but speed."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from hird_codegen.beam.compiler import ErlangCompiler
    from hird_codegen.beam.toolchain import Erlang
    from hird_db import QueryStats
    from hird_service.workspace.background import Background
    from hird_service.workspace.pool import Pool
    from hird_service.workspace.workspace import Workspace

_BACKGROUND_PATIENCE_SECONDS: Final = 1.0


class WarmState:
    """Workspaces and Erlang compilers, each made and imported on first use, for any thread."""

    def __init__(self, resident: bool = False) -> None:
        self.resident = resident
        """Whether the process goes on to serve more requests."""
        self._lock = threading.Lock()
        self._pool: Pool | None = None
        self._background: Background | None = None
        self._workspaces: dict[Path, Workspace] = {}
        self._compilers: dict[str, ErlangCompiler] = {}

    def workspace(self, root: Path, cache_folder: Path | None = None) -> Workspace:
        """For a request that begins now. A new one starts from what `cache_folder` holds."""
        workspace = self._workspace(canonical(root))
        workspace.last_request = monotonic()
        if cache_folder is not None:
            workspace.start_from(cache_folder, self.later if self.resident else None)
        return workspace

    def _workspace(self, root: Path) -> Workspace:
        with self._lock:
            if self.resident:
                from hird_service.workspace.pool import Pool

                self._pool = self._pool or Pool()
                return self._pool.workspace(root)
            from hird_service.workspace.workspace import Workspace

            if root not in self._workspaces:
                self._workspaces[root] = Workspace(root)
            return self._workspaces[root]

    def compiler(self, erlang: Erlang) -> ErlangCompiler:
        from hird_codegen.beam.compiler import ErlangCompiler

        with self._lock:
            if erlang.identity not in self._compilers:
                self._compilers[erlang.identity] = ErlangCompiler(erlang.erl)
            return self._compilers[erlang.identity]

    def later(self, key: Hashable, job: Callable[[], None]) -> None:
        """Run `job` in the background, in place of a waiting one with the same key.

        A process that is about to end has no later, and runs it now.
        """
        if not self.resident:
            job()
            return
        from hird_service.workspace.background import Background

        with self._lock:
            self._background = self._background or Background()
        self._background.submit(key, job)

    def programs(self) -> list[str]:
        return self._pool.roots() if self._pool else []

    def query_stats(self) -> dict[str, QueryStats]:
        self._await_background()
        return self._pool.stats() if self._pool else {}

    def tidy(self) -> None:
        """Give back memory. It can take a moment, so call it while no request runs."""
        if self._pool:
            self._pool.tidy()

    def close(self) -> None:
        """End the compilers' emulators."""
        self._await_background()
        for compiler in list(self._compilers.values()):
            compiler.close()

    def _await_background(self) -> None:
        if self._background:
            self._background.wait(_BACKGROUND_PATIENCE_SECONDS)


def canonical(root: Path) -> Path:
    """One spelling per program. A linked file keeps its own name and siblings."""
    if os.path.isdir(root):
        return Path(os.path.realpath(root))
    if os.path.isdir(root.parent):
        return Path(os.path.realpath(root.parent), root.name)
    return root
