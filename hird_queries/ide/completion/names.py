"""Top-level names as candidates: those in scope, a module's members, and those a `use` away."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from hird_db import Database, query
from hird_queries.ide.completion.candidates import (
    MAX_ITEMS,
    Candidate,
    Completion,
    CompletionKind,
    Tier,
    plain,
)
from hird_queries.ide.completion.cursor import Cursor
from hird_queries.ide.definitions import definition_of
from hird_queries.names import is_upper
from hird_queries.repairs.importing import Wanted, import_edits
from hird_queries.resolve.exporters import exporters, exports_of, importable_modules, qualifier_of
from hird_queries.resolve.exports import own_name
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import Namespace, Symbol
from hird_queries.resolve.targets import Target
from hird_queries.resolve.visible import top_level_names, written_as
from hird_queries.types.definitions import adt
from hird_queries.types.display import show
from hird_queries.types.predeclared import PREDECLARED_VALUES
from hird_queries.types.terms import Con, Type

Filter = Callable[[Symbol], bool]

_KINDS: Final[dict[Namespace, CompletionKind]] = {
    "value": "function",
    "type": "type",
    "effect": "effect",
    "actor": "actor",
    "supervisor": "supervisor",
    "qualifier": "module",
}


def _anything(symbol: Symbol) -> bool:
    return True


def is_constructor(symbol: Symbol) -> bool:
    return symbol.kind == "constructor" or (symbol.kind == "broken" and is_upper(symbol.name))


def is_tool(symbol: Symbol) -> bool:
    return symbol.decl is not None and symbol.decl.kind == "tool"


def top_level(
    cursor: Cursor, namespace: Namespace, fits: Filter = _anything, qualifier: str | None = None
) -> Iterator[Candidate]:
    """The names of a namespace that can be written at the cursor, bare or after a qualifier."""
    if qualifier is not None:
        yield from _members(cursor, namespace, fits, qualifier)
        return
    db = cursor.db
    for name, symbol in top_level_names(db, cursor.module, namespace).items():
        if fits(symbol) and (symbol.decl is not None or symbol.kind != "broken"):
            undeclared = Tier.MODULE if symbol.kind == "module" else Tier.PREDECLARED
            tier = undeclared if symbol.decl is None else Tier.DECLARED
            yield Candidate(name, tier, partial(describe, db, namespace, name, symbol))
    yield from _unimported(cursor, namespace, fits)
    if namespace in ("value", "type", "effect"):
        yield from top_level(cursor, "qualifier", partial(_has_member, db, namespace, fits))


def constructors_of(cursor: Cursor, type_: Type) -> Iterator[Candidate]:
    """A type's constructors in declared order, each qualified or imported as it needs."""
    db, module = cursor.db, cursor.module
    if not isinstance(type_, Con) or (info := adt(db, type_.module, type_.name)) is None:
        return
    owner = type_.module
    for name in [ctor.name for ctor in info.constructors]:
        if owner:
            yield Candidate(name, Tier.EXPECTED, partial(_constructor, db, module, owner, name))
        else:
            yield plain(name, "constructor", Tier.EXPECTED, show(PREDECLARED_VALUES[name].type))


def describe(db: Database, namespace: Namespace, label: str, symbol: Symbol) -> Completion:
    kind = _KINDS[namespace]
    if namespace == "value" and is_constructor(symbol):
        kind = "constructor"
    elif namespace == "type" and is_tool(symbol):
        kind = "tool"
    if symbol.kind == "module":
        return Completion(label, kind, f"module {symbol.name}")
    if found := definition_of(db, Target(namespace, symbol.name, symbol.decl), aliases=True):
        return Completion(label, kind, found.signature, found.doc)
    value = PREDECLARED_VALUES.get(label) if namespace == "value" and not symbol.decl else None
    return Completion(label, kind, None if value is None else show(value.type))


def _constructor(db: Database, module: str, owner: str, name: str) -> Completion | None:
    symbol = next((b.symbol for b in own_name(db, owner, name) if b.namespace == "value"), None)
    if symbol is None:
        return None
    written = written_as(db, module, "value", owner, name)
    if written is not None:
        return describe(db, "value", written, symbol)
    return _imported(db, module, Wanted(owner, "value", name), "value", symbol)


def _has_member(db: Database, namespace: Namespace, fits: Filter, module: Symbol) -> bool:
    members = exports_of(db, module.name) if module.kind == "module" else ()
    return any(member.namespace == namespace and fits(member.symbol) for member in members)


def _members(
    cursor: Cursor, namespace: Namespace, fits: Filter, qualifier: str
) -> Iterator[Candidate]:
    db, module = cursor.db, cursor.module
    known = lookup(db, module, "qualifier", qualifier)
    if known is None:
        owners = exporters(db).get(("qualifier", qualifier), ())
    else:
        owners = (known.name,) if known.kind == "module" else ()
    for owner in owners:
        for binding in exports_of(db, owner):
            name, symbol = binding.name, binding.symbol
            if binding.namespace != namespace or not fits(symbol):
                continue
            if known is None:
                want = Wanted(owner, "qualifier", qualifier)
                imported = partial(_imported, db, module, want, namespace, symbol)
                yield Candidate(name, Tier.UNIMPORTED, imported)
            else:
                yield Candidate(name, Tier.DECLARED, partial(describe, db, namespace, name, symbol))


def _unimported(cursor: Cursor, namespace: Namespace, fits: Filter) -> Iterator[Candidate]:
    """Exports that begin with the prefix: just enough of them to tell that there are too many."""
    db, module, folded = cursor.db, cursor.module, cursor.prefix.lower()
    exports, in_scope = _sorted_exports(db, namespace), top_level_names(db, module, namespace)
    room = MAX_ITEMS + 1
    for index in range(bisect_left(exports, folded, key=lambda e: e[0]), len(exports)):
        key, want, symbol = exports[index]
        if not room or not key.startswith(folded):
            return
        if want.name not in in_scope and want.owner != module and fits(symbol):
            room -= 1
            imported = partial(_imported, db, module, want, namespace, symbol)
            yield Candidate(want.name, Tier.UNIMPORTED, imported)


@query
def _sorted_exports(db: Database, namespace: Namespace) -> list[tuple[str, Wanted, Symbol]]:
    """Every export on offer, by its name in lower case. Editing a body leaves it equal."""
    found: list[tuple[Wanted, Symbol]] = []
    for owner in importable_modules(db):
        if namespace == "qualifier":
            want = Wanted(owner, namespace, qualifier_of(owner))
            found.append((want, Symbol("module", owner, None)))
        else:
            bindings = [b for b in exports_of(db, owner) if b.namespace == namespace]
            found += [(Wanted(owner, namespace, b.name), b.symbol) for b in bindings]
    owners = exporters(db)
    offered = [(w, symbol) for w, symbol in found if w.owner in owners.get((namespace, w.name), ())]
    return sorted([(want.name.lower(), want, symbol) for want, symbol in offered])


def _imported(
    db: Database, module: str, want: Wanted, namespace: Namespace, symbol: Symbol
) -> Completion | None:
    edits = import_edits(db, module, [want])
    if edits is None:
        return None
    item = describe(db, namespace, want.name if symbol.kind == "module" else symbol.name, symbol)
    return item._replace(origin=want.owner, edits=tuple(edits))
