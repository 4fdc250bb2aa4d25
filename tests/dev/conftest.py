import queue
import threading

import pytest

from tests.support.schemas import valid
from tests.support.waiting import PATIENCE_SECONDS


class Dev:
    """A running `hird dev --json`."""

    def __init__(self, process):
        self.process = process
        self.seen = []
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(None)

    def expect(self, event, mentioning="", **fields):
        """Skip to the next event with these fields, whose line holds `mentioning`."""
        while line := self._lines.get(timeout=PATIENCE_SECONDS):
            found = valid("dev-event", line)
            self.seen.append(found)
            if mentioning in line and {"event": event, **fields}.items() <= found.items():
                return found
        raise AssertionError(f"hird dev ended: {self.process.stderr.read()}")


@pytest.fixture
def dev(hird):
    started = []

    def start(*args, **options):
        started.append(hird.start("dev", "--json", *args, **options))
        return Dev(started[-1])

    yield start
    for process in started:
        process.terminate()
        process.wait(PATIENCE_SECONDS)
