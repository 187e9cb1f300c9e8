"""Whether some rows mostly belong to a few small levels of a category, such as the units of a panel."""

import numpy as np

from pcareport import rules
from pcareport.stats.analysis import Analysis
from pcareport.support.arrays import Ints
from pcareport.support.finding import Record

_MOST_LEVELS = 3


class Concentration(Record):
    column: str
    levels: list[str]
    share: float
    """Of those rows."""


def concentration(analysis: Analysis, rows: Ints) -> Concentration | None:
    """`rows` are row numbers. Of several categories, the one whose levels hold the fewest other rows."""
    scored, found = analysis.rows.scored, []
    chosen, fair = scored.points["row"].isin(rows).to_numpy(), scored.points["sampled"].to_numpy()
    if chosen.sum() < rules.FEWEST_CONCENTRATED or analysis.options.anonymous:
        return None
    for category in analysis.table.categories:
        codes = np.nan_to_num(scored.observed(analysis.table, category.name), nan=-1).astype(int)
        own = np.bincount(codes[chosen] + 1)[1:] / chosen.sum()
        order = np.argsort(-own, kind="stable")[:_MOST_LEVELS]
        levels = order[: np.searchsorted(own[order].cumsum(), rules.CONCENTRATED_SHARE) + 1]
        share, usual = own[levels].sum(), np.isin(codes[fair], levels).mean()
        if share >= rules.CONCENTRATED_SHARE and usual <= rules.SMALL_LEVELS:
            found.append((usual, Concentration(category.name, [category.levels[at] for at in levels], share)))
    return min(found, key=lambda one: one[0])[1] if found else None
