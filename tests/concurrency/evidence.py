"""What a run leaves behind, as data: its records, and the externs' own notes."""

import json
from dataclasses import dataclass
from signal import Signals

LOG = "log.jsonl"
NOTES = "executions"


@dataclass
class Execution:
    """One real execution of an extern."""

    id: str
    tool: str
    args: dict | None
    result: dict | str | None = None
    """As a record has it, or "crash", or None if it never ended."""

    @property
    def key(self):
        """What makes two executions the same call. `Fresh` has no arguments, so only its id can."""
        return key_of(self.tool, self.args) or (self.tool, self.id)


@dataclass
class Run:
    option: str
    """`audit-file`, `resume` or `replay`."""
    signal: Signals | None
    """None if the run ended, or hung, before one was sent."""
    early: bool
    """Whether the signal was sent before the run had executed anything."""
    status: int | None
    """None if it hung."""
    stdout: str
    stderr: str
    log: bytes
    """The whole log, with its closed segments, as the run left it."""
    executions: list[Execution]
    events: frozenset[str] = frozenset()
    """What else happened to it, such as a deploy, a full disk, or a kill in a checkpoint."""

    @property
    def ending(self):
        if self.status is None:
            return "hung"
        if self.signal is None:
            return f"by itself, status {self.status}"
        return self.signal.name + " before any call" * self.early


def key_of(tool, args):
    return (tool, args["who"], args["n"]) if tool in ("Op", "Aux") else None


def whole_lines(data):
    return data[: data.rfind(b"\n") + 1]


def read_log(folder):
    files = [*sorted(folder.glob(f"{LOG}.{'[0-9]' * 6}")), folder / LOG]
    return b"".join(file.read_bytes() for file in files if file.exists())


def read_records(data):
    """The records on the whole lines of `data`, without their timestamps."""
    records = [json.loads(line) for line in whole_lines(data).splitlines()]
    return [{name: it[name] for name in it if name != "timestamp"} for it in records]


def read_executions(notes):
    """`notes` is what one run added to the file that `world.erl` writes."""
    executions = {}
    for line in whole_lines(notes).decode().splitlines():
        match line.split():
            case ["begin", serial, call_id, tool, *numbers]:
                args = dict(zip(("who", "n", "h"), map(int, numbers), strict=False))
                executions[serial] = Execution(call_id, tool, args or None)
            case ["end", serial, "ok", value]:
                executions[serial].result = {"ok": int(value)}
            case ["end", serial, "err"]:
                executions[serial].result = {"err": "declined"}
            case ["end", serial, "crash"]:
                executions[serial].result = "crash"
            case _:
                raise ValueError(f"not a note: {line}")
    return list(executions.values())
