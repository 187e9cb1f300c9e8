"""Pass two: scores every row, and keeps the totals, the extremes and the rows to draw."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.plan.source import Chunk, Source, Table
from pcareport.stats.diagnostics.association import Totals, designs
from pcareport.stats.diagnostics.group_statistics import GroupSums
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.model.fitted import FittedModel, Placed
from pcareport.stats.model.outlier_limits import MOST_BLAMED
from pcareport.stats.randomness import row_keys
from pcareport.stats.summary import Summary
from pcareport.support.arrays import Floats, Ints, Mask

MOST_ROWS_KEPT = 200_000
MOST_OUTLIERS_LISTED = 10_000
ROWS_AT_AN_END = 3
_ROWS_OF_A_RARE_GROUP = 200
_MOST_SUPPLEMENTARY_CELLS = 4_000_000


@dataclass(frozen=True)
class Outlier:
    row: int
    name: str | int
    group: int
    score_distance: float
    orthogonal_distance: float
    severity: float
    variables: tuple[int, ...]
    shares: tuple[float, ...]
    """Of the row's distance, for each of `variables`; negative where the value is too low."""
    relative: bool
    """Whether that is too low or high for the row's other values, and not in itself."""
    far_values: int

    @property
    def responsible(self) -> list[tuple[int, float]]:
        """The terms with a sizeable share, each with that share. None may have one."""
        # Beside a wild value, one that would pass the limit by itself has only a small share.
        least = min(rules.RESPONSIBLE_SHARE, self.severity**-2)
        return [pair for pair in zip(self.variables, self.shares, strict=True) if abs(pair[1]) >= least]

    @property
    def named(self) -> list[tuple[int, float]]:
        """Those, or else the largest."""
        largest = list(zip(self.variables, self.shares, strict=True))
        return self.responsible or [pair for pair in largest if pair[1]] or largest


@dataclass(frozen=True)
class Scored:
    points: pd.DataFrame
    """In row order: `row`, `id`, `group` (a position in the levels, or -1), `weight`, `time`,
    `PC1`..., `squared_length`,
    `score_distance`, `orthogonal_distance`, `outlier`, `sampled` (in the uniform sample), `drawn` (sampled,
    flagged or of a rare group), `x0`... (the observed values of the featured variables), and `s0`... (the
    categories' codes, then the supplementary numbers, as many columns as a memory budget allows)."""
    complete: bool
    """Whether `points` has every row."""
    ends: pd.DataFrame
    """The rows at either end of the components that may be read, with the columns of `points`."""
    outliers: tuple[Outlier, ...]
    """The most extreme first."""
    outlier_count: int
    outliers_by_group: Ints
    totals: tuple[Totals, ...]
    """For each categorical supplementary column, then each numeric one."""
    score_squares: Floats
    sample: Chunk
    """The uniform sample, with every column."""

    encoding: Encoding
    group_sums: GroupSums

    @cached_property
    def by_variable(self) -> Floats:
        return self.encoding.collapsed(self.sample.values)

    def observed(self, table: Table, name: str) -> Floats:
        """A column's values or codes for `points`. One that was not kept is NaN outside the sample."""
        others = [*(category.name for category in table.categories), *table.numbers]
        if name not in others:
            at = table.recipe.variables.index(name)
            sampled: Ints | Floats = self.by_variable[:, at]
        elif (kept := f"s{others.index(name)}") in self.points:
            return self.points[kept].to_numpy(float)
        else:
            sampled = _supplementary(self.sample)[others.index(name)]
        return pd.Series(sampled, self.sample.rows).reindex(self.points["row"]).to_numpy(float)


@dataclass(frozen=True)
class _Plan:
    model: FittedModel
    featured: Ints
    seed: int
    last_key: float
    group_shares: Floats
    """The share of each group's rows to draw, then that of the rows without a group."""
    keep_all: bool
    levels: tuple[int, ...]
    origins: Floats
    supplementary: int
    """How many of those columns to keep."""

    @property
    def readable(self) -> int:
        return min(max(self.model.retained, 2), rules.MOST_READINGS, self.model.scored)


