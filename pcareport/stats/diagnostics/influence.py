"""The few rows, if any, that make up most of a component."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from pcareport import rules
from pcareport.stats.diagnostics.refits import Refit
from pcareport.stats.diagnostics.scoring import Scored

_LEAST_OF_LARGEST = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class Influence:
    component: int
    points: pd.DataFrame
    """Of those rows, the furthest out first."""
    share: float
    refit: Refit
    """Without them."""


def rows_that_make(
    scored: Scored, component: int, name: str, total_rows: int
) -> tuple[pd.DataFrame, float] | None:
    """In a small table any two rows can hold half of a component, so they must also lie far from the rest."""
    points = scored.points
    scores = points[name].to_numpy() * np.sqrt(points["weight"].to_numpy())
    most = max(rules.FEW_ROWS, int(rules.FEW_ROWS_SHARE * total_rows))
    order = np.argsort(-np.abs(scores), kind="stable")
    top, rest = order[:most], np.delete(scores, order[:most])
    if len(rest) < rules.FEWEST_ROWS_TO_RESAMPLE:
        return None
    # The rest are the middle of their distribution, and so understate its spread.
    middle = len(rest) / len(scores)
    spread = rest.std(ddof=1) / np.sqrt(scipy.special.chdtr(3, scipy.special.chdtri(1, 1 - middle)) / middle)
    limit = -scipy.special.stdtrit(len(rest) - 1, rules.FALSE_OUTLIER_LEVEL / 2 / total_rows) * spread
    far = np.abs(scores[top] - rest.mean()) > limit
    top = top[far & (scores[top] ** 2 >= _LEAST_OF_LARGEST * scores[top[0]] ** 2)]
    shares = scores[top] ** 2 / (scored.score_squares[component] or 1)
    if shares.sum() >= rules.OUTLIERS_MAKE_COMPONENT:
        return points.iloc[top], float(shares.sum())
    return (points.iloc[top[:1]], float(shares[0])) if (shares >= rules.ONE_ROW_SHARE).any() else None
