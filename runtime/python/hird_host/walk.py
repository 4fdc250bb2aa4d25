"""Converting a value part by part, with no recursion: a Hirð value may be a million levels deep."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Union

from hird_host.shapes import Shape

Step = Union[str, int, None]
"""A label or a position. None leads to a part that the path does not show."""


class Mismatch(Exception):
    """A value is not of the type that the tool declares."""

    def __init__(self, expected: str, found: str, *path: str | int) -> None:
        super().__init__(expected, found)
        self.expected, self.found, self.path = expected, found, list(path)


class Branch:
    """A value whose `parts` are converted first, and then given to `build`."""

    __slots__ = ("build", "done", "parts", "step")

    def __init__(
        self, parts: Iterable[tuple[Step, Shape, Any]], build: Callable[[list[Any]], Any]
    ) -> None:
        self.parts, self.build = iter(parts), build
        self.done: list[Any] = []
        self.step: Step = None


def walk(convert: Callable[[Shape, Any], Any], shape: Shape, value: Any) -> Any:
    """Apply `convert`, which gives a result or a `Branch`, or raises `Mismatch`."""
    branch = convert(shape, value)
    if type(branch) is not Branch:
        return branch
    # The open branches, each with its value, which is kept so that its `id` stays its own.
    trail: dict[object, tuple[Branch, Any]] = {(id(value), id(shape)): (branch, value)}
    outer: list[Branch] = []
    try:
        while True:
            for branch.step, shape, value in branch.parts:  # noqa: B020
                result = convert(shape, value)
                if type(result) is Branch:
                    key = (id(value), id(shape))
                    if key in trail:
                        raise Mismatch(shape.display(), "a value that contains itself")
                    trail[key] = (result, value)
                    outer.append(branch)
                    branch = result
                    break
                branch.done.append(result)
            else:
                result = branch.build(branch.done)
                if not outer:
                    return result
                trail.popitem()
                branch = outer.pop()
                branch.done.append(result)
    except Mismatch as mismatch:
        mismatch.path[:0] = [each.step for each, _ in trail.values() if each.step is not None]
        raise
