"""What a repairer returns."""

from __future__ import annotations

from typing import Final, Literal, get_args

from attrs import field, frozen

Safety = Literal["safe", "guess", "interface", "widens-effects", "placeholder"]
LEVELS: Final[tuple[Safety, ...]] = get_args(Safety)


@frozen(order=True)
class Edit:
    """Replaces a range of a module's text. Offsets count code points from the file's start."""

    module: str
    start: int
    end: int
    text: str


@frozen
class RowChange:
    module: str
    site: str
    """`restock`, `Clerk`, `Clerk.init` or `Clerk.Sell`."""
    added: tuple[str, ...]
    removed: tuple[str, ...]


def _in_order(edits: tuple[Edit, ...] | list[Edit]) -> tuple[Edit, ...]:
    return tuple(sorted(edits))


@frozen
class Plan:
    """Edits that do not overlap, to be applied all or none."""

    id: str
    safety: Safety
    summary: str
    edits: tuple[Edit, ...] = field(converter=_in_order)
    effects: tuple[RowChange, ...] = ()


@frozen
class Refusal:
    """Why a repair or a rename is not made. For a repair, it becomes the diagnostic's help."""

    reason: str
