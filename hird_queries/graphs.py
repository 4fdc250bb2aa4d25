"""Graph algorithms that do not recurse, because chains of imports and of calls get long."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def closure(roots: Iterable[N], successors: Callable[[N], Iterable[N]]) -> list[N]:
    """The roots and all that they lead to, each once, breadth first."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:  # It grows on the way.
        for successor in successors(node):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found


def components(edges: Mapping[N, Sequence[N]]) -> list[list[N]]:
    """The strongly connected components, each after those it reaches (Tarjan's algorithm).

    An edge to a node that is not a key of `edges` is ignored.
    """
    index: dict[N, int] = {}
    low: dict[N, int] = {}
    unassigned: list[N] = []
    found: list[list[N]] = []
    for root in edges:
        if root in index:
            continue
        index[root] = low[root] = len(index)
        unassigned.append(root)
        path = [(root, iter(edges[root]))]
        while path:
            node, successors = path[-1]
            for successor in successors:
                if successor in low:
                    low[node] = min(low[node], index[successor])
                elif successor not in index and successor in edges:
                    index[successor] = low[successor] = len(index)
                    unassigned.append(successor)
                    path.append((successor, iter(edges[successor])))
                    break
            else:
                path.pop()
                if low[node] != index[node]:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[node])
                    continue
                component: list[N] = []
                while node in low:
                    component.append(unassigned.pop())
                    del low[component[-1]]
                found.append(component)
    return found
