"""The organisation chart as Mermaid or Graphviz text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from hird_db import Database
from hird_queries.reach.organisation import Organisation, organisation

_MERMAID_BOXES: Final = {
    "main": '(["{}"])',
    "supervisor": '[["{}"]]',
    "actor": '("{}")',
    "tool": '{{{{"{}"}}}}',
    "extern": '{{{{"{}"}}}}:::extern',
}
_MERMAID_ARROWS: Final = {"child": "==>", "message": "-->", "tool": "-.->"}
_DOT_BOXES: Final = {
    "main": 'shape=oval, fillcolor="#eeeeee"',
    "supervisor": 'shape=box, peripheries=2, fillcolor="#fff3cd"',
    "actor": 'shape=box, style="rounded,filled", fillcolor="#dbeafe"',
    "tool": 'shape=hexagon, fillcolor="#dcfce7"',
    "extern": 'shape=hexagon, fillcolor="#fee2e2", color="#b91c1c", penwidth=2',
}
_DOT_ARROWS: Final = {
    "child": "penwidth=2",
    "message": 'color="#1d4ed8", fontcolor="#1d4ed8"',
    "tool": 'style=dashed, color="#15803d"',
}


def chart(db: Database, format: str) -> str:
    """`format` is `mermaid` or `dot`. Comments and layout in the source do not affect it."""
    draw = {"mermaid": _mermaid, "dot": _dot}[format]
    return "".join([f"{line}\n" for line in draw(organisation(db))])


def _mermaid(graph: Organisation) -> Iterator[str]:
    yield "flowchart TD"
    for box in graph.boxes:
        label = "<br>".join(map(_mermaid_text, box.lines))
        yield f"  {box.id}{_MERMAID_BOXES[box.kind].format(label)}"
    for arrow in graph.arrows:
        label = f'|"{_mermaid_text(arrow.label)}"|' if arrow.label else ""
        yield f"  {arrow.source} {_MERMAID_ARROWS[arrow.kind]}{label} {arrow.target}"
    if any(box.kind == "extern" for box in graph.boxes):
        yield "  classDef extern stroke:#b91c1c,stroke-width:3px"


def _mermaid_text(text: str) -> str:
    """Labels are read as HTML and as Markdown, where `_` beside punctuation is emphasis."""
    pieces = []
    for index, char in enumerate(text):
        inside_word = text[index - 1 : index].isalnum() and text[index + 1 : index + 2].isalnum()
        plain = char.isalnum() or char in " .,:()" or (char == "_" and inside_word)
        pieces.append(char if plain else f"#{ord(char)};")
    return "".join(pieces)


def _dot(graph: Organisation) -> Iterator[str]:
    yield "digraph program {"
    yield "  graph [nodesep=0.6, ranksep=0.6, pad=0.2];"
    yield '  node [fontname="Helvetica", style=filled];'
    yield '  edge [fontname="Helvetica", fontsize=11];'
    for box in graph.boxes:
        label = "\\n".join(map(_dot_text, box.lines))
        yield f'  {box.id} [label="{label}", {_DOT_BOXES[box.kind]}];'
    children: dict[str, dict[str, None]] = {}
    supervisors = {box.id for box in graph.boxes if box.kind == "supervisor"}
    for arrow in graph.arrows:
        label = f'label="  {_dot_text(arrow.label)}  ", ' if arrow.label else ""
        # On the right, a loop would lie across the arrow to the next child.
        loop = ", tailport=w, headport=w" if arrow.source == arrow.target else ""
        yield f"  {arrow.source} -> {arrow.target} [{label}{_DOT_ARROWS[arrow.kind]}{loop}];"
        if arrow.source in supervisors:
            children.setdefault(arrow.source, {})[arrow.target] = None
    for row in children.values():
        if len(row) > 1:  # Unseen arrows keep the children side by side, in start order.
            yield f"  {{ rank=same; {' -> '.join(row)} [style=invis]; }}"
    if tools := [box.id for box in graph.boxes if box.kind in ("tool", "extern")]:
        yield f"  {{ rank=sink; {'; '.join(tools)}; }}"
    yield "}"


def _dot_text(text: str) -> str:
    shown = "".join([char if char.isprintable() else "\ufffd" for char in text])
    return shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
