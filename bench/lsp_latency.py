#!/usr/bin/env python3
"""Measure how long a language server takes from an edit to its diagnostics.

    lsp_latency.py PROJECT FILE [--edits K] [--nudge] -- SERVER [ARG...]

FILE (relative to PROJECT) needs a `// edit-point` line with an integer literal. Edits stay
in memory: they alternately replace the literal with a string and with an integer, each new
to the server, and each is timed until the diagnostics show or stop showing an error.
The file is opened with the error in place, since servers may say nothing about a clean file.
Prints one JSON object. Memory and CPU figures cover the server and its descendants (Linux).
"""

import argparse
import json
import math
import os
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

Json = dict[str, Any]
EDIT_POINT = re.compile(r"\b(\d+)\b(?=[^\d\n]*// edit-point)")
SYNC_FULL, SYNC_INCREMENTAL = 1, 2
ACKNOWLEDGED = {
    "client/registerCapability",
    "client/unregisterCapability",
    "window/workDoneProgress/create",
}
CAPABILITIES: Json = {
    "textDocument": {"publishDiagnostics": {"versionSupport": True}},
    "workspace": {"configuration": True, "didChangeWatchedFiles": {"dynamicRegistration": True}},
    "window": {"workDoneProgress": True},
}


class BenchError(Exception):
    """The measurement could not be completed."""


