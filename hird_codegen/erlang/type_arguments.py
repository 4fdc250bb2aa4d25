"""Which code must know its type variables at run time.

The dispatcher compares the type of a generic tool's handler with that of each call. If the
handler's type holds a variable of the enclosing function or `let`, the shape that stands for the
variable is passed in as a hidden first argument, by every generic function on the way.
"""

from collections.abc import Iterator

from hird_db import Database, query
from hird_queries.graphs import closure
from hird_queries.ids import DeclId
from hird_queries.infer.functions import function_type
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.ir.walk import descendants
from hird_queries.sources import module_decls
from hird_queries.types.interfaces import tool_signature
from hird_queries.types.signatures import ToolSignature
from hird_queries.types.terms import Fn, Param, Type, Var
from hird_queries.types.walk import open_parts, parts


def checked_tool(db: Database, arm: ir.HandlerArm) -> ToolSignature | None:
    """The generic tool that an arm serves with Hirð code. An extern only ever sees data."""
    tool = ir.tool_of(arm)
    if tool is None or isinstance(arm.handler, ir.ExternRef):
        return None
    signature = tool_signature(db, DeclId(tool.module, "tool", tool.name))
    return signature if signature is not None and signature.params else None


@query
def hidden_parameters(db: Database, module: str, name: str) -> Fn | None:
    """The type of a function that is passed the shapes of its variables. Few are."""
    type_ = _generic_type(db, DeclId(module, "fn", name))
    return type_ if type_ is not None and name in _taking_types(db, module) else None


def variables(type_: Type) -> list[Type]:
    """Those that a value can have, which leaves out one that is only a function's whole result."""
    holders = type_.params if isinstance(type_, Fn) and _varies(type_.result) else (type_,)
    found = [part for holder in holders for part in open_parts(holder)]
    return list(dict.fromkeys(part for part in found if isinstance(part, Type) and _varies(part)))


def instances(general: Type, instance: Type) -> Iterator[tuple[Type, Type]]:
    """What stands in `instance` for each variable of `general`, outside its rows."""
    if _varies(general):
        yield general, instance
    elif not general.ground:
        for part, given in zip(parts(general), parts(instance), strict=True):
            if isinstance(part, Type) and isinstance(given, Type):
                yield from instances(part, given)


def serves_generically(db: Database, node: ir.Expr) -> bool:
    """Whether it is a block with a checked handler whose type holds a variable."""
    return isinstance(node, ir.Handle) and any(
        checked_tool(db, arm) and any(map(_varies, open_parts(arm.handler.type)))
        for arm in node.arms
    )


def _varies(part: object) -> bool:
    return isinstance(part, Param) or (isinstance(part, Var) and part.generalised)


def _generic_type(db: Database, decl: DeclId) -> Fn | None:
    type_ = function_type(db, decl)
    return type_ if isinstance(type_, Fn) and variables(type_) else None


@query
def _taking_types(db: Database, module: str) -> frozenset[str]:
    """It reads only the bodies of the module's generic functions."""
    needing: list[str] = []
    callers: dict[str, list[str]] = {}
    for decl in module_decls(db, module) or ():
        if decl.kind == "fn" and _generic_type(db, decl) is not None:
            needs, siblings = _own_needs(db, decl)
            needing += [decl.name] * needs
            for sibling in siblings:
                callers.setdefault(sibling, []).append(decl.name)
    return frozenset(closure(needing, lambda name: callers.get(name, ())))


@query
def _own_needs(db: Database, decl: DeclId) -> tuple[bool, frozenset[str]]:
    """Whether a function needs its types anyway, and whom in its module it would pass them to."""
    function = lower(db, decl)
    siblings = set()
    for node in descendants(function.body) if isinstance(function, ir.Function) else ():
        if serves_generically(db, node):
            return True, frozenset()
        if isinstance(node, ir.FunctionRef) and variables(node.type):
            if node.module == decl.module:
                siblings.add(node.name)
            elif hidden_parameters(db, node.module, node.name):
                return True, frozenset()
    return False, frozenset(siblings)
