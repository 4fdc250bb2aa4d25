"""What the row of `main` may hold."""

from __future__ import annotations

from typing import Final

from hird_queries.types.terms import Con, Effect

_SELF_SERVING_TOOLS: Final = "Std.Sys"
"""The module whose tools have a built-in handler of last resort."""


def needs_a_handler(effect: Effect) -> bool:
    """Whether an effect is the call of a tool that nothing serves unless the program does."""
    if effect.head != "Tool":
        return False
    tool = effect.args[0]
    return not (isinstance(tool, Con) and tool.module == _SELF_SERVING_TOOLS)
