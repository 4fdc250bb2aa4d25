"""A whole module as source: its declarations, under the lines that they need."""

from __future__ import annotations

import re
from itertools import islice
from typing import Final

from hird_db import Database
from hird_queries.format import lay_out
from hird_queries.ids import DeclId
from hird_queries.ir.to_source.declarations import declaration_source
from hird_queries.ir.to_source.spelling import Need, new_qualifier
from hird_queries.resolve.imports import path_of, resolve_use
from hird_queries.resolve.lookup import lookup
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.display import type_variable_names

# A file may have a name that no `module` line can repeat.
_WRITABLE_NAME: Final = re.compile(r"(?!Std\.)[A-Z][A-Za-z0-9]*(\.[A-Z][A-Za-z0-9]*)*")


def module_source(db: Database, module: str) -> str:
    """The text form of a module in a program without errors."""
    decls = module_decls(db, module) or ()
    kept, needs = _kept(db, module, decls)
    uses = [_use_line(db, decl, needs) for decl in decls if decl.kind == "use"]
    effects = [
        declaration_source(db, it).text for it in decls if it in kept and it.kind == "effect"
    ]
    for kind, name, arity in sorted(needs):
        if kind == "new_use":
            qualifier = new_qualifier(db, module, name)
            uses.append(f"use {name}" if qualifier == name else f"use {name} as {qualifier}")
        elif kind == "new_effect":
            params = ", ".join(islice(type_variable_names(), arity))
            effects.append(f"effect {name}<{params}>" if params else f"effect {name}")
    paragraphs = [
        f"module {module}" if _WRITABLE_NAME.fullmatch(module) else "",
        "\n".join(filter(None, dict.fromkeys(uses))),
        *effects,
        *[declaration_source(db, it).text for it in decls if it in kept and it.kind != "effect"],
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _kept(db: Database, module: str, decls: tuple[DeclId, ...]) -> tuple[set[DeclId], set[Need]]:
    """The declarations to print. An alias or effect stays if it is exported or still named."""
    waiting = [decl for decl in decls if _always_printed(db, decl)]
    kept: set[DeclId] = set(waiting)
    needs: set[Need] = set()
    while waiting:
        for need in declaration_source(db, waiting.pop()).needs - needs:
            needs.add(need)
            if need.kind == "type" or need.kind == "effect":
                symbol = lookup(db, module, need.kind, need.name)
                decl = None if symbol is None else symbol.decl
                if decl is not None and decl.module == module and decl not in kept:
                    kept.add(decl)
                    waiting.append(decl)
    return kept, needs


def _always_printed(db: Database, decl: DeclId) -> bool:
    node = parse(db, decl)
    if isinstance(node, tree.EffectDecl):
        symbol = lookup(db, decl.module, "effect", decl.name)
        return node.public and symbol is not None and symbol.decl == decl
    if isinstance(node, tree.AliasDecl):
        return node.public
    return isinstance(node, tree.NamedDecl | tree.ExternModuleDecl) and decl.kind != "test"


def _use_line(db: Database, decl: DeclId, needs: set[Need]) -> str:
    """The `use` cut down to what is needed; empty if that is nothing."""
    use = parse(db, decl)
    assert isinstance(use, tree.UseDecl)
    needed = {
        written.text: None
        for binding, written in resolve_use(db, decl, [])
        if Need(binding.namespace, binding.name) in needs
        and lookup(db, decl.module, binding.namespace, binding.name) == binding.symbol
    }
    if not needed:
        return ""
    if use.members is not None:
        return lay_out(f"use {path_of(use)}.{{{', '.join(needed)}}}", "use")
    return f"use {path_of(use)}" + ("" if use.alias is None else f" as {use.alias.text}")
