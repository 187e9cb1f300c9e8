"""Some components' scores by group."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport import rules
from pcareport.figures.common.aggregates import group_summaries, usual_rows
from pcareport.figures.common.axes import fitting_breaks, headings, in_order, number_axis, titles
from pcareport.figures.common.bars import row_pitch, stacked
from pcareport.figures.common.colours import group_looks
from pcareport.figures.common.names import literal, shorten_all
from pcareport.figures.common.rows import far_out, hovering, row_frame, where, with_columns
from pcareport.figures.layers.density import stat_beyond_whiskers
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.layers.shapes import geom_plain_boxplot
from pcareport.figures.theme import POINT, WIDTH, darkened, named_rows, plot_of
from pcareport.presentation.view import MOST_GROUPS, View

_COLOURS = {"color": ".colour", "fill": ".colour"}
_BOX: dict[str, Any] = {"width": 0.6, "alpha": 0.45, "size": 0.8 * POINT}


def boxplots(view: View) -> p9.ggplot:
    assert view.groups is not None
    largest = view.groups.value_counts(sort=False).sort_values(ascending=False, kind="stable")[:MOST_GROUPS]
    looks = {level: look for level, look in group_looks(view).items() if largest.get(level)}
    fills = {literal(level): colour for level, (colour, _) in looks.items()}
    data, layers = _quartiles(view) if view.anonymous else _scores(view, list(fills))
    data = data[data[".colour"].isin(fills)] if view.anonymous else data
    data[".colour"] = data[".colour"].cat.set_categories(list(fills))
    pitch = row_pitch(len(fills), 25)
    labels = map(literal, shorten_all(looks, 130 if len(view.components) < 4 else 100, min(8.5, 0.9 * pitch)))
    strips: Any = dict(zip(view.component_names, stacked(headings(view)), strict=True))
    centres = pd.DataFrame({"component": in_order(list(strips)), ".colour": next(iter(fills)), "score": 0})

    plot = plot_of(data, p9.aes(".colour", "score"), len(fills) * pitch + 62)
    plot += [p9.geom_blank(data=centres), *layers, p9.coord_flip(), named_rows(pitch)]
    plot += p9.scale_x_discrete(limits=list(fills)[::-1], labels=dict(zip(fills, labels, strict=True)))
    plot += number_axis(
        view,
        "y",
        6,
        breaks=partial(fitting_breaks, view, room=min(300, WIDTH * view.room - 60) / len(strips)),
    )
    plot += p9.scale_fill_manual(fills, guide=None)
    plot += p9.scale_color_manual({key: darkened(fill, 0.5) for key, fill in fills.items()}, guide=None)
    plot += p9.facet_wrap("component", nrow=1, scales="free_x", labeller=strips.get)
    plot += titles(y=view.say("score"), notes=[view.say("pinned")] * bool(np.any(data.get(".far_y", False))))
    return plot


def _scores(view: View, shown: list[str]) -> tuple[pd.DataFrame, list[Any]]:
    rows, parts = row_frame(view), []
    rows[".fair"] &= rows[".colour"].isin(shown)
    boxed = rows.groupby(".member")[".fair"].transform("sum") >= rules.FEWEST_ROWS_FOR_ELLIPSE
    rows = with_columns(rows, {".boxed": boxed & rows[".fair"]})
    for name in view.component_names:
        far = far_out(view, rows[name].to_numpy())
        parts.append(with_columns(rows, {"component": name, "score": rows[name], ".far_y": far}))
    data = pd.concat(parts, ignore_index=True)
    data["component"] = in_order(data["component"], view.component_names)
    boxes = geom_plain_boxplot(
        p9.aes(group=".colour", **_COLOURS), where(".boxed"), outlier_shape="", position="identity", **_BOX
    )
    mapping = p9.aes(row="row", far_y=".far_y", group=".colour", **_COLOURS)
    look = {"stroke": 0.2, "alpha": 0.75, "hover": hovering(view, rows[".fair"])}
    points = geom_hover_point(mapping, where(".fair"), stat=stat_beyond_whiskers, **look)
    return data, [boxes, points]


def _quartiles(view: View) -> tuple[pd.DataFrame, list[Any]]:
    """Harrell and Davis's estimates weigh all the rows, where a plain quartile is one row's score."""
    from scipy.stats.mstats import hdquantiles  # Slow to import, and seldom needed.

    def summarise(own: pd.DataFrame) -> pd.DataFrame:
        quartiles = [np.asarray(hdquantiles(own[name].to_numpy())) for name in view.component_names]
        summary = pd.DataFrame(quartiles, columns=["lower", "score", "upper"])
        return summary.assign(component=in_order(view.component_names))

    data = group_summaries(view, usual_rows(view), summarise)
    return data, [p9.geom_crossbar(p9.aes(ymin="lower", ymax="upper", **_COLOURS), **_BOX)]
