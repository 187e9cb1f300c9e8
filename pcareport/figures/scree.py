"""Each component's share of the variance, against what noise would give it."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport import rules
from pcareport.figures.kit.key import LINE, Entry, Key
from pcareport.figures.kit.panel import panel_plot
from pcareport.figures.kit.rows import bar_colour
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import INTERVAL, Pen, Type
from pcareport.figures.kit.wording import percent, ticks
from pcareport.figures.theme import ORANGE, SMALL_SIZE, WHITE, blend, legible
from pcareport.presentation.content import Content
from pcareport.support.arrays import Floats

_KEPT, _LEFT = Pen(fill=bar_colour(1)), Pen(fill="#c9ced3")
_NOISE = Pen(fill=blend(ORANGE, WHITE, 0.62))
_LIMIT = Pen(legible(ORANGE), 0.9, dashed=True)
_SMALLEST_LABELLED = 0.002
_MOST_LABELLED = 18


def scree(content: Content) -> ggplot:
    axes, count = content.analysis.axes, content.display.scree_components
    total = axes.variances.sum() or 1
    x, share = np.arange(1, count + 1), axes.proportion[:count]
    low, high = (
        content.analysis.structure.noise.low[:count] / total,
        content.analysis.structure.noise.high[:count] / total,
    )
    kept = x <= content.analysis.retained
    half = min(0.33, 0.075 * count)

    sketch, notes = Sketch(), []
    edges = np.concatenate([[0.4], x, [count + 0.6]])
    lower, upper = np.pad(low, 1, "edge"), np.pad(high, 1, "edge")
    sketch.areas([np.column_stack([[*edges, *edges[::-1]], [*lower, *upper[::-1]]])], _NOISE)
    for name, own, pen in (("Retained", kept, _KEPT), ("Not retained", ~kept, _LEFT)):
        sketch.boxes(x[own] - half, 0, x[own] + half, share[own], pen)
        notes += [Entry(name, "s", pen, 8)] * bool(own.any())
    sketch.line(edges, upper, _LIMIT)
    notes += [Entry("Shuffled data", "s", _NOISE, 8), Entry("Its upper limit", LINE, _LIMIT)]
    tops = share.copy()
    if content.analysis.structure.stability is not None:
        intervals = content.analysis.structure.stability.proportion_intervals[:count]
        at = x[: len(intervals)]
        sketch.segments(at, intervals[:, 0], at, intervals[:, 1], INTERVAL)
        sketch.segments(at[:, None] - half / 6, intervals, at[:, None] + half / 6, intervals, INTERVAL)
        tops[: len(at)] = np.maximum(tops[: len(at)], intervals[:, 1])
        notes.append(Entry(f"{rules.CONFIDENCE:.0%} bootstrap interval", LINE, INTERVAL))
    ceiling = 1.1 * max(tops.max(), high.max())
    if count <= _MOST_LABELLED:
        # A label goes over the limit's line where there is no room under it.
        line = np.array([np.interp(x + side, x, high) for side in (-0.3, 0, 0.3)])
        tops = np.where(line.min(axis=0) - tops > 0.085 * ceiling, tops, np.maximum(tops, line.max(axis=0)))
        for place, top, value in zip(x.tolist(), tops, share, strict=True):
            if value >= _SMALLEST_LABELLED or place <= 4:
                sketch.text(place, top, percent(value), Type(SMALL_SIZE if count < 16 else 7, rise=6))

    named = x if count <= _MOST_LABELLED else np.union1d(1, ticks(4, count, 12)).astype(int)
    return panel_plot(
        pd.DataFrame({"x": x, "y": share, "noise_low": low, "noise_high": high, "retained": kept}),
        [*sketch.shape_layers(), *sketch.text_layers()],
        Key(notes=notes),
        ((0.4, count + 0.6), (0, ceiling)),
        ("Component", "Share of the variance"),
        190,
        x={
            "breaks": named.tolist(),
            "labels": [f"PC{number}" if count < 16 else str(number) for number in named],
        },
        y={"labels": _percentages},
    )


def _percentages(shares: Floats) -> list[str]:
    return [f"{100 * share:.3g}%" for share in shares]
