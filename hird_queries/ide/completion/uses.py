"""Candidates in a `use`: the next segment of a module's path, and its members."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from hird_db import Database
from hird_queries.ide.completion.candidates import Candidate, Completion, Tier
from hird_queries.ide.completion.cursor import Cursor
from hird_queries.ide.completion.names import describe
from hird_queries.packages import package_of
from hird_queries.resolve.exporters import exports_of, importable_modules, listed_as
from hird_queries.resolve.import_graph import would_cycle
from hird_queries.resolve.symbols import Binding
from hird_queries.syntax import tree


def in_use(cursor: Cursor, use: tree.UseDecl) -> Iterator[Candidate]:
    db, word = cursor.db, cursor.path[0]
    path = [name.text for name in use.path if name.start < cursor.at]
    named = package_of(db, cursor.module).module_at(".".join(path))
    if word in use.path:
        stem = "".join([f"{segment}." for segment in path])
        for module in sorted(importable_modules(db)):
            if module.startswith(stem):
                offer = partial(_module, db, cursor.module, module, module.removeprefix(stem))
                yield Candidate(module.removeprefix(stem), Tier.DECLARED, offer)
        if word is use.path[-1] and use.members is None:
            for binding in _listable(db, named):
                yield Candidate(binding.name, Tier.DECLARED, partial(_member, db, binding, True))
    elif use.members is not None:
        listed = {name.text for name in use.members}
        for binding in _listable(db, named):
            if binding.name not in listed:
                yield Candidate(binding.name, Tier.DECLARED, partial(_member, db, binding, False))


def _listable(db: Database, module: str) -> list[Binding]:
    return [binding for binding in exports_of(db, module) if listed_as(binding) == binding.name]


def _module(db: Database, importer: str, module: str, label: str) -> Completion | None:
    return None if would_cycle(db, importer, module) else Completion(label, "module")


def _member(db: Database, binding: Binding, needs_braces: bool) -> Completion:
    item = describe(db, binding.namespace, binding.name, binding.symbol)
    return item._replace(text=f"{{{binding.name}}}") if needs_braces else item
