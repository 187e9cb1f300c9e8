"""Each component's share of the variance, against what noise would give it."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport import rules
from pcareport.arrays import Floats
from pcareport.figures.kit.key import LINE, Entry, Key
from pcareport.figures.kit.panel import panel_plot
from pcareport.figures.kit.rows import bar_colour
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import INTERVAL, Pen, Type
from pcareport.figures.kit.wording import percent, ticks
from pcareport.figures.theme import ORANGE, SMALL_SIZE, legible
from pcareport.results import Results

_KEPT, _LEFT = Pen(fill=bar_colour(1)), Pen(fill="#c9ced3")
_NOISE = Pen(legible(ORANGE), 0.4, ORANGE, 0.5)
_MOST_LABELLED = 18


def scree(results: Results) -> ggplot:
    axes, count = results.axes, results.display.scree_components
    total = axes.variances.sum() or 1
    x, share = np.arange(1, count + 1), axes.proportion[:count]
    low, high = results.noise.low[:count] / total, results.noise.high[:count] / total
    kept = x <= results.retained
    half = min(0.33, 0.075 * count)

    sketch, notes = Sketch(), []
    for name, own, pen in (("Retained", kept, _KEPT), ("Not retained", ~kept, _LEFT)):
        sketch.boxes(x[own] - half, 0, x[own] + half, share[own], pen)
        notes += [Entry(name, "s", pen, 8)] * bool(own.any())
    sketch.boxes(x - 1.35 * half, low, x + 1.35 * half, high, _NOISE)
    notes.append(Entry("What shuffled data gives", "s", _NOISE, 8))
    tops = share.copy()
    if results.stability is not None:
        intervals = results.stability.proportion_intervals[:count]
        at = x[: len(intervals)]
        sketch.segments(at, intervals[:, 0], at, intervals[:, 1], INTERVAL)
        sketch.segments(at[:, None] - half / 6, intervals, at[:, None] + half / 6, intervals, INTERVAL)
        tops[: len(at)] = np.maximum(tops[: len(at)], intervals[:, 1])
        notes.append(Entry(f"{rules.CONFIDENCE:.0%} bootstrap interval", LINE, INTERVAL))
    ceiling = 1.1 * max(tops.max(), high.max())
    if count <= _MOST_LABELLED:
        # A label goes above the noise band unless there is room for it underneath.
        tops = np.where(low - tops > 0.09 * ceiling, tops, np.maximum(tops, high))
        for place, top, value in zip(x, tops, share, strict=True):
            sketch.text(place, top, percent(value), Type(SMALL_SIZE, rise=6))

    named = x if count <= _MOST_LABELLED else ticks(1, count, 12).astype(int)
    return panel_plot(
        pd.DataFrame({"x": x, "y": share, "noise_low": low, "noise_high": high, "retained": kept}),
        [*sketch.shape_layers(), *sketch.text_layers()],
        Key(notes=notes),
        ((0.4, count + 0.6), (0, ceiling)),
        ("Component", "Share of the variance"),
        190,
        x={"breaks": named.tolist(), "labels": [f"PC{number}" for number in named]},
        y={"labels": _percentages},
    )


def _percentages(shares: Floats) -> list[str]:
    return [f"{100 * share:.3g}%" for share in shares]
