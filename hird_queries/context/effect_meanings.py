"""What each effect allows, in one sentence."""

from __future__ import annotations

from typing import Final

from hird_queries.resolve.symbols import PREDECLARED_HEADS
from hird_queries.types.display import Printer
from hird_queries.types.terms import Effect

_BUILT_IN: Final = {
    "Tool": "Calls the tool `{}`, which a handler carries out and the audit log records.",
    "Send": "Sends a message or a reply of type `{}` to another process.",
    "Await": "Waits for a reply of type `{}` to a request.",
    "Spawn": "Starts an actor that receives messages of type `{}`.",
    "Schedule": "Sets a timer that delivers a message of type `{}` later.",
    "Exn": "May raise an error of type `{}`, which a caller must handle or declare.",
    "Clock": "Obtains the clock, the capability to schedule messages.",
    "Install": "Installs tool handlers that serve every process of the program.",
    "Supervise": "Starts a supervisor and the actors under it.",
    "Tasks": "Runs work in processes of its own, none of which outlives the call.",
    "Stand": "Keeps the program running until it is told to stop.",
}


def explain_effect(printer: Printer, effect: Effect) -> str:
    if effect.head not in PREDECLARED_HEADS:
        return f"Performs `{effect.head}`, an effect that the program itself declares."
    return _BUILT_IN[effect.head].format(*map(printer.type, effect.args))
