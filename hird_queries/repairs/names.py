"""Repairs for a name that is defined, but in another module."""

from __future__ import annotations

from hird_db import Database
from hird_queries.diagnostic import Placed
from hird_queries.ids import DeclId
from hird_queries.repairs.faulty_names import WrittenName, faulty_mention
from hird_queries.repairs.importing import Wanted, import_edits
from hird_queries.repairs.model import Edit, Plan
from hird_queries.repairs.renaming import misspelt_members, rename_to_near_match
from hird_queries.repairs.site import nodes_from, span_in_declaration
from hird_queries.resolve.exporters import exporters, listed_as
from hird_queries.resolve.exports import exported, own_name
from hird_queries.resolve.imports import path_of
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import Binding, Symbol
from hird_queries.sources import is_standard, program_modules, source_of
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.predeclared import PREDECLARED_VALUES
from hird_queries.wording import listed


def add_import(db: Database, placed: Placed) -> Plan | None:
    mention = faulty_mention(db, placed)
    if mention is None or mention.qualifier is not None:
        return None
    namespace, name = mention.namespace, mention.name.text
    owners = [owner for owner in exporters(db).get((namespace, name), ()) if owner != placed.module]
    if len(owners) != 1:
        return None
    symbol = exported(db, owners[0], namespace, name)
    if symbol is not None and not mention.admits(symbol):
        return None
    if symbol and is_standard(owners[0]) and not _means_standard(db, placed, mention, symbol):
        return None
    edits = import_edits(db, placed.module, [Wanted(owners[0], namespace, name)])
    if not edits:
        return None
    if symbol is None:
        return Plan("add-import", "safe", f"Import the module `{owners[0]}`.", edits)
    member = listed_as(Binding(namespace, name, symbol))
    if (misspelt := misspelt_members(db, placed.module).get((owners[0], member))) is not None:
        # Covering the misspelling makes this conflict with its renaming: both would import twice.
        use, slip = misspelt
        base = source_of(db, placed.module).offset_of(use)
        edits = [Edit(placed.module, base + slip.start, base + slip.end, f"{slip.text}, {member}")]
    return Plan("add-import", "safe", f"Import `{member}` from `{owners[0]}`.", edits)


def _means_standard(db: Database, placed: Placed, mention: WrittenName, symbol: Symbol) -> bool:
    """`Std` exports everyday words, such as `args` and `Text`, so a shared name proves little."""
    if placed.decl is None:
        return False
    rename = rename_to_near_match(db, placed)
    if symbol.kind != "tool_function":
        return rename is None
    # A predeclared name, such as `not` beside `now`, is no rival for a tool's argument.
    if rename is not None and rename.edits[0].text not in PREDECLARED_VALUES:
        return False
    # Each standard tool takes one record, or `()`.
    for node in nodes_from(db, placed.decl, mention.name.start):
        if isinstance(node, tree.Postfix) and isinstance(call := node.suffixes[0], tree.Call):
            return [type(arg) for arg in call.args] in ([tree.RecordExpr], [tree.TupleExpr])
    return False


def make_public(db: Database, placed: Placed) -> Plan | None:
    owners = [binding.symbol.decl for binding in _unreachable(db, placed)]
    private = sorted({decl for decl in owners if decl is not None and _is_private(db, decl)})
    if not private or private[0].module not in program_modules(db):
        return None
    module = private[0].module
    starts = [source_of(db, module).offset_of(decl) for decl in private]
    edits = [Edit(module, start, start, "pub ") for start in starts]
    names = listed(dict.fromkeys([decl.name for decl in private]))
    return Plan("make-public", "interface", f"Make {names} public in `{module}`.", edits)


def _unreachable(db: Database, placed: Placed) -> list[Binding]:
    """The other module's definitions that would do, were they exported."""
    node = None if placed.decl is None else parse(db, placed.decl)
    if isinstance(node, tree.UseDecl):
        start, _ = span_in_declaration(db, placed)
        names = [member.text for member in node.members or () if member.start == start]
        found = [binding for name in names for binding in own_name(db, path_of(node), name)]
        return [binding for binding in found if listed_as(binding) == binding.name]
    mention = faulty_mention(db, placed)
    if mention is None or mention.qualifier is None:
        return []
    qualifier = lookup(db, placed.module, "qualifier", mention.qualifier.text)
    found = [] if qualifier is None else list(own_name(db, qualifier.name, mention.name.text))
    return [b for b in found if b.namespace == mention.namespace and mention.admits(b.symbol)]


def _is_private(db: Database, decl: DeclId) -> bool:
    """An opaque type is public already, so its constructors stay hidden."""
    node = parse(db, decl)
    return isinstance(node, tree.NamedDecl | tree.BrokenDecl) and not node.public
