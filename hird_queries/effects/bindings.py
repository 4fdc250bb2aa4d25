"""What `handle` and `install` blocks bind and remove, which no row shows."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final

from hird_db import Database
from hird_queries.effects.namesakes import has_namesake
from hird_queries.effects.shapes import Json
from hird_queries.ids import DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import descendants
from hird_queries.sources import decl_text
from hird_queries.types.display import Printer
from hird_queries.types.terms import Effect, Fn, Term

_KEYWORD: Final = re.compile(r"(?:handle|install)(?![A-Za-z0-9_])")


def may_hold_block(db: Database, decl: DeclId, message_handlers: int = 0) -> bool:
    """False only if the text has no keyword to spare for a block, which saves lowering it."""
    return len(_KEYWORD.findall(decl_text(db, decl) or "")) > message_handlers


def block_keys(
    db: Database,
    module: str,
    bodies: Iterable[ir.Expr],
    signature: tuple[Term, ...] = (),
    inferred: bool = False,
) -> Json:
    """The `bindings` and `discharges` of some bodies. Variables are named as in `signature`."""

    def printer(*terms: Term) -> Printer:
        return Printer([*signature, *terms], rename_types=inferred, rename_rows=True)

    bindings: list[Json] = []
    discharged: set[Effect] = set()
    blocks = [it for body in bodies for it in descendants(body) if isinstance(it, ir.Handle)]
    for block in blocks:
        discharged.update(block.discharged)
        for arm in block.arms:
            handler = arm.handler
            assert isinstance(handler.type, Fn)
            show = printer(arm.effect, handler.type.row)
            binding = {
                "block": "install" if block.install else "handle",
                "effect": show.effect(arm.effect),
                "extern": _extern_name(module, handler),
                "performs": show.row(handler.type.row),
            }
            tool = ir.tool_of(arm)
            if tool and tool.module != module and has_namesake(db, tool.module, "tool", tool.name):
                binding["tool_module"] = tool.module
            bindings.append(binding)
    # Equal arms all stay: one of two mocks turning into an extern must show.
    bindings.sort(key=lambda binding: [value or "" for value in binding.values()])
    discharges = sorted([printer(effect).effect(effect) for effect in discharged])
    return {"bindings": bindings, "discharges": discharges}


def _extern_name(module: str, handler: ir.Expr) -> str | None:
    if not isinstance(handler, ir.ExternRef):
        return None
    return handler.name if handler.module == module else f"{handler.module}.{handler.name}"
