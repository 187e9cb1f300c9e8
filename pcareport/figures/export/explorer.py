"""What the page's script needs to find a row on the score plot, and to draw other components and colours."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D
from plotnine import ggplot

from pcareport.figures.common.axes import headings
from pcareport.figures.common.colours import group_looks
from pcareport.figures.common.names import plain
from pcareport.figures.common.rows import far_out, names_of, worst_rows
from pcareport.figures.export.svg import UNITS, marker_data
from pcareport.figures.theme import GREY, SHAPES
from pcareport.presentation.named_rows import named_rows
from pcareport.presentation.view import View
from pcareport.support.arrays import Ints

MOST_ROWS = 50_000
"""Up to this many, the page has every row."""
_MOST_COMPONENTS = 6
_MOST_COLOURED_CELLS = 1_000_000
_BANDS = 6
_LONGEST_ID = 80
_STEPS = 10_000


def explorer_data(view: View, plot: ggplot, figure: Figure) -> str:
    """JSON for the score plot, once that is drawn. A component's scores are whole numbers of its `unit`."""
    analysis, points = view.analysis, view.points
    whole = len(points) == analysis.table.rows_used <= MOST_ROWS
    named = named_rows(view.content)
    rows = np.flatnonzero(points["drawn"] | points["row"].isin(named["row"]) | whole)
    # Of a very large table, the analysis keeps some rows that it names apart from its points.
    apart = named[~named["row"].isin(points["row"])]
    held = pd.concat([points.iloc[rows], apart], ignore_index=True)
    frame = plot.data
    assert isinstance(frame, pd.DataFrame)
    panel, page = figure.axes[0], figure.bbox.height * UNITS
    (left, bottom), (right, top) = panel.bbox.get_points() * UNITS
    has_ids = points["id"].notna().any()
    size = Affine2D().scale(4.4 if len(rows) < 800 else 2.8)
    styles = {shape: MarkerStyle(shape) for shape in ("o", *SHAPES)}
    data = {
        "frame": [round(edge) for edge in (left, page - top, right, page - bottom)],
        "limits": [panel.get_xlim(), panel.get_ylim()],
        "pair": view.components,
        "total": analysis.table.rows_used,
        "rowSteps": np.diff(held["row"].to_numpy(), prepend=0).tolist(),
        "ids": "\t".join(name[:_LONGEST_ID] for name in names_of(view, held)) if has_ids else None,
        "labels": {key: view.words[key] for key in ("row", "namesake")},
        "longestId": _LONGEST_ID,
        "isListed": analysis.rows.scored.complete,
        # Kept for being flagged, named or of a rare group, so they would bias a random sample.
        "extra": [] if whole else np.flatnonzero(held["sampled"].ne(True)).tolist(),
        "ringed": np.flatnonzero(np.isin(rows, worst_rows(view))).tolist(),
        "omitsRings": view.omits_rings,
        "sharedShading": view.shaded and not view.few_groups,
        "gradient": view.gradient,
        "keys": np.unique(frame[".member"][frame[".drawn"]]).tolist(),
        "markers": {
            shape: marker_data(style.get_path().transformed(style.get_transform() + size))
            for shape, style in styles.items()
        },
        "colourings": _colourings(view, rows, apart["group"].to_numpy()),
        "components": _components(view, held),
    }
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _components(view: View, held: pd.DataFrame) -> list[dict[str, Any]]:
    varying = int(np.count_nonzero(view.axes.variances))
    usual = min(max(view.analysis.shown, 4), _MOST_COMPONENTS, varying, view.axes.count)
    every = replace(view, components=tuple(range(max(usual, max(view.components) + 1))))
    components = []
    for name, title in zip(every.component_names, headings(every, "component_axis"), strict=True):
        scores = view.points[name].to_numpy()
        near = scores[~far_out(view, scores)]
        # One wild row shifts all the others from zero, so their size says nothing of their spread.
        spread = np.median(np.abs(scores - np.median(scores)))
        unit = float(max(spread, 1e-9 * np.abs(scores).max()) or 1) / _STEPS
        steps = np.rint(held[name].to_numpy() / unit).astype(np.int64).tolist()
        span = [float(near.min()), float(near.max())]
        components.append({"name": name, "title": title, "span": span, "unit": unit, "scores": steps})
    return components


def _colourings(view: View, rows: Ints, groups_apart: Ints) -> list[dict[str, Any]]:
    """The figure's own first, then one for each other column that a page may hold.

    Of the rows kept apart, only the group is known. In any other colouring they are members of −1.
    """
    columns = dict.fromkeys([view.colour, *view.analysis.table.offered_columns])
    colourings = []
    for column in list(columns)[: _MOST_COLOURED_CELLS // len(rows)]:
        own = view if column == view.colour else replace(view, colour=column, by_cluster=False)
        if own.gradient:
            looks, members = _bands(own, own.column(str(column)))
        else:
            looks = list(group_looks(own).items())
            members = (
                np.zeros(len(view.points), int) if own.groups is None else np.asarray(own.groups.cat.codes)
            )
        groups = [
            {"name": plain(name)[:_LONGEST_ID], "colour": colour, "shape": shape}
            for name, (colour, shape) in looks
        ]
        name = column and plain(view.content.label(column))[:_LONGEST_ID]
        is_group = column is not None and column == view.analysis.table.group
        rest = groups_apart if is_group else np.full(len(groups_apart), 0 if column is None else -1)
        colourings.append(
            {
                "name": name,
                "byCluster": bool(own.by_cluster),
                "gradient": bool(own.gradient),
                "groups": groups,
                "members": [*members[rows].tolist(), *rest.tolist()],
            }
        )
    return colourings


def _bands(view: View, column: pd.Series) -> tuple[list[tuple[str, tuple[str, str]]], Ints]:
    """A number as bands of about equal counts: no skew washes them out, and its values stay off the page."""
    values, known = column.to_numpy(float), column.notna().to_numpy()
    tops = np.unique(values[known])
    if len(tops) > _BANDS:
        tops = np.unique(np.quantile(values[known], np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    members = np.searchsorted(tops, values)  # A gap sorts after every band.
    looks = []
    for at, shade in enumerate(np.linspace(0, 0.95, len(tops))):
        low, high = (view.numerals.number(end, 4) for end in (values[members == at].min(), tops[at]))
        name = high if low == high else view.say("band_of_values", low=low, high=high)
        looks.append((name, (to_hex(colormaps["viridis"](shade)), "o")))
    return looks + [(view.say("missing"), (GREY, "o"))] * (not known.all()), members
