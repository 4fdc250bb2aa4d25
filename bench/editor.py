"""An editor with one file open, for sessions that `lsp_latency.py` does not cover."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import PATIENCE_SECONDS, Bench, Project
from bench.lsp_latency import CAPABILITIES, SYNC_FULL, Client, Json


def server_command(bench: Bench, project: Project) -> list[str]:
    if project.language == "hird":
        return [str(bench.hird.with_name("hird-lsp"))]
    return [str(bench.gleam), "lsp"]


def shared_length(old: str, new: str) -> int:
    """The length of the start that two texts have in common."""
    shorter = min(len(old), len(new))
    return next((index for index in range(shorter) if old[index] != new[index]), shorter)


class Editor(Client):
    def __init__(self, command: list[str], root: Path, file: Path) -> None:
        super().__init__(command, root, PATIENCE_SECONDS)
        self.root, self.file, self.uri = root, file, file.as_uri()
        self.text, self.version, self.sends_whole_text = "", 0, False
        self.failing: set[str] = set()  # the files that show an error, by URI

    def receive(self, deadline: float) -> tuple[float, Json]:
        arrived, message = super().receive(deadline)
        if message.get("method") == "textDocument/publishDiagnostics":
            params = message["params"]
            self.failing.discard(params["uri"])
            if any(item.get("severity", 1) == 1 for item in params["diagnostics"]):
                self.failing.add(params["uri"])
        return arrived, message

    def open(self, text: str) -> None:
        root = self.root.as_uri()
        hello = {"rootUri": root, "workspaceFolders": [{"uri": root, "name": self.root.name}]}
        server = self.call("initialize", processId=os.getpid(), capabilities=CAPABILITIES, **hello)
        sync = server["capabilities"]["textDocumentSync"]
        self.sends_whole_text = (sync["change"] if isinstance(sync, dict) else sync) == SYNC_FULL
        self.send(method="initialized", params={})
        self.text = text
        document = {"uri": self.uri, "languageId": self.file.suffix[1:], "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def position(self, offset: int) -> Json:
        *above, line = self.text[:offset].split("\n")
        return {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}

    def change(self, text: str) -> float:
        """Send the edit that leads to `text`, as a range if the server takes one; return when."""
        start = shared_length(self.text, text)
        kept = shared_length(self.text[start:][::-1], text[start:][::-1])
        span = {"start": self.position(start), "end": self.position(len(self.text) - kept)}
        edit = {"range": span, "text": text[start : len(text) - kept]}
        self.text, self.version = text, self.version + 1
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": text} if self.sends_whole_text else edit],
        }
        sent = time.perf_counter()
        self.send(method="textDocument/didChange", params=params)
        return sent

    def await_verdict(self, broken: bool) -> float:
        """When the file's diagnostics came. A hover cuts Gleam's debounce short."""
        self.ask("textDocument/hover", textDocument={"uri": self.uri}, position=self.position(0))
        return self.diagnostics(self.uri, self.version, broken)

    def seconds_to_verdict(self, text: str, broken: bool) -> float:
        sent = self.change(text)
        return self.await_verdict(broken) - sent


@contextmanager
def editing(bench: Bench, project: Project, file: Path, text: str) -> Iterator[Editor]:
    editor = Editor(server_command(bench, project), project.root, file)
    try:
        editor.open(text)
        yield editor
    finally:
        editor.close()
