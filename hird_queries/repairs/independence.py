"""Grouping plans that cannot cover for each other, so that one trial can judge many.

A trial costs as much as its module is long. If no declaration can notice two plans of a group, and
the group passes, then each would pass alone. The judgement goes by words, and errs towards "alone".
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

from hird_db import Database, query
from hird_queries.diagnostic import Placed
from hird_queries.ids import DeclId
from hird_queries.infer.groups import left_to_inference
from hird_queries.repairs.model import Edit, Plan
from hird_queries.resolve.import_graph import importers
from hird_queries.sources import decl_text, module_decls, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.cut import cut
from hird_queries.syntax.parse import parse

_WORD: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_MAX_READERS: Final = 64  # following more would cost what the grouping saves

_Name = tuple[str, str]
"""A module, and a word as `_folded` gives it."""


def independent_groups(db: Database, plans: Sequence[tuple[Placed, Plan]]) -> list[list[int]]:
    """A partition of the indexes of `plans`."""
    alone: list[list[int]] = []
    groups: dict[int, list[int]] = {}
    first_free: dict[DeclId, int] = {}
    for index, (placed, plan) in enumerate(plans):
        with db.in_passing():
            noticing = _noticing(db, placed, plan)
        if noticing is None:
            alone.append([index])
            continue
        group = max([first_free.get(decl, 0) for decl in noticing])
        groups.setdefault(group, []).append(index)
        first_free.update(dict.fromkeys(noticing, group + 1))
    return [*groups.values(), *alone]


def _noticing(db: Database, placed: Placed, plan: Plan) -> set[DeclId] | None:
    """The declarations whose diagnostics a plan may change, if it is known to be just a few."""
    if placed.decl is None:
        return None
    found = {placed.decl}
    if placed.diagnostic.code in ("C0150", "C0152"):
        # Nothing names what goes. Only a neighbour's plan could take the same blank line.
        source = source_of(db, placed.module)
        spans = [(edit.start - 1, edit.end) for edit in plan.edits]
        return found | {decl for span in spans for decl, _ in source.decls_between(*span)}
    changed: list[_Name] = []
    for edit in plan.edits:
        names = _changed_functions(db, edit, found)
        if names is None:
            return None
        changed += [(edit.module, _folded(name)) for name in names]
    followed: set[_Name] = set()
    while changed:
        if (name := changed.pop()) not in followed:
            followed.add(name)
            readers = _readers(db, *name)
            if len(found) + len(readers) > _MAX_READERS:
                return None
            found.update(readers)
            exposed = [it for it in readers if _sealed_from(db, it) is None]
            changed += [(it.module, _folded(it.name)) for it in exposed]
    return found


def _changed_functions(db: Database, edit: Edit, edited: set[DeclId]) -> list[str] | None:
    """Those that an edit adds, or shows differently to callers. None if it does anything else."""
    source, inserted = source_of(db, edit.module), cut(edit.module, edit.text).ids
    if edit.start == edit.end and inserted and all(it.kind == "fn" for it in inserted):
        return [it.name for it in inserted]
    decl = source.decl_at(edit.start)
    if decl is None or decl.kind != "fn" or edit.end > source.end_of(decl):
        return None
    if any(it.kind != "stray" for it in inserted):
        return None
    edited.add(decl)
    sealed = _sealed_from(db, decl)
    return [decl.name] if sealed is None or edit.start < source.offset_of(decl) + sealed else []


def _sealed_from(db: Database, decl: DeclId) -> int | None:
    """Where the body starts, in a function whose callers see nothing of it."""
    node = parse(db, decl)
    if isinstance(node, tree.FnDecl) and not any(left_to_inference(db, decl)):
        return node.body.start
    return None


@query
def _readers(db: Database, module: str, word: str) -> tuple[DeclId, ...]:
    """The declarations that may mean the module's function of that name."""
    seeing = (module, *importers(db).get(module, ()))
    return tuple([decl for other in seeing for decl in _mentions(db, other).get(word, ())])


@query
def _mentions(db: Database, module: str) -> dict[str, list[DeclId]]:
    mentions: dict[str, list[DeclId]] = {}
    for decl in module_decls(db, module) or ():
        for word in set(map(_folded, _WORD.findall(decl_text(db, decl) or ""))):
            mentions.setdefault(word, []).append(decl)
    return mentions


def _folded(name: str) -> str:
    """The same for a tool and its function, and before and after a repair of case."""
    return name.replace("_", "").lower()
