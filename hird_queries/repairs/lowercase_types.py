"""Respelling a lower-case name that was meant as a type."""

from __future__ import annotations

from hird_db import Database
from hird_queries.check import module_diagnostics
from hird_queries.diagnostic import Placed
from hird_queries.repairs.model import Edit, Plan
from hird_queries.resolve.exports import own_name
from hird_queries.resolve.import_graph import modules_seeing
from hird_queries.resolve.lookup import lookup
from hird_queries.sources import source_of
from hird_queries.types.lowercase import capitalized, type_meant_by
from hird_queries.types.predeclared import PREDECLARED_NAMES


def capitalize_type(db: Database, placed: Placed) -> Plan | None:
    """A declared name changes throughout its module, and a variable in its declaration."""
    module, name = placed.module, _spelling(db, placed)
    meant = type_meant_by(db, module, name) or capitalized(name)
    declared = lookup(db, module, "type", name) is not None
    if declared and not _can_rename(db, module, name, meant):
        return None
    edits = [
        Edit(module, other.diagnostic.start, other.diagnostic.end, meant)
        for other in module_diagnostics(db, module)
        if other.diagnostic.code == "C0107"
        and (declared or other.decl == placed.decl)
        and _spelling(db, other) == name
    ]
    return Plan("capitalize-type", "interface", f"Respell `{name}` as `{meant}`.", edits)


def _spelling(db: Database, placed: Placed) -> str:
    return source_of(db, placed.module).text[placed.diagnostic.start : placed.diagnostic.end]


def _can_rename(db: Database, module: str, old: str, new: str) -> bool:
    """Whether the type is the module's own, no other imports it, and the new name is free."""
    others = [other for other in modules_seeing(db, module) if other != module]
    return (
        new == capitalized(old)
        and any(binding.namespace == "type" for binding in own_name(db, module, old))
        and not any(lookup(db, other, "type", old) for other in others)
        and ("type", new) not in PREDECLARED_NAMES
        and lookup(db, module, "type", new) is None
    )