@dataclass(frozen=True)
class _Part:
    points: tuple[pd.DataFrame, ...]
    ends: pd.DataFrame
    outliers: tuple[Outlier, ...]
    flagged_points: pd.DataFrame
    outliers_by_group: Ints
    totals: tuple[Totals, ...]
    score_squares: Floats
    group_sums: GroupSums


def score_rows(source: Source, summary: Summary, model: FittedModel, featured: Ints, seed: int) -> Scored:
    sample = summary.sample
    keep_all = summary.rows == len(sample) or (summary.rows <= MOST_ROWS_KEPT and not source.remote)
    plan = _Plan(
        model,
        featured,
        seed,
        float(row_keys(sample.rows[-1:], seed)[0]),
        np.append(_ROWS_OF_A_RARE_GROUP / np.maximum(summary.group_sizes, 1), 0),
        keep_all,
        tuple(len(category.levels) for category in source.table.categories),
        np.nan_to_num(np.fmin.reduce(sample.numbers, axis=0)),
        _MOST_SUPPLEMENTARY_CELLS // (summary.rows if keep_all else len(sample)),
    )
    part = source.fold(partial(_score, plan), partial(_merge, plan), "Scoring the rows")
    points = pd.concat([*part.points, part.flagged_points], ignore_index=True)
    points = points.drop_duplicates("row").sort_values("row", ignore_index=True)
    points["drawn"] |= points["row"].isin(part.flagged_points["row"])
    by_group = part.outliers_by_group
    return Scored(
        points,
        keep_all,
        part.ends,
        part.outliers,
        int(by_group.sum()),
        by_group[1:],
        part.totals,
        part.score_squares,
        sample,
        model.axes.encoding,
        part.group_sums,
    )


def _score(plan: _Plan, chunk: Chunk) -> _Part:
    placed = plan.model.place(chunk.values)
    groups = len(plan.group_shares) - 1
    group = chunk.codes[:, 0] if groups else np.full(len(chunk), -1)
    keys = row_keys(chunk.rows, plan.seed)
    sampled = keys <= plan.last_key
    drawn = sampled | (keys < plan.group_shares[group])
    frame = partial(_frame, plan, chunk, placed, group, sampled, drawn)

    flagged = np.flatnonzero(placed.flagged)
    worst = flagged[np.argsort(-placed.severity[flagged], kind="stable")[:MOST_OUTLIERS_LISTED]]
    # A row that is mostly filled in says little of what a component's end is like.
    is_known = 2 * np.count_nonzero(np.isnan(chunk.values), axis=1) <= chunk.values.shape[1]
    return _Part(
        (frame(np.flatnonzero(drawn | plan.keep_all)),),
        frame(_at_the_ends(placed.scores[:, : plan.readable] * is_known[:, None])),
        describe_outliers(plan.model, chunk.take(worst), placed, worst, group[worst]),
        frame(worst),
        np.bincount(group[flagged] + 1, minlength=groups + 1),
        tuple(
            Totals.of(design, placed.scores, chunk.weights)
            for design in designs(chunk, plan.levels, plan.origins)
        ),
        np.einsum("ij,ij->j", placed.scores, placed.scores)
        if chunk.weights is None
        else chunk.weights @ placed.scores**2,
        GroupSums.of(_compared(plan.model, chunk, placed) if groups else {}, group, groups, chunk.weights),
    )


def _compared(model: FittedModel, chunk: Chunk, placed: Placed) -> dict[str, Floats]:
    shown = zip(model.score_names[: max(model.retained, 2)], placed.scores.T, strict=False)
    return dict(shown) | model.scale_scores(chunk.values)


