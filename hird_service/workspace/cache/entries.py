"""The entries that checking leaves in the cache folder."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Final, NamedTuple

from hird_codegen.beam.store import Store
from hird_service.workspace.cache.fingerprint import code_fingerprint, installed_fingerprint
from hird_service.workspace.cache.plain import Plain, digest, flatten, from_bytes, to_bytes

if TYPE_CHECKING:
    from hird_service.workspace.snapshot import Source, View

_CONTEXTS_KEPT: Final = 4


class Outcome(NamedTuple):
    """What checking one text in one context gave."""

    interface: str
    """A digest of all that importers can see of the module, and through it."""
    diagnostics: list[Plain]
    details: str
    """The key of its `Details`."""


class Summary(NamedTuple):
    """Found by a module's name and text. It is all that an unchanged module needs."""

    imports: list[str]
    outcomes: dict[str, Outcome]
    """By context, the latest last."""

    def adding(self, context: str, outcome: Outcome) -> Summary:
        latest = [*self.outcomes.items(), (context, outcome)][-_CONTEXTS_KEPT:]
        return Summary(self.imports, dict(latest))


class Detail(NamedTuple):
    """What checking one declaration gave."""

    text: str
    """A digest of the declaration."""
    diagnostics: Plain
    """None if they point into another declaration with a body, whose edit could shift them."""
    type: Plain
    """None unless it is a function without a result type."""
    group: list[int]
    """The positions of the functions that it was inferred with, itself included."""


Details = list[Detail]
"""In source order. Found by a module's context and its text without bodies, so edits find it."""


def summary_key(module: str, source: Source) -> str:
    return digest(["summary", module, source.file_name, flatten(source.problem)], source.text)


class Entries:
    """The entries of this compiler. What is added stays in memory until `save`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._fingerprint = code_fingerprint()
        self._unsaved: dict[str, Plain] = {}

    def summary(self, key: str) -> Summary | None:
        found = self._get(key)
        if found is None:
            return None
        imports, outcomes = found
        return Summary(imports, {context: Outcome(*each) for context, each in outcomes.items()})

    def details(self, key: str) -> Details | None:
        found = self._get(key)
        return None if found is None else [Detail(*each) for each in found]

    def add(self, key: str, entry: Summary | Details) -> None:
        self._unsaved[key] = entry

    def has_program(self, view: View) -> bool:
        """Whether modules of these names were checked together: a hint that `Details` exist."""
        return self._get(digest(["program", *view])) is not None

    def add_program(self, view: View) -> None:
        if not self.has_program(view):
            self._unsaved[digest(["program", *view])] = True

    def advice(self, summary_keys: Mapping[str, str]) -> dict[str, Plain] | None:
        """By module, the diagnostics with their repairs, for exactly these sources."""
        found: dict[str, Plain] | None = self._get(digest(["advice", *summary_keys.values()]))
        return found

    def add_advice(self, summary_keys: Mapping[str, str], advice: dict[str, Plain]) -> None:
        self._unsaved[digest(["advice", *summary_keys.values()])] = advice

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        with suppress(OSError):
            # After an upgrade under a running process, its results may come from mixed code.
            if unsaved and installed_fingerprint() == self._fingerprint:
                for key, entry in unsaved.items():
                    self._store.put("check", self._stored_key(key), to_bytes(entry))

    def _get(self, key: str) -> Plain:
        if key in self._unsaved:
            return self._unsaved[key]
        content = self._store.get("check", self._stored_key(key))
        return None if content is None else from_bytes(content)

    def _stored_key(self, key: str) -> bytes:
        return bytes.fromhex(digest(self._fingerprint, key))
