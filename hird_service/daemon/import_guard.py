"""Keeping a lazy import from mixing a new installation's code with the running one's."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import PathFinder

from hird_codegen.files import stamp_of
from hird_service.base.fingerprint import code_fingerprint, code_stamps


class InstallationChanged(BaseException):
    """Not an `Exception`, so that it is never reported as the answer to a request."""


class ImportGuard:
    """An entry for `sys.meta_path` that finds nothing, and only objects."""

    def __init__(self, fingerprint: str, on_change: Callable[[], None]) -> None:
        self._fingerprint = fingerprint
        self._stamps = code_stamps()
        self._on_change = on_change

    def installation_changed(self) -> bool:
        return code_fingerprint() != self._fingerprint

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None, /) -> None:
        if self._would_load_new_code(name, path):
            self._on_change()
            raise InstallationChanged(name)

    def _would_load_new_code(self, name: str, path: Sequence[str] | None) -> bool:
        if name in sys.stdlib_module_names:
            return False
        if path is None:
            return self.installation_changed()
        if not name.startswith("hird_"):
            return False
        # One file's stamp is a hundredth of the cost of the whole fingerprint.
        found = PathFinder.find_spec(name, path)
        origin = os.path.abspath(found.origin) if found and found.origin else ""
        return self._stamps.get(origin) != stamp_of(origin) and self.installation_changed()
