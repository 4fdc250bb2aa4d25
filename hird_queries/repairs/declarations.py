"""Repairs that rename, delete or add a whole declaration."""

from __future__ import annotations

from itertools import islice
from typing import Final

from hird_db import Database
from hird_queries.names import is_variable
from hird_queries.packages import local_name
from hird_queries.repairs.importing import is_path
from hird_queries.repairs.inserting import declaration_above
from hird_queries.repairs.model import Plan
from hird_queries.repairs.site import Site
from hird_queries.sources import module_decls
from hird_queries.syntax import tree
from hird_queries.types.display import type_variable_names

_HEADER_KINDS: Final = ("module", "use")


def fix_module_name(db: Database, site: Site) -> Plan | None:
    name = local_name(db, site.module)
    if not is_path(name):
        return None
    edits = [site.replace(site.start, site.end, name)]
    return Plan("fix-module-name", "safe", f"Name the module `{name}`.", edits)


def remove_redundant_effect(db: Database, site: Site) -> Plan | None:
    edits = [site.remove(0, site.source.end_of(site.decl) - site.origin)]
    summary = f"Delete the declaration of the built-in effect `{site.decl.name}`."
    return Plan("remove-redundant-effect", "safe", summary, edits)


def declare_effect(db: Database, site: Site) -> Plan | None:
    entry = next((node for node, _ in site.nodes(db) if isinstance(node, tree.TypeName)), None)
    if entry is None or entry.qualifier is not None or is_variable(entry.name.text):
        return None
    name = entry.name.text
    params = ", ".join(islice(type_variable_names(), len(entry.args)))
    declaration = f"effect {name}<{params}>" if params else f"effect {name}"
    # One place for every use of the effect, so that their plans conflict and only one is applied.
    first = next(d for d in module_decls(db, site.module) or () if d.kind not in _HEADER_KINDS)
    edits = [declaration_above(db, first, declaration)]
    return Plan("declare-effect", "interface", f"Declare the effect `{name}`.", edits)
