"""Help for a name from another language. It parses, so it is first noticed as undefined."""

from __future__ import annotations

import re
from typing import Final

_ADVICE: Final = {
    "true": "Hirð writes it `True`",
    "false": "Hirð writes it `False`",
    "null nil none undefined Null Nil NULL Nothing": (
        "Hirð has no null: use `None` for an absent `Option`, or `()` for no value"
    ),
    "Just some": "a present `Option` is `Some(value)`",
    "Ok Err": "a result needs its import: `use Std.Result.{Result, Ok, Err}`",
    "unit void pass": "the value that stands for nothing is `()`",
    "return yield": "Hirð has no `return`: a function's value is the value of its body",
    "print println printf puts echo console": (
        "output is a tool call: `use Std.Sys.{Print}`, then `print({ text: … })`."
        " To look at a value, write `debug(value)`"
    ),
    "dbg inspect": "to look at a value, write `debug(value)` and run with `--debug`",
    "throw": "raise an error with `raise(e)`, and list `Exn<E>` in the function's row",
    "try catch except": "catch an error with `handle { Exn<E> → λerror → … } in …`",
    "test": 'a test is declared as `test "name" = expression`',
    "assert": 'write `if condition then () else crash!("why")`, or `Test.that` in a test',
    "this": "an actor's state is its handler's second pattern, and its pid is `self()`",
    "new": "there is no `new`: call the constructor, `Point(1, 2)`, or write a record",
    "async await": "every call waits for its result; for concurrency, `spawn` an actor",
    "receive": "an actor receives each message in a `handle Message, state = …` member",
    "def func function": "a function is declared with `fn name(…) = …`",
    "import require": "a module is imported with `use Module`",
    "and andalso": "Hirð writes it `&&` or `∧`",
    "or orelse": "Hirð writes it `||` or `∨`",
    "is": "compare with `==`, or test for a constructor with `match`",
    "mod rem": "the remainder is `a % b`",
    "div": "`/` on two `Int`s already gives an `Int`",
    "len": "the length is `List.length` from `Std.List`, or `String.length` from `Std.String`",
    "end": "nothing closes an `if` or a function: remove `end`",
    "for while loop break": (
        "Hirð has no loops: use recursion, or `List.each` and `List.map` from `Std.List`"
    ),
    "continue": "a handler goes on with `Continue(state)`; there are no loops to continue",
}
_BY_NAME: Final = {name: advice for names, advice in _ADVICE.items() for name in names.split()}
_END_OF_A_NUMBER: Final = re.compile(r"(_[0-9]{3})+|[eE][0-9]+")
"""What is left of `1_000` or `1e5` once the lexer has taken the digits."""


def habit_help(name: str) -> str | None:
    if _END_OF_A_NUMBER.fullmatch(name):
        return "a number is plain digits, with no `_` or exponent: `1000`, `0.001`"
    return _BY_NAME.get(name)
