"""Chains of calls as text: a step on each line, after its place."""

from collections.abc import Callable

from hird_queries.reach.why import Chain
from hird_service.report.printable import printable


def chain_lines(chain: Chain, shown_path: Callable[[str], str]) -> list[str]:
    places = [printable(f"{shown_path(step.file)}:{step.line}") for step in chain]
    width = max(map(len, places), default=0)
    return [f"{place:{width}}  {step.text}" for place, step in zip(places, chain, strict=True)]
