"""Names that several modules declare, so that the bare name does not say which is meant."""

from __future__ import annotations

from collections import Counter

from hird_db import Database, query
from hird_queries.ids import DeclKind
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.sources import module_decls


@query
def has_namesake(db: Database, module: str, kind: DeclKind, name: str) -> bool:
    """Whether a module of the program other than `module` declares a tool or actor `name`."""
    own = module in modules_in_use(db)
    return _declarers(db).get((kind, name), 0) > own


@query
def _declarers(db: Database) -> dict[tuple[DeclKind, str], int]:
    return Counter([key for module in modules_in_use(db) for key in _declared(db, module)])


@query
def _declared(db: Database, module: str) -> frozenset[tuple[DeclKind, str]]:
    decls = module_decls(db, module) or ()
    return frozenset([(d.kind, d.name) for d in decls if d.kind in ("tool", "actor")])
