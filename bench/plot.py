"""The plot of latency against project size."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from bench.results import Curve, duration

# Middle tones on no background, which read on a light page and on a dark one.
INK, HIRD, GLEAM = "#7b8490", "#2f81f7", "#d9632b"
PANELS_ACROSS = 3


def draw(curves: Sequence[Curve], path: Path) -> None:
    for part in ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"):
        matplotlib.rcParams[part] = INK
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hird", "font.size": 10})
    rows = -(-len(curves) // PANELS_ACROSS)
    figure = Figure(figsize=(9.5, 3.1 * rows), layout="constrained")
    every = [time for curve in curves for time in (*curve.hird.values(), *curve.gleam.values())]
    for index, curve in enumerate(curves):
        panel = figure.add_subplot(rows, PANELS_ACROSS, index + 1, xscale="log", yscale="log")
        sizes = list(curve.hird)
        sides = (("Hirð", curve.hird, HIRD, "o-"), ("Gleam", curve.gleam, GLEAM, "s--"))
        for name, seconds, colour, style in sides:
            panel.plot(sizes, list(seconds.values()), style, color=colour, label=name)
            last = seconds[sizes[-1]]
            upper = last == max(curve.hird[sizes[-1]], curve.gleam[sizes[-1]])
            panel.annotate(
                duration(last),
                (sizes[-1], last),
                (0, 7 if upper else -16),
                textcoords="offset points",
                color=colour,
                ha="center",
            )
        panel.set(title=curve.title, xlabel="lines", ylim=(min(every) / 4, max(every) * 4))
        panel.margins(x=0.16)
        panel.set_xticks(sizes, [f"{size:,}" for size in sizes])
        panel.yaxis.set_major_formatter(FuncFormatter(_tick))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_minor_locator(NullLocator())
        panel.grid(axis="y", color=INK, alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
        if index == 0:
            panel.legend(frameon=False, loc="upper left")
    figure.savefig(path, transparent=True, metadata={"Date": None})


def _tick(seconds: float, _position: int) -> str:
    return f"{seconds * 1000:g} ms" if seconds < 1 else f"{seconds:g} s"
