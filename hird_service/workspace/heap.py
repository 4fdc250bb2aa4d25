"""Keeping Python's cycle collector away from a long-lived heap.

A full pass over a large program's memos takes most of a second and finds next to nothing, so what
large work leaves is frozen out of the collector's sight. It is swept only while the daemon is idle.
"""

from __future__ import annotations

import gc
from typing import Final

_LARGE_WORK: Final = 2_000
_YOUNG_OBJECTS: Final = 5_000
_REWORK_BEFORE_SWEEP: Final = 3


class Heap:
    def __init__(self) -> None:
        self._frozen_work = 0

    def after_work(self, queries_run: int) -> None:
        self._frozen_work += queries_run
        if queries_run >= _LARGE_WORK:
            gc.freeze()

    def sweep_young(self) -> None:
        if gc.get_count()[0] >= _YOUNG_OBJECTS:
            gc.collect(0)

    def after_interruption(self, queries_run: int) -> None:
        """A slice of large work has given way, and the request that waits must not sweep it."""
        self._frozen_work += queries_run
        gc.freeze()

    def tidy(self, live_memos: int) -> None:
        """Sweep everything if far more has been frozen than is still in use, else what is new."""
        if self._frozen_work > _REWORK_BEFORE_SWEEP * live_memos:
            self._frozen_work = 0
            gc.unfreeze()
        gc.collect()
        gc.freeze()
