"""Which tools the `handle` and `install` blocks of a program serve."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, query
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import descendants
from hird_queries.reach.references import bodies, tools_among
from hird_queries.sources import decl_text, module_decls, program_modules


class ToolArm(NamedTuple):
    tool: DeclId
    installed: bool
    extern: bool


@query
def program_arms(db: Database) -> frozenset[ToolArm]:
    return frozenset([arm for module in program_modules(db) for arm in _module_arms(db, module)])


@query
def _module_arms(db: Database, module: str) -> frozenset[ToolArm]:
    decls = [decl for decl in module_decls(db, module) or () if decl.kind in KINDS_WITH_BODIES]
    return frozenset([arm for decl in decls for arm in _declaration_arms(db, decl)])


@query
def _declaration_arms(db: Database, decl: DeclId) -> frozenset[ToolArm]:
    text = decl_text(db, decl) or ""
    if "handle" not in text and "install" not in text:  # spares most bodies the walk
        return frozenset()
    return frozenset(
        ToolArm(tool, block.install, isinstance(arm.handler, ir.ExternRef))
        for _, body in bodies(lower(db, decl))
        for block in descendants(body)
        if isinstance(block, ir.Handle)
        for arm in block.arms
        for tool in tools_among(db, [arm.effect])
    )
