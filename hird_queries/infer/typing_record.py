"""What inference found out about each node, kept only when the IR or an editor asks."""

from __future__ import annotations

from collections.abc import Mapping

from hird_queries.ids import DeclId
from hird_queries.infer.type_uses import TypeUses
from hird_queries.resolve.symbols import Symbol
from hird_queries.syntax import tree
from hird_queries.types.signatures import Value
from hird_queries.types.terms import Effect, Row, Type
from hird_queries.types.walk import Instantiation


class Typing:
    """Facts by node. Apply `SOLVED` to a type or row before using it.

    Recording goes on past errors, taking what they leave undetermined as unknown, so that names
    resolve throughout a faulty body.
    """

    def __init__(
        self,
        assumed_types: Mapping[DeclId, Type] | None = None,
        assumed_rows: Mapping[DeclId, Row] | None = None,
    ) -> None:
        self.assumed_types = assumed_types or {}
        """Types to give to mentions of these functions, to see what an edit would do."""
        self.assumed_rows = assumed_rows or {}
        """Likewise, rows for the members of the group being inferred."""
        self.finds_rows = False
        """Whether rows written `! {..}` are still being sought, and so not compared with bodies."""
        self.assumed_values: dict[Symbol, Value] = {}
        """What these broken names would mean if their declaration parsed."""
        self.types: dict[tree.Node, Type] = {}
        """Of expressions, patterns and parameter names. A call or label has the type of the
        operand up to it, an operator that of its result, a step that of the chain from it on."""
        self.symbols: dict[tree.Node, Symbol] = {}
        """What each `Var` or `Name` that is not a local means, in types and rows too."""
        self.binders: dict[tree.Node, tree.Node] = {}
        """For each name that is a local, the `Name` or `BindPat` that binds it."""
        self.rows: dict[tree.Node, Row] = {}
        """What each call, form and `handle` or `install` step performs; the row of an actor and
        of each of its members."""
        self.arm_effects: dict[tree.HandlerArm, Effect] = {}
        self.discharged: dict[tree.HandleStep, tuple[Effect, ...]] = {}
        self.by_handlers: dict[tree.HandleStep, tuple[Effect, ...]] = {}
        self.start_rows: list[Row] = []
        """What each of a supervisor's `start_args` performs."""
        self.body_rows: dict[tree.Expr, Row] = {}
        """What each body performs, as it was before it met its declared row."""
        self.body_sources: dict[tree.Expr, list[Row]] = {}
        """The rows that it is the union of."""
        self.type_uses: dict[tree.Decl, TypeUses] = {}
        """Where each declaration needs types at run time."""
        self.signature_variables: dict[tree.FnDecl, Instantiation] = {}
        """What a function's named variables stand for in its body."""
