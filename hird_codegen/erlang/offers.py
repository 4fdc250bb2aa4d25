"""`Llm.offer(f)`, which is given what the declaration of `f` says as literals."""

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.offers import OFFER
from hird_queries.ir import nodes as ir
from hird_queries.sources import source_of
from hird_queries.types.interfaces import function_signature
from hird_queries.types.terms import STRING


def with_description(db: Database, call: ir.App) -> ir.App:
    """A call of `Llm.offer` as one of `described` in its module. Any other call is unchanged."""
    func = call.func
    if not isinstance(func, ir.FunctionRef) or DeclId(func.module, "fn", func.name) != OFFER:
        return call
    [offered] = call.args
    assert isinstance(offered, ir.FunctionRef | ir.ToolRef), "C0250 refuses anything else"
    if isinstance(offered, ir.ToolRef):
        decl, label = DeclId(offered.module, "tool", offered.tool), "value"
    else:
        decl = DeclId(offered.module, "fn", offered.name)
        signature = function_signature(db, decl)
        label = signature.param_names[0] if signature and signature.param_names else "value"
    texts = offered.name, doc_comment(db, decl), label
    literals = [ir.Literal(call.offset, STRING, "Str", text, text) for text in texts]
    described = ir.FunctionRef(
        func.offset, func.type, func.module, "described", func.pure, func.type_arguments
    )
    return ir.App(call.offset, call.type, described, (*literals, offered))


@query
def doc_comment(db: Database, decl: DeclId) -> str:
    """It lies outside the declaration's text, so this reads the file. Most edits keep it."""
    return source_of(db, decl.module).doc_of(decl) or ""
