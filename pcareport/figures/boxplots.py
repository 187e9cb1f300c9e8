"""Some components' scores by group."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport import rules
from pcareport.figures.common.aggregates import group_summaries, usual_rows
from pcareport.figures.common.axes import headings, in_order, number_axis, titles
from pcareport.figures.common.bars import row_pitch, stacked
from pcareport.figures.common.names import literal, shorten_all
from pcareport.figures.common.rows import far_out, group_looks, hover_text, row_frame, where, with_columns
from pcareport.figures.layers.density import stat_beyond_whiskers
from pcareport.figures.layers.points import geom_hover_point
from pcareport.figures.theme import POINT, darkened, named_rows, plot_of
from pcareport.presentation.view import MOST_GROUPS, View


def boxplots(view: View) -> p9.ggplot:
    assert view.groups is not None
    largest = view.groups.value_counts(sort=False).sort_values(ascending=False, kind="stable")[:MOST_GROUPS]
    looks = {level: look for level, look in group_looks(view).items() if largest.get(level)}
    fills = {literal(level): colour for level, (colour, _) in looks.items()}
    data, layers = _quartiles(view) if view.anonymous else _scores(view, list(fills))
    data = data[data[".colour"].isin(fills)] if view.anonymous else data
    pitch = row_pitch(len(fills), 25)
    labels = map(literal, shorten_all(looks, 130 if len(view.components) < 4 else 100, min(8.5, 0.9 * pitch)))
    strips = dict(zip(view.component_names, stacked(headings(view)), strict=True))
    notes = [view.say("pinned")] * bool(not view.anonymous and data[".far_y"].any())
    return plot_of(
        data,
        p9.aes(".colour", "score"),
        len(fills) * pitch + 62,
        [
            p9.geom_blank(
                data=pd.DataFrame(
                    {"component": in_order(list(strips)), ".colour": next(iter(fills)), "score": 0}
                )
            )
        ],
        layers,
        [
            p9.scale_x_discrete(limits=list(fills)[::-1], labels=dict(zip(fills, labels, strict=True))),
            number_axis("y", 6 if len(strips) < 4 else 3),
            p9.scale_fill_manual(fills, guide=None),
            p9.scale_color_manual({key: darkened(fill, 0.5) for key, fill in fills.items()}, guide=None),
            p9.coord_flip(),
            p9.facet_wrap("component", nrow=1, scales="free_x", labeller=strips.get),
            titles(y=view.say("score"), notes=notes),
            named_rows(pitch),
        ],
    )


def _scores(view: View, shown: list[str]) -> tuple[pd.DataFrame, list[Any]]:
    rows = row_frame(view)
    rows[".fair"] &= rows[".colour"].isin(shown)
    boxed = rows[".fair"] & (
        rows.groupby(".member")[".fair"].transform("sum") >= rules.FEWEST_ROWS_FOR_ELLIPSE
    )
    rows = with_columns(rows, {".hover": hover_text(view, rows[".fair"]), ".boxed": boxed})
    parts = [
        with_columns(
            rows, {"component": name, "score": rows[name], ".far_y": far_out(view, rows[name].to_numpy())}
        )
        for name in view.component_names
    ]
    data = pd.concat(parts, ignore_index=True)
    data["component"] = in_order(data["component"], view.component_names)
    look = {"color": ".colour", "fill": ".colour"}
    boxes = p9.geom_boxplot(
        p9.aes(**look),
        where(".boxed"),
        outlier_shape="",
        width=0.6,
        alpha=0.45,
        size=0.8 * POINT,
        position="identity",
    )
    mapping = p9.aes(hover=".hover", far_y=".far_y", **look)
    points = geom_hover_point(
        mapping, where(".fair"), stat=stat_beyond_whiskers, size=1.6, stroke=0.2, alpha=0.75
    )
    return data, [boxes if boxed.any() else None, points]


def _quartiles(view: View) -> tuple[pd.DataFrame, list[Any]]:
    """Harrell and Davis's estimates weigh all of a group's rows, where a plain quartile is one row's score."""
    from scipy.stats.mstats import hdquantiles  # Slow to import, and seldom needed.

    def summarise(own: pd.DataFrame) -> pd.DataFrame:
        quartiles = [np.asarray(hdquantiles(own[name].to_numpy())) for name in view.component_names]
        summary = pd.DataFrame(quartiles, columns=["lower", "score", "upper"])
        return summary.assign(component=in_order(view.component_names))

    data = group_summaries(view, usual_rows(view), summarise)
    mapping = p9.aes(ymin="lower", ymax="upper", color=".colour", fill=".colour")
    return data, [p9.geom_crossbar(mapping, width=0.6, alpha=0.45, size=0.8 * POINT) if len(data) else None]
