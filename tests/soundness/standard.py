"""The standard functions that generated programs call, with what each must do."""

from tests.soundness.model import (
    BOOL,
    INT,
    OPTION,
    RESULT,
    STRING,
    TAIL,
    TRUE,
    UNIT,
    A,
    B,
    Function,
    Type,
    boolean,
    constructed,
    function_type,
)

STANDARD_FUNCTIONS = []
_AS, _BS = Type("List", (A,)), Type("List", (B,))


def _standard(path, params, result):
    """Declare a function. Its meaning is given its callback as a plain Python function."""
    module, name = f"Std.{path}".rsplit(".", 1)
    row = [TAIL] if params[-1].head == "fn" else []

    def declare(meaning):
        def call(args, context):
            if row:
                return meaning(*args[:-1], lambda *given: args[-1](given, context))
            return meaning(*args)

        STANDARD_FUNCTIONS.append(Function(module, name, function_type(params, result, row), call))

    return declare


def _callback(*types):
    return function_type(types[:-1], types[-1], [TAIL])


@_standard("List.fold", [_AS, B, _callback(B, A, B)], B)
def _(items, total, step):
    for item in items:
        total = step(total, item)
    return total


@_standard("List.each", [_AS, _callback(A, UNIT)], UNIT)
def _(items, action):
    for item in items:
        action(item)


@_standard("Option.map", [Type(OPTION, (A,)), _callback(A, B)], Type(OPTION, (B,)))
def _(option, change):
    return constructed(option["ctor"], *map(change, option["args"]))


@_standard("Result.with_default", [Type(RESULT, (A, B)), A], A)
def _(result, default):
    return result["args"][0] if result["ctor"] == "Ok" else default


_standard("List.map", [_AS, _callback(A, B)], _BS)(lambda xs, f: [f(x) for x in xs])
_standard("List.filter", [_AS, _callback(A, BOOL)], _AS)(
    lambda xs, f: [x for x in xs if f(x) == TRUE]
)
_standard("List.any", [_AS, _callback(A, BOOL)], BOOL)(
    lambda xs, f: boolean(any(f(x) == TRUE for x in xs))
)
_standard("List.reverse", [_AS], _AS)(lambda xs: xs[::-1])
_standard("List.length", [_AS], INT)(len)
_standard("String.length", [STRING], INT)(len)
_standard("Int.to_string", [INT], STRING)(str)
