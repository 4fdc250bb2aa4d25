"""The keyword forms (`spawn`, `send`, `crash!`, …): what each takes, gives and performs.

The checker, the IR, the graphs and the editor all read this table. In its signatures `m` is the
message type of a process, and `a` is any other type.
"""

from __future__ import annotations

from typing import Final, Literal, NamedTuple

from hird_queries.syntax.tree import Keyword
from hird_queries.types.terms import (
    CLOCK,
    INT,
    PURE,
    STRING,
    UNIT,
    Effect,
    Fn,
    Param,
    Row,
    Type,
    builtin,
)

MESSAGE: Final = Param("m")
_ANY: Final = Param("a")
_PID: Final = builtin("Pid", MESSAGE)
_REPLY_TO: Final = builtin("ReplyTo", _ANY)


class Argument(NamedTuple):
    name: str
    type: Type
    is_constructor: bool = False
    """Whether it is a constructor without its last field, which the form fills in."""
    optional: bool = False


class FormSpec(NamedTuple):
    keyword: Keyword
    arguments: tuple[Argument, ...]
    result: Type
    effects: tuple[Effect, ...] = ()
    owner: Literal["actor", "supervisor"] | None = None
    """The kind of declaration that it names before its arguments."""
    names_child: bool = False
    """Whether the id of one of the supervisor's children follows that name."""
    passes_to_init: bool = False
    """Whether its arguments are those of the actor's `init`."""
    place: Literal["anywhere", "in_actor", "outside_actor"] = "anywhere"
    crashes: bool = False

    @property
    def written(self) -> str:
        """What stands before the `(`."""
        return f"{self.keyword}!" if self.crashes else self.keyword

    @property
    def row(self) -> Row:
        return Row(self.effects)

    @property
    def receiver(self) -> int | None:
        """The index of the argument that is the pid it sends to, if it sends to one."""
        return next((at for at, it in enumerate(self.arguments) if it.type == _PID), None)

    def fits(self, in_actor: bool) -> bool:
        return self.place in ("anywhere", "in_actor" if in_actor else "outside_actor")


_TO: Final = Argument("to", _PID)
_MESSAGE: Final = Argument("message", MESSAGE)
_REASON: Final = Argument("message", STRING)
_SEND: Final = Effect("Send", (MESSAGE,))

_SPECS: Final = (
    FormSpec("spawn", (), _PID, (Effect("Spawn", (MESSAGE,)),), "actor", passes_to_init=True),
    FormSpec("send", (_TO, _MESSAGE), UNIT, (_SEND,)),
    FormSpec(
        "request",
        (
            _TO,
            Argument("message", Fn((_REPLY_TO,), MESSAGE, PURE), is_constructor=True),
            Argument("timeout_ms", INT, optional=True),
        ),
        _ANY,
        (_SEND, Effect("Await", (_ANY,))),
    ),
    FormSpec(
        "reply",
        (Argument("to", _REPLY_TO), Argument("answer", _ANY)),
        UNIT,
        (Effect("Send", (_ANY,)),),
    ),
    FormSpec(
        "schedule",
        (Argument("clock", CLOCK), _TO, _MESSAGE, Argument("delay_ms", INT)),
        UNIT,
        (Effect("Schedule", (MESSAGE,)),),
    ),
    FormSpec("supervise", (), UNIT, (Effect("Supervise"),), "supervisor"),
    FormSpec(
        "child", (Argument("key", _ANY, optional=True),), _PID, (), "supervisor", names_child=True
    ),
    FormSpec("stand", (), UNIT, (Effect("Stand"),), place="outside_actor"),
    FormSpec("clock", (), CLOCK, (Effect("Clock"),)),
    FormSpec("self", (), _PID, place="in_actor"),
    FormSpec("crash", (_REASON,), _ANY, crashes=True),
    FormSpec("panic", (_REASON,), _ANY, crashes=True),
)

FORMS: Final = {spec.keyword: spec for spec in _SPECS}

FORM_HEADS: Final = {effect.head: len(effect.args) for spec in _SPECS for effect in spec.effects}
"""The effects that forms perform, each with its number of arguments."""

MESSAGE_HEADS: Final = frozenset(
    [effect.head for spec in _SPECS for effect in spec.effects if effect.args == (MESSAGE,)]
)
"""The effects whose argument is the message type of the process that they start or address."""
