"""The commonest patterns of gaps: a column for each pattern, a row for each variable."""

import numpy as np
import pandas as pd
import plotnine as p9

from pcareport.figures.common.axes import in_order, number_axis, short_labels
from pcareport.figures.layers.text import geom_fitted_text
from pcareport.figures.theme import GREY, NEGATIVE, named_rows, plot_of
from pcareport.presentation.view import View
from pcareport.support.names import unused_name

_BAR_ROWS = 2.4
_FEWEST_COLUMNS = 6


def missing(view: View) -> p9.ggplot:
    gaps, used = view.analysis.rows.gaps, view.analysis.table.rows_used
    totals = view.analysis.gap_counts
    variables = np.argsort(-totals, kind="stable")[: view.variable_count]
    labels, absent = {}, gaps.missing[:, variables]
    short = short_labels(view, [view.analysis.variables[at] for at in variables], 105)
    for (name, label), total in zip(short.items(), totals[variables], strict=True):
        labels[name] = view.say(
            "gap_count",
            name=label,
            count=view.numerals.whole(total),
            share=view.numerals.percent(total / used),
        )
    if view.omits_variables:
        others = view.say("other_gaps", count=view.numerals.whole(len(view.variables) - len(variables)))
        labels[unused_name(others, labels)] = others
        absent = np.column_stack([absent, np.delete(gaps.missing, variables, axis=1).any(axis=1)])

    names, count, states = list(labels), len(gaps.counts), [view.say("missing"), view.say("present")]
    patterns = pd.DataFrame({"pattern": np.arange(1, count + 1), "rows": gaps.counts})
    data = patterns.iloc[np.arange(count).repeat(len(names))].reset_index(drop=True)
    data["variable"] = in_order(names * count, names[::-1])
    data["value"] = in_order(np.where(absent.ravel(), *states), states)
    # Each pattern's count is a bar above its column.
    base, columns, pitch = len(names) + 0.65, max(count, _FEWEST_COLUMNS), 16 if len(names) < 10 else 12
    tops = base + np.maximum(_BAR_ROWS * gaps.counts / gaps.counts.max(), 0.04)
    bars = patterns.assign(base=base, top=tops, label=[view.numerals.whole(rows) for rows in gaps.counts])
    outline = p9.aes(xmin="pattern - 0.3", xmax="pattern + 0.3", ymin="base", ymax="top")

    plot = plot_of(data, p9.aes("pattern", "variable"), (len(names) + _BAR_ROWS + 1) * pitch + 46)
    plot += p9.geom_tile(p9.aes(fill="value"), width=0.95, height=0.9)
    plot += p9.geom_rect(outline, bars, fill=GREY, inherit_aes=False)
    plot += geom_fitted_text(p9.aes(y="top + 0.45", label="label"), bars, room=(1 / columns, 1))
    plot += number_axis(view, "x", 1, breaks=[], expand=(0, 0, 0, columns - count))
    plot += p9.scale_y_discrete(labels=labels, expand=(0, 0.55))
    plot += p9.scale_fill_manual(dict(zip(states, (NEGATIVE, "#ebebeb"), strict=True)))
    plot += [p9.labs(x="", y="", fill="", caption=view.say("pattern_axis")), named_rows(pitch, panels=False)]
    return plot
