"""Whose errors keep a declaration from having an IR, a graph node or a row."""

from __future__ import annotations

from hird_db import Database
from hird_queries.check import has_errors, name_diagnostics
from hird_queries.ids import DeclId
from hird_queries.resolve.occurrences import occurrences
from hird_queries.sources import module_decls


def culprits(db: Database, decl: DeclId) -> list[DeclId]:
    """The declaration itself if it has errors, or else the nearest faulty ones that it names.

    No name leads to a failed import, a bad `extern module` or a second definition, so as a last
    resort those of the modules on the way are blamed.
    """
    seen, level = {decl: None}, [decl]
    while level:
        if faulty := [it for it in level if has_errors(db, it)]:
            return faulty
        named = [found.target.decl for it in level for found in occurrences(db, it)]
        level = [it for it in dict.fromkeys(named) if it is not None and it not in seen]
        seen.update(dict.fromkeys(level))
    suspects: list[DeclId] = []
    for module in dict.fromkeys([it.module for it in seen]):
        decls = module_decls(db, module) or ()
        suspects += [it for it in decls if it.kind in ("use", "extern_module")]
        suspects += [owner for owner, _ in name_diagnostics(db, module)]
    return [it for it in dict.fromkeys(suspects) if has_errors(db, it)]
