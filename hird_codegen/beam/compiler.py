"""Emulators that stay up and compile Erlang, several times faster than a fresh `erlc`."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Final, NamedTuple

from hird_codegen.beam.emulator import Emulator, EmulatorLostError
from hird_codegen.beam.toolchain import chooses_installation
from hird_codegen.beam.units import BuildError, Compiled, Unit

_MOST_BUSY: Final = 4
_MOST_WARM: Final = 2
_TURN_SECONDS: Final = 0.1
_LAST_PATIENCE_SECONDS: Final = 60

_RECENT: Final[list[ErlangCompiler]] = []
_RECENT_LOCK: Final = threading.Lock()


class Observer(NamedTuple):
    """How one caller follows its own batch."""

    booted: Callable[[], None] = lambda: None
    compiled: Callable[[Unit, Compiled], None] = lambda _unit, _result: None
    checkpoint: Callable[[], None] = lambda: None
    """Called several times a second. It may raise, to give the batch up."""


class ErlangCompiler:
    """Keeps one emulator warm, from first use until it has been idle for long. Thread-safe.

    A batch has an emulator to itself, so that a short build does not wait for a long one and
    giving one up harms no other. An emulator that dies or hangs is replaced, once per batch.
    """

    def __init__(self, erl: Path, *, idle_seconds: float = 600, patience: float = 5) -> None:
        self._erl = erl
        self._idle_seconds = idle_seconds
        self._patience = patience
        self._turns = threading.Semaphore(_MOST_BUSY)
        self._lock = threading.Lock()
        self._busy: set[Emulator] = set()
        self._spare: tuple[Emulator, threading.Timer] | None = None
        self._closed = False

    def compile(
        self,
        units: Sequence[Unit],
        env: Mapping[str, str],
        surroundings: tuple[Path, Path] | None = None,
        *,
        erl: Path | None = None,
        observer: Observer | None = None,
    ) -> dict[str, Compiled]:
        """Compile `units` side by side, and return the results by name.

        `surroundings` is where to find headers and parse transforms. A transform is the user's
        code and stays loaded, so give it only to a compiler that the user's own process owns.
        `erl` is this caller's way to the same installation; an earlier one's link may be gone.
        """
        observer = observer or Observer()
        env = _compiler_environment(env, keep_libraries=surroundings is not None)
        places = [os.fsencode(place) for place in surroundings or ("", "")]
        # Longest first, so that no core is left with a large module at the end.
        waiting = {unit.name: unit for unit in sorted(units, key=lambda unit: -len(unit.source))}
        results: dict[str, Compiled] = {}

        def attempt(patience: float) -> None:
            fields = [
                f for unit in waiting.values() for f in (unit.name.encode(), unit.source, *places)
            ]
            with self._emulator(erl or self._erl, env, observer) as emulator:
                for name, beam, said in emulator.exchange(fields, patience, observer.checkpoint):
                    unit = waiting.pop(name.decode())
                    results[unit.name] = Compiled(beam, said.decode())
                    observer.compiled(unit, results[unit.name])
                    if not waiting:
                        break

        if waiting:
            try:
                attempt(self._patience)
            except EmulatorLostError:
                attempt(_LAST_PATIENCE_SECONDS)
        return results

    def close(self) -> None:
        """End every emulator, even in the middle of another thread's `compile`."""
        with self._lock:
            self._closed = True
            for emulator in self._busy:
                emulator.kill()
            spare = self._spare
        self._drop_spare()
        if spare is not None:
            spare[1].join()  # the caller may fork next

    @contextmanager
    def _emulator(
        self, erl: Path, env: Mapping[str, str], observer: Observer
    ) -> Iterator[Emulator]:
        while not self._turns.acquire(timeout=_TURN_SECONDS):
            observer.checkpoint()
        try:
            emulator = self._take(erl, env, observer)
            finished = False
            try:
                yield emulator
                finished = True
            finally:
                self._give_back(emulator, reusable=finished)
        finally:
            self._turns.release()

    def _take(self, erl: Path, env: Mapping[str, str], observer: Observer) -> Emulator:
        with self._lock:
            if self._closed:
                raise BuildError("the build was cut short: the Erlang compiler is shutting down")
            emulator = self._take_spare()
            if emulator is not None and not emulator.usable():
                emulator.stop()
                emulator = None
            if emulator is None:
                try:
                    emulator = Emulator(erl, env)
                except OSError as failure:
                    raise BuildError(f"cannot start {erl} to compile: {failure}") from None
                observer.booted()
            self._busy.add(emulator)
        return emulator

    def _give_back(self, emulator: Emulator, *, reusable: bool) -> None:
        with self._lock:
            self._busy.remove(emulator)
            kept = reusable and self._spare is None and not self._closed
            if kept:
                timer = threading.Timer(self._idle_seconds, self._drop_spare)
                timer.daemon = True
                self._spare = (emulator, timer)
                timer.start()
        if kept:
            self._displace_others()
        else:
            emulator.stop()

    def _displace_others(self) -> None:
        """An upgrade leaves the old Erlang's compiler behind, so only the latest few stay warm."""
        with _RECENT_LOCK:
            ranked = [self, *(other for other in _RECENT if other is not self)]
            _RECENT[:] = ranked[:_MOST_WARM]
        for other in ranked[_MOST_WARM:]:
            other._drop_spare()

    def _take_spare(self) -> Emulator | None:
        if self._spare is None:
            return None
        (emulator, timer), self._spare = self._spare, None
        timer.cancel()
        return emulator

    def _drop_spare(self) -> None:
        with self._lock:
            if (emulator := self._take_spare()) is not None:
                emulator.stop()


def _compiler_environment(env: Mapping[str, str], *, keep_libraries: bool) -> dict[str, str]:
    """Drop the user's ERL_ variables, which would change results that are cached without them."""
    kept = {
        name: value
        for name, value in env.items()
        if not name.startswith("ERL_")
        or chooses_installation(name)
        or (name == "ERL_LIBS" and keep_libraries)
    }
    return {**kept, "ERL_CRASH_DUMP_SECONDS": "0"}
