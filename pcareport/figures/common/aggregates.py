"""What an anonymous figure draws in place of rows. Nothing here describes fewer rows than the rule allows."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, after_scale, geom_polygon, geom_tile, scale_alpha_continuous

from pcareport.figures.common.rows import row_frame, with_columns
from pcareport.figures.layers.shapes import ellipse
from pcareport.figures.theme import MUTED, POINT
from pcareport.presentation.view import MOST_FILLED_GROUPS, View
from pcareport.rules import FEWEST_ANONYMOUS_ROWS
from pcareport.support.arrays import Floats

_ROWS_IN_FULLEST_CELL = 14


def usual_rows(view: View) -> pd.DataFrame:
    """The unflagged rows that may be summarised."""
    rows = row_frame(view)
    return rows[rows[".fair"] & ~rows["outlier"]]


def group_summaries(view: View, rows: pd.DataFrame, summarise: Any) -> pd.DataFrame:
    """The frames that `summarise` makes of each group that is large enough, beside the group's name."""
    parts = []
    for _, own in rows.groupby(".member"):
        if len(own) >= FEWEST_ANONYMOUS_ROWS:
            summary, first = summarise(own), own.index[0]
            named = pd.DataFrame(index=summary.index)
            if view.groups is not None:
                named[view.colour or "cluster"] = view.groups.iloc[[first] * len(summary)].array
            colouring = {name: own[name].iloc[[0] * len(summary)].array for name in (".colour", ".member")}
            parts.append(with_columns(named, {"rows": len(own)} | dict(summary) | colouring))
    return pd.concat(parts, ignore_index=True) if parts else rows.iloc[:0].assign(rows=0)


def group_ellipses(view: View, rows: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    def outline(own: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            ellipse(own[[x, y]].mean().to_numpy(), own[[x, y]].cov().to_numpy()), columns=[x, y]
        )

    return group_summaries(view, rows.dropna(subset=[x, y]), outline)


def _bin_width(values: Floats, dimensions: int) -> float:
    """A round number, wide enough for the middle bins to be shown. No single row decides it."""
    share = np.sqrt(2 * np.pi) * (_ROWS_IN_FULLEST_CELL / max(len(values), 1)) ** (1 / dimensions)
    spread = float(np.std(values)) if len(values) >= FEWEST_ANONYMOUS_ROWS else 0
    return float(f"{np.clip(share, 0.2, 1.5) * spread or 1:.1g}")


def binned(rows: pd.DataFrame, *columns: str, width: float = 0) -> pd.DataFrame:
    """The centre and the count of each bin of a round grid that holds enough rows."""
    values = rows[list(columns)].dropna()
    widths = [width or _bin_width(values[name].to_numpy(), len(columns)) for name in columns]
    counts = (
        ((values / widths).round() * widths).value_counts(sort=False).sort_index().reset_index(name="rows")
    )
    sizes = dict(zip((".width", ".height"), widths, strict=False))
    return counts[counts["rows"] >= FEWEST_ANONYMOUS_ROWS].assign(**sizes)


def aggregate_layers(cells: pd.DataFrame, ellipses: pd.DataFrame) -> list[Any]:
    few = ellipses[".member"].nunique() <= MOST_FILLED_GROUPS
    outline = aes(color=".colour", fill=after_scale("color"), group=".member")
    return [
        geom_tile(aes(alpha="rows", width=".width", height=".height"), cells, fill=MUTED)
        if len(cells)
        else None,
        scale_alpha_continuous(range=(0.03, 0.55), limits=(0, max([1, *cells["rows"]])), guide=None),
        geom_polygon(outline, ellipses, alpha=0.1 * few, size=0.9 * POINT) if len(ellipses) else None,
    ]