def _merge(plan: _Plan, first: _Part, second: _Part) -> _Part:
    ends = pd.concat([first.ends, second.ends], ignore_index=True)
    outliers, flagged_points = first.outliers, first.flagged_points
    if second.outliers:
        both = first.outliers + second.outliers
        worst = np.argsort([-outlier.severity for outlier in both], kind="stable")[:MOST_OUTLIERS_LISTED]
        outliers = tuple(both[index] for index in worst)
        flagged_points = pd.concat([flagged_points, second.flagged_points], ignore_index=True).iloc[worst]
    return _Part(
        first.points + second.points,
        ends.iloc[_at_the_ends(ends[plan.model.score_names[: plan.readable]].to_numpy())],
        outliers,
        flagged_points,
        first.outliers_by_group + second.outliers_by_group,
        tuple(one.merge(other) for one, other in zip(first.totals, second.totals, strict=True)),
        first.score_squares + second.score_squares,
        first.group_sums.merge(second.group_sums),
    )


def _at_the_ends(scores: Floats) -> Ints:
    """In row order. Of rows with equal scores the first are taken, however the table is chunked."""
    count = min(ROWS_AT_AN_END, len(scores))
    found = []
    for column in np.ascontiguousarray(scores.T):
        # The extremes of a small part bound those of the whole, which saves sorting it.
        some = np.sort(column[:2000])
        for near, sign in ((column <= some[count - 1], 1), (column >= some[-count], -1)):
            at = np.flatnonzero(near)
            found.append(at[np.argsort(sign * column[at], kind="stable")[:count]])
    return np.unique(np.concatenate(found))


def _supplementary(chunk: Chunk) -> list[Ints | Floats]:
    return [*chunk.codes.T, *chunk.numbers.T]


def _frame(
    plan: _Plan, chunk: Chunk, placed: Placed, group: Ints, sampled: Mask, drawn: Mask, at: Ints
) -> pd.DataFrame:
    ids = [None] * len(at) if chunk.ids is None else chunk.ids.take(at)
    encoding = plan.model.axes.encoding
    terms = np.flatnonzero(np.isin(encoding.owners, plan.featured))
    featured = Encoding(encoding.widths[plan.featured]).collapsed(chunk.values[np.ix_(at, terms)])
    return pd.DataFrame(
        {
            "row": chunk.rows[at],
            "id": pd.Series(ids, dtype="str"),  # Under pandas 2, pd.array would make a gap "None".
            "group": group[at],
            "weight": np.ones(len(at)) if chunk.weights is None else chunk.weights[at],
            "time": chunk.when[at, 0] if chunk.when.shape[1] else np.nan,
            **dict(zip(plan.model.score_names, placed.scores[at].T, strict=True)),
            **(plan.model.scale_scores(chunk.values[at]) if plan.model.scales else {}),
            "squared_length": placed.squared_length[at],
            "score_distance": placed.score_distance[at],
            "orthogonal_distance": placed.orthogonal_distance[at],
            "outlier": placed.severity[at] > 1,
            "sampled": sampled[at],
            "drawn": drawn[at],
            **{f"x{index}": own for index, own in enumerate(featured.T)},
            **{f"s{index}": own[at] for index, own in enumerate(_supplementary(chunk)[: plan.supplementary])},
        }
    )


def describe_outliers(
    model: FittedModel, rows: Chunk, placed: Placed, at: Ints, group: Ints
) -> tuple[Outlier, ...]:
    if model.limits is None or not len(at):
        return ()
    shares, relative, far_values = model.limits.blame(placed.filled[at], np.isnan(rows.values))
    for block in model.axes.encoding.blocks:  # The level that the row has stands for its category.
        shares[:, block] = np.abs(shares[:, block]).sum(axis=1, keepdims=True) * (rows.values[:, block] == 1)
    blamed = np.argsort(-np.abs(shares), axis=1, kind="stable")[:, :MOST_BLAMED]
    columns = (
        rows.rows.tolist(),
        rows.names(),
        group.tolist(),
        placed.score_distance[at].tolist(),
        placed.orthogonal_distance[at].tolist(),
        placed.severity[at].tolist(),
        map(tuple, blamed.tolist()),
        map(tuple, np.take_along_axis(shares, blamed, axis=1).tolist()),
        relative.tolist(),
        far_values.tolist(),
    )
    return tuple(Outlier(*fields) for fields in zip(*columns, strict=True))
