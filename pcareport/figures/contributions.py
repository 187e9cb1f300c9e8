"""The variables that put the worst rows beyond the baseline's limits."""

import pandas as pd
import plotnine as p9

from pcareport.figures.common.axes import in_order, number_axis, short_labels, titles
from pcareport.figures.common.names import literal, shorten_all
from pcareport.figures.theme import MUTED, NEGATIVE, POINT, POSITIVE, named_rows, plot_of
from pcareport.presentation.view import View

_PITCH = 17


def contributions(view: View) -> p9.ggplot:
    worst = view.worst_outliers
    names = shorten_all(
        (one.name if isinstance(one.name, str) else view.say("row", number=one.row) for one in worst), 95
    )
    panels = [
        literal(view.say("times_limit", name=name, times=view.numerals.number(one.severity, 2)))
        for name, one in zip(names, worst, strict=True)
    ]
    cells = [
        (panel, one.row, view.names[term], share)
        for panel, one in zip(panels, worst, strict=True)
        for term, share in zip(one.variables, one.shares, strict=True)
    ]
    data = pd.DataFrame(cells, columns=["panel", "row", "variable", "share"])
    variables = list(dict.fromkeys(data["variable"]))
    data["panel"], data["variable"] = in_order(data["panel"]), in_order(data["variable"], variables[::-1])
    data["direction"] = in_order(
        data["share"].map(lambda share: view.say("too_high" if share > 0 else "too_low"))
    )

    plot = plot_of(data, p9.aes("share", "variable"), len(variables) * _PITCH + 85)
    plot += p9.geom_tile(p9.aes("abs(share) / 2", width="abs(share)", fill="direction"), height=0.68)
    plot += [p9.geom_vline(xintercept=0, color=MUTED, size=0.5 * POINT), p9.expand_limits(x=[0, 1])]
    plot += number_axis(
        view,
        "x",
        3,
        breaks=[0, 0.5, 1],
        labels=["0", *(view.numerals.percent(share, 0) for share in (0.5, 1))],
        expand=(0.02, 0, 0.1, 0),
    )
    plot += p9.scale_y_discrete(labels=short_labels(view, variables, 110))
    plot += p9.scale_fill_manual({view.say("too_high"): POSITIVE, view.say("too_low"): NEGATIVE})
    plot += [
        p9.facet_wrap("panel", nrow=1),
        named_rows(_PITCH),
        titles(view.say("contribution_axis"), fill=""),
    ]
    return plot
