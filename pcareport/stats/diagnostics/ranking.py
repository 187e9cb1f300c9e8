"""The first component as an index: every row's rank, how far a resample could move it, and its quintile."""

from dataclasses import dataclass
from functools import cached_property, partial
from operator import add

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.errors import InputError
from pcareport.plan.source import Chunk, Source, Table
from pcareport.stats.diagnostics.stability import Stability
from pcareport.stats.linalg import nonzero
from pcareport.stats.model.fitted import FittedModel
from pcareport.support.arrays import Floats, Ints

MOST_ROWS = 1_000_000
_MOST_CELLS, _FEWEST_RESAMPLES = 5e7, 100
_AT_AN_END = 20
_TIED = 9  # Decimals of a standard deviation. Equal rows can differ by rounding.
_TAILS = [(1 - rules.CONFIDENCE) / 2, (1 + rules.CONFIDENCE) / 2]


@dataclass(frozen=True)
class Ranking:
    rows: pd.DataFrame
    """In row order: `row`, `id`, `weight`, `score`, `rank`, `rank_low`, `rank_high` and `quintile`."""
    cuts: Floats
    """The four scores that part the quintiles."""
    resamples: int

    @cached_property
    def ends(self) -> pd.DataFrame:
        """The highest and the lowest, or all rows if that would leave few out. The highest first."""
        ranked, count = self.rows.sort_values("rank", kind="stable"), _AT_AN_END
        return ranked if len(ranked) <= 2.5 * count else pd.concat([ranked[:count], ranked[-count:]])


def require_rankable(table: Table) -> None:
    if not rules.FEWEST_ROWS_TO_RESAMPLE <= table.rows_used <= MOST_ROWS:
        raise InputError(
            f"--ranks takes from {rules.FEWEST_ROWS_TO_RESAMPLE} to {MOST_ROWS:,} rows, and the table has "
            f"{table.rows_used:,}."
        )


def quintiles(scores: Floats, cuts: Floats) -> Ints:
    return np.searchsorted(cuts, scores) + 1


def rank_rows(source: Source, model: FittedModel, stability: Stability) -> Ranking:
    """The rows stay as they are, and each resample lends them its weights of the variables."""
    count = max(int(_MOST_CELLS / source.table.rows_used), _FEWEST_RESAMPLES)
    parts = source.fold(
        partial(_scored, model, stability.first_coefficients[:count]), add, "Ranking the rows"
    )
    rows, draws = (
        pd.concat([rows for rows, _ in parts], ignore_index=True),
        np.hstack([one for _, one in parts]),
    )
    del parts
    for draw in draws:
        draw[:] = _ranks(draw)
    low, high = np.quantile(draws, _TAILS, axis=0, method="inverted_cdf", overwrite_input=True).astype(int)
    spread = model.axes.score_sd[0]
    rounded = (rows["score"].to_numpy() / spread).round(_TIED)
    rank, cuts = _ranks(rounded), _cuts(rounded, rows["weight"].to_numpy()) * spread
    rows = rows.assign(
        rank=rank,
        rank_low=np.minimum(low, rank),
        rank_high=np.maximum(high, rank),
        quintile=quintiles(rows["score"].to_numpy(), cuts),
    )
    return Ranking(rows.sort_values("row", ignore_index=True), cuts, len(draws))


def _scored(model: FittedModel, coefficients: Floats, chunk: Chunk) -> list[tuple[pd.DataFrame, Floats]]:
    placed, axes = model.place(chunk.values), model.axes
    rows = pd.DataFrame(
        {
            "row": chunk.rows,
            "id": pd.Series(chunk.ids, range(len(chunk)), dtype="str"),
            "weight": 1.0 if chunk.weights is None else chunk.weights,
            "score": placed.scores[:, 0],
        }
    )
    draws = coefficients @ ((model.as_scored(placed.filled) - axes.center) / nonzero(axes.sd)).T
    return [(rows, draws.astype(np.float32))]


def _ranks(scores: Floats) -> Ints:
    """From the highest, and equal scores share the best. pandas' `rank` takes several times as long."""
    order = np.argsort(-scores)
    is_lower = np.diff(scores[order], prepend=np.inf) < 0
    ranks = np.empty(len(scores), np.int64)
    ranks[order] = np.maximum.accumulate(np.arange(1, len(scores) + 1) * is_lower)
    return ranks


def _cuts(scores: Floats, weights: Floats) -> Floats:
    """Each lies halfway to the next score, so that equal rows stay together, also when scored again."""
    last = np.quantile(scores, np.arange(1, 5) / 5, method="inverted_cdf", weights=weights)
    distinct = np.unique(scores)
    following = np.append(distinct, distinct[-1] + 1)[np.searchsorted(distinct, last, "right")]
    return np.asarray((last + following) / 2)
