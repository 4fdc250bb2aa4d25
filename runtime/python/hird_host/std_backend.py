"""The built-in handlers of `Std`, which are Python functions in the package `hird_std`."""

from __future__ import annotations

from importlib import import_module

from hird_host.backend import Backend, Source
from hird_host.python_backend import PythonBackend


def backend() -> Backend:
    return _Standard()


class _Standard(PythonBackend):
    def load(self, source: Source) -> None:
        self._modules[source.name] = import_module(source.name)
