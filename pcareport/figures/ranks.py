"""The rows' ranks on the first component, with their intervals."""

import numpy as np
import plotnine as p9

from pcareport.figures.common.axes import in_order, number_axis, round_breaks, titles
from pcareport.figures.common.names import literal, shorten, shorten_all
from pcareport.figures.theme import POINT, named_rows, plot_of
from pcareport.presentation.view import View

_MOST_IN_ONE_PANEL, _PITCH = 24, 11
_QUINTILES = ("#a85100", "#d99a4e", "#7d848b", "#5b9bcf", "#0b4f86")


def ranks(view: View) -> p9.ggplot:
    ranking = view.analysis.rows.ranking
    assert ranking is not None
    data = ranking.ends.drop(columns="weight").reset_index(drop=True)
    names = data["id"].fillna(data["row"].map(lambda row: view.say("row", number=row)))
    keys = data["row"].astype(str)
    labels = dict(zip(keys, map(literal, shorten_all(names, 105)), strict=True))
    panels = 1 + (len(data) > _MOST_IN_ONE_PANEL)
    lines = -(-len(data) // panels)
    ends = ("upper_half", "lower_half") if len(data) == len(ranking.rows) else ("highest_rows", "lowest_rows")
    data["end"] = in_order([view.say(ends[at // lines]) for at in range(len(data))])
    data["line"] = in_order(keys, keys[::-1].tolist())
    data["quintile"] = in_order(data["quintile"], np.sort(data["quintile"].unique())[::-1].tolist())

    plot = plot_of(data, p9.aes("rank", "line", color="quintile"), lines * _PITCH + 95)
    plot += p9.geom_segment(p9.aes("rank_low", xend="rank_high", yend="line"), size=1.3 * POINT)
    plot += [p9.geom_point(size=1.5), p9.scale_y_discrete(labels=labels), named_rows(_PITCH)]
    plot += number_axis(view, "x", 5, breaks=_whole_breaks)
    plot += p9.scale_color_manual(dict(enumerate(_QUINTILES, 1)))
    plot += [p9.facet_wrap("end", nrow=1, scales="free")] * (panels > 1)
    given = view.content.component_names.get(0)
    name = view.say("named_component", name="PC1", given=shorten(given, 200)) if given else "PC1"
    plot += titles(
        view.say("rank_axis", component=name),
        notes=[view.say("rank_bars", level=view.confidence)],
        color=view.say("quintile"),
    )
    return plot


def _whole_breaks(limits: tuple[float, float]) -> list[float]:
    return sorted({max(one, 1) for one in round_breaks(limits, 5) if one == round(one)})
