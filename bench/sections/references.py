"""Finding the references to the core's functions, as an editor asks for them."""

import time
from statistics import median

from bench.editor import Editor, editing
from bench.harness import Bench, require
from bench.lsp_latency import EDIT_POINT
from bench.results import Findings, duration, table


def search(editor: Editor, name: str, expected: int) -> float:
    place = editor.position(editor.text.index(f"fn {name}(") + len("fn "))
    start = time.perf_counter()
    found = editor.call(
        "textDocument/references",
        textDocument={"uri": editor.uri},
        position=place,
        context={"includeDeclaration": False},
    )
    seconds = time.perf_counter() - start
    require(len(found) == expected, f"`{name}` has {expected} references, not {len(found)}")
    return seconds


def measure(bench: Bench) -> Findings:
    project = bench.project("hird", bench.scale.largest)
    uses = project.core_uses()
    with editing(bench, project, project.core, project.core.read_text("utf-8")) as editor:
        first = search(editor, *next(iter(uses.items())))
        rows: list[list[object]] = [
            ["the first, which indexes every module, once", "", duration(first)]
        ]
        bench.await_idle_daemon()
        for name, count in uses.items():
            samples = []
            for _ in range(bench.scale.fast_runs):
                editor.change(EDIT_POINT.sub(str(editor.version + 2), editor.text))
                samples.append(search(editor, name, count))
            rows.append([f"`{name}`", count, duration(median(samples))])
    method = f"""Round trips to `hird-lsp` on {bench.scale.largest:,} lines, for functions of the
    core. Each search after the first follows a body edit, and must find as many places as the text
    has."""
    return Findings("Finding references", [method, table(["Search", "References", "Time"], rows)])
