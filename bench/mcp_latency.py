#!/usr/bin/env python3
"""Time `hird-mcp`'s answers after an edit on disk against its own `ping`; print a Markdown table.

Each figure is the median round trip over the server's standard streams, through a warm daemon.
Every call follows a new body edit, and the cases take turns, so a busy machine slows all alike.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from cold_check import HIRD, make_corpus
from warm_check import EDIT_POINT, edit_body

Json = dict[str, Any]
# A file that changed within this time is read at every call, as a whole new corpus would be.
SETTLING_SECONDS = 3


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)

    def ask(self, method: str, **params: object) -> tuple[float, Json]:
        """The milliseconds until the answer had come, and the result."""
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        start = time.perf_counter()
        self.input.write(request.encode() + b"\n")
        self.input.flush()
        line = self.output.readline()
        taken = (time.perf_counter() - start) * 1000
        answer = json.loads(line)
        if "error" in answer or answer["result"].get("isError"):
            sys.exit(f"{request} failed: {answer}")
        return taken, answer["result"]

    def call(self, tool: str, **arguments: object) -> tuple[float, Json]:
        taken, result = self.ask("tools/call", name=tool, arguments=arguments)
        return taken, result["structuredContent"]


def by_references(server: Server, file: Path) -> list[tuple[int, str]]:
    """The functions of a module, from the least mentioned to the most."""
    counted = []
    for definition in server.call("list_definitions", file=file.name)[1]["definitions"]:
        if definition["kind"] == "function":
            _, found = server.call("find_references", file=file.name, name=definition["name"])
            counted.append((len(found["references"]) + found["omitted"], definition["name"]))
    return sorted(counted)


def measure(server: Server, program: Path, runs: int) -> dict[str, list[float]]:
    editable = [it for it in sorted(program.glob("*.hird")) if EDIT_POINT.search(it.read_bytes())]
    core = program / "core.hird"
    other = next(file for file in reversed(editable) if file != core)
    own, shared = by_references(server, other), by_references(server, core)
    symbols = [(other, *own[-1]), (core, *shared[len(shared) // 2]), (core, *shared[-1])]
    cases = {
        f"`{tool}`, {count:,} references, in `{file.name}`": (tool, file, name)
        for tool in ("get_context_for_symbol", "find_references")
        for file, count, name in symbols
    }
    for tool, file, name in cases.values():
        server.call(tool, file=file.name, name=name)
    time.sleep(SETTLING_SECONDS)

    samples: dict[str, list[float]] = {case: [] for case in ("`ping`", *cases)}
    for run in range(runs):
        for number, (case, (tool, file, name)) in enumerate(cases.items(), run * len(cases)):
            samples["`ping`"].append(server.ask("ping")[0])
            edit_body(file, number)
            samples[case].append(server.call(tool, file=file.name, name=name)[0])
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=40, help="runs per case (default 40)")
    args = parser.parse_args()
    if min(args.runs, args.lines) < 1:
        parser.error("the size and the runs must be positive")

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("CI", "HIRD_NO_DAEMON", "HIRD_DAEMON_IDLE", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        os.environ.update(HIRD_DAEMON_DIR=f"{scratch}/daemon", HIRD_CACHE_DIR=f"{scratch}/cache")
        program, pipe = Path(scratch, "program"), subprocess.PIPE
        lines = make_corpus(program, args.lines)
        try:
            with subprocess.Popen([HIRD, "mcp"], cwd=program, stdin=pipe, stdout=pipe) as process:
                samples = measure(Server(process), program, args.runs)
        finally:
            subprocess.run([HIRD, "daemon", "stop"], check=True, capture_output=True)

    medians = {case: statistics.median(times) for case, times in samples.items()}
    print(f"| On {lines:,} lines | Milliseconds | Relative |\n|---|---:|---:|")
    for case, median in medians.items():
        print(f"| {case} | {median:.2f} | {median / medians['`ping`']:.1f} |")


if __name__ == "__main__":
    main()
