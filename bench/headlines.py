"""Rewrites the README's few figures, from the run that writes docs/performance.md."""

from collections.abc import Sequence

from bench.results import Target, figures, table

START = "<!-- `make bench` writes from here -->\n"
END = "<!-- to here -->\n"


def with_headlines(readme: str, targets: Sequence[Target]) -> str:
    before, rest = readme.split(START)
    _, after = rest.split(END)
    rows = [figures(target) for target in targets if target.headline]
    return f"{before}{START}\n{table(['Work', 'Hirð', 'Against'], rows)}\n\n{END}{after}"
