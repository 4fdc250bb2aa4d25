"""What is worth keeping from one request to the next. It changes nothing but speed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hird_codegen.beam.compiler import ErlangCompiler
    from hird_codegen.beam.toolchain import Erlang
    from hird_service.workspace import Workspace


class WarmState:
    """A workspace per program and a compiler per Erlang, each made and imported on first use."""

    def __init__(self) -> None:
        self._workspaces: dict[Path, Workspace] = {}
        self._compilers: dict[str, ErlangCompiler] = {}

    def workspace(self, root: Path) -> Workspace:
        from hird_service.workspace import Workspace

        if root not in self._workspaces:
            self._workspaces[root] = Workspace(root)
        return self._workspaces[root]

    def compiler(self, erlang: Erlang) -> ErlangCompiler:
        from hird_codegen.beam.compiler import ErlangCompiler

        if erlang.identity not in self._compilers:
            self._compilers[erlang.identity] = ErlangCompiler(erlang.erl)
        return self._compilers[erlang.identity]

    def close(self) -> None:
        """End the compilers' emulators."""
        for compiler in self._compilers.values():
            compiler.close()