class Client:
    """A JSON-RPC connection to a server's standard streams."""

    def __init__(self, command: list[str], root: Path, timeout: float) -> None:
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.timeout, self.last_id = timeout, 0
        self.inbox: queue.Queue[tuple[float, Json] | None] = queue.Queue()
        threading.Thread(target=self.read, args=(self.process.stdout,), daemon=True).start()

    def read(self, stream: IO[bytes]) -> None:
        """Queues each message with its arrival time, then None when the stream ends."""
        try:
            length = 0
            for line in stream:
                if line.lower().startswith(b"content-length:"):
                    length = int(line.split(b":")[1])
                elif not line.strip():
                    body = stream.read(length)
                    self.inbox.put((time.perf_counter(), json.loads(body)))
        finally:
            self.inbox.put(None)

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, **params: Any) -> int:
        self.last_id += 1
        self.send(id=self.last_id, method=method, **({"params": params} if params else {}))
        return self.last_id

    def receive(self, deadline: float) -> tuple[float, Json]:
        """The next response or notification; the server's own requests are answered here."""
        while True:
            item = self.inbox.get(timeout=max(deadline - time.perf_counter(), 0))
            if item is None:
                raise BenchError("the server closed its output")
            message = item[1]
            if "id" not in message or "method" not in message:
                return item
            if message["method"] == "workspace/configuration":
                self.send(id=message["id"], result=[None] * len(message["params"]["items"]))
            elif message["method"] in ACKNOWLEDGED:
                self.send(id=message["id"], result=None)
            else:
                self.send(id=message["id"], error={"code": -32601, "message": "method not found"})

    def call(self, method: str, **params: Any) -> Any:
        request, deadline = self.ask(method, **params), time.perf_counter() + self.timeout
        while True:
            _, message = self.receive(deadline)
            if message.get("id") == request:
                if "error" in message:
                    raise BenchError(f"{method} failed: {message['error']}")
                return message.get("result")

    def diagnostics(self, uri: str, version: int, broken: bool) -> float:
        """When diagnostics arrived for this version of the file, with or without an error."""
        deadline = time.perf_counter() + self.timeout
        while True:
            arrived, message = self.receive(deadline)
            if message.get("method") != "textDocument/publishDiagnostics":
                continue
            params = message["params"]
            if unquote(params["uri"]) != unquote(uri) or params.get("version") not in (
                None,
                version,
            ):
                continue
            if broken == any(item.get("severity", 1) == 1 for item in params["diagnostics"]):
                return arrived

    def idle(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        with suppress(queue.Empty):
            while True:
                self.receive(deadline)

    def close(self) -> None:
        self.timeout = 5
        with suppress(BenchError, queue.Empty, OSError, subprocess.TimeoutExpired):
            self.call("shutdown")
            self.send(method="exit")
            assert self.process.stdin
            self.process.stdin.close()
            self.process.wait(self.timeout)
        self.process.kill()
        self.process.wait()


def usage(pid: int) -> tuple[float, float, float]:
    """Resident MiB, peak resident MiB and CPU seconds of a process and its descendants."""
    rss = peak = cpu = 0.0
    with suppress(OSError, KeyError):
        proc = Path("/proc", str(pid))
        sizes = dict(re.findall(r"(Vm\w+):\s+(\d+) kB", (proc / "status").read_text()))
        rss, peak = int(sizes["VmRSS"]) / 1024, int(sizes["VmHWM"]) / 1024
        ticks = (proc / "stat").read_text().rpartition(")")[2].split()[11:15]
        cpu = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        for listing in proc.glob("task/*/children"):
            for more_rss, more_peak, more_cpu in map(usage, map(int, listing.read_text().split())):
                rss, peak, cpu = rss + more_rss, peak + more_peak, cpu + more_cpu
    return rss, peak, cpu


def percentiles(seconds: list[float]) -> Json:
    ranked = sorted(seconds)
    return {
        f"p{p}_ms": round(1000 * ranked[math.ceil(len(ranked) * p / 100) - 1], 2) for p in (50, 95)
    }


def measure(args: argparse.Namespace) -> Json:
    root = args.project.resolve()
    path = root / args.file
    uri, text = path.as_uri(), path.read_text(encoding="utf-8")
    point = EDIT_POINT.search(text)
    if not point:
        raise BenchError(f"{path} has no integer on a `// edit-point` line")
    before, after = text[: point.start()], text[point.end() :]
    line, column = before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
    start = {"line": line, "character": column}
    fresh = time.time_ns() // 1000 % 10**14  # differs between runs, so that disk caches miss too
    literal = f'"{fresh}"'

    started = time.perf_counter()
    client = Client(args.server, root, args.timeout)

    def wait(version: int, broken: bool) -> float:
        if args.nudge:
            client.ask("textDocument/hover", textDocument={"uri": uri}, position=start)
        return client.diagnostics(uri, version, broken)

    try:
        folders = [{"uri": root.as_uri(), "name": root.name}]
        hello = {"processId": os.getpid(), "rootUri": root.as_uri(), "workspaceFolders": folders}
        sync = client.call("initialize", **hello, capabilities=CAPABILITIES)["capabilities"].get(
            "textDocumentSync"
        )
        kind = sync.get("change") if isinstance(sync, dict) else sync
        if kind not in (SYNC_FULL, SYNC_INCREMENTAL):
            raise BenchError("the server does not accept document changes")
        client.send(method="initialized", params={})
        document = {
            "uri": uri,
            "languageId": path.suffix[1:],
            "version": 0,
            "text": before + literal + after,
        }
        client.send(method="textDocument/didOpen", params={"textDocument": document})
        first = wait(0, broken=True) - started

        def edit(version: int) -> float:
            """Odd versions repair the file and even ones break it; returns the latency."""
            nonlocal literal
            end = {"line": line, "character": column + len(literal)}
            broken = version % 2 == 0
            literal = f'"{fresh + version}"' if broken else str(fresh + version)
            change: Json = {"range": {"start": start, "end": end}, "text": literal}
            if kind == SYNC_FULL:
                change = {"text": before + literal + after}
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
            sent = time.perf_counter()
            client.send(method="textDocument/didChange", params=params)
            latency = wait(version, broken) - sent
            client.idle(args.gap)
            return latency

        first_clean = edit(1)  # reported apart: it may include work the opening error held back
        cpu_before = usage(client.process.pid)[2]
        times = [edit(version) for version in range(2, args.edits + 2)]
        rss, peak, cpu = usage(client.process.pid)
    finally:
        client.close()
    return {
        "file": str(args.file),
        "edits": args.edits,
        "nudge": args.nudge,
        "sync": "full" if kind == SYNC_FULL else "incremental",
        "first_diagnostics_ms": round(1000 * first, 2),
        "first_repair_ms": round(1000 * first_clean, 2),
        **percentiles(times),
        "break": percentiles(times[0::2]),
        "repair": percentiles(times[1::2]),
        "cpu_ms_per_edit": round(1000 * (cpu - cpu_before) / args.edits, 2),
        "rss_mib": round(rss, 1),
        "peak_rss_mib": round(peak, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("server", nargs="+", help="the server command, after `--`")
    parser.add_argument("--edits", type=int, default=40, help="timed edits (default 40)")
    parser.add_argument(
        "--nudge",
        action="store_true",
        help="follow each edit with a hover, to cut a debounce short",
    )
    parser.add_argument(
        "--gap", type=float, default=0.05, help="idle seconds between edits (default 0.05)"
    )
    parser.add_argument(
        "--timeout", type=float, default=120, help="seconds to wait for an answer (default 120)"
    )
    args = parser.parse_args()
    if args.edits < 2:
        parser.error("--edits must be at least 2")
    try:
        print(json.dumps(measure(args)))
    except queue.Empty:
        sys.exit(f"lsp_latency: the expected answer did not come within {args.timeout:g} s")
    except (BenchError, OSError) as error:
        sys.exit(f"lsp_latency: {error}")


if __name__ == "__main__":
    main()
