"""A table, its report, and what plain pandas makes of the table under the report's plan."""

import html
import re
from functools import cached_property

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.document.context import Context
from tests.claims.polychoric import polychoric, smoothed

STEPS = {
    "none": lambda x: x,
    "diff": lambda x: x,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "hellinger": lambda x: np.sqrt(x.div(x.sum(axis=1), axis=0)),
    "snv": lambda x: x.sub(x.mean(axis=1), axis=0).div(x.std(axis=1), axis=0),
}
TRUTHS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def plain(markdown):
    return re.sub(r"[*\u2060\u200b]", "", html.unescape(markdown))


def numbers(cells):
    if not pd.api.types.is_numeric_dtype(cells):
        cells = cells.map(lambda cell: TRUTHS.get(str(cell).lower(), str(cell).removesuffix("%")))
    return pd.to_numeric(cells, errors="coerce") * 1.0


def labels(cells):
    return cells.map(
        lambda cell: f"{cell:.12g}" if isinstance(cell, float) else str(cell), na_action="ignore"
    )


def rank_correlation(first, second):
    return first.rank().corr(second.rank())


def fit(target, *columns, weights=None):
    """R squared, in the rows without gaps."""
    rows = pd.concat([target, *columns], axis=1).dropna().astype(float)
    own = np.ones(len(rows)) if weights is None else weights[rows.index].to_numpy()
    rows = (rows.to_numpy() - np.average(rows, axis=0, weights=own)) * np.sqrt(own[:, None])
    left = rows[:, 0] - rows[:, 1:] @ np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0]
    return 1 - (left**2).sum() / (rows[:, 0] ** 2).sum()


def are_highest(names, values, slack=1e-9):
    """Whether no other entry passes one of these."""
    return not values.drop(names).max() > values[names].min() + slack


class Case:
    """Rows are indexed by their numbers in the file. `meant` is the table, where the file only encodes it."""

    def __init__(self, path, meant=None, before=None, **options):
        self.path, self.options, self.before = path, options, before
        self.results = pcareport.analyze(path, **options)
        self.plan = self.results.analysis.table.plan
        self.file = pd.read_csv(path).rename(index=lambda row: row + 1)
        self.input = self.file if meant is None else meant.set_axis(range(1, len(meant) + 1))
        self.variables = list(self.results.variables)
        self.is_matrix = bool(self.results.finding("matrix_read"))
        self.is_scaled = options.get("scale", True)
        self.correlation = options.get("correlation", "pearson")
        self.time, self.unit = list(self.plan.table.time or ()), list(self.plan.table.unit or ())
        self.steps = options.get("transform", "none").split(",")
        self.of_changes = bool(self.plan.table.changes) or "diff" in self.steps

    @cached_property
    def _context(self):
        return Context(self.results)

    def says(self, claim):
        return plain(self._context.say(claim))

    # The table.

    @cached_property
    def used(self):
        return self.results.scores.index

    @cached_property
    def cells(self):
        return self.input.loc[self.used]

    @cached_property
    def names(self):
        columns = self.plan.table.row_names or self.results.columns.query("role == 'id'").index
        parts = [labels(self.input[name]) for name in columns]
        return pd.concat(parts, axis=1).fillna("").agg(" ".join, axis=1) if parts else None

    def rows_called(self, name):
        rows = [name] if isinstance(name, int) else self.used[self.names[self.used] == name]
        assert len(rows), name
        return list(rows)

    def written(self, name):
        """As numbers, in all rows."""
        entry, values = self.plan.columns[name], numbers(self.input[name])
        values = values.mask(values.isin(entry.gaps or ()))
        return values / numbers(self.input[entry.per]).replace(0, np.nan) if entry.per else values

    def rescaled(self, name):
        entry = self.plan.columns[name]
        return STEPS[entry.transform or "none"](self.written(name) + (entry.plus or 0))

    def category(self, name):
        """With the labels of the report, which may pool or mask the file's."""
        cells = labels(self.cells[name])
        for one in getattr(self.results.finding("rare_levels_pooled"), "columns", ()):
            if one.column == name:
                cells = cells.mask(cells.isin(one.levels), one.pool)
        if name in getattr(self.results.finding("labels_masked"), "columns", ()):
            cells = cells.map({old: f"Masked {at}" for at, old in enumerate(cells.value_counts().index, 1)})
        return cells

    @cached_property
    def categories(self):
        return [name for name in self.variables if self.plan.columns[name].kind == "category"]

    @cached_property
    def levels(self):
        """The numeric variables of all rows, before any differences are taken."""
        own = {name: self.rescaled(name) for name in self.variables if name not in self.categories}
        frame = pd.DataFrame(own, self.input.index)
        for step in self.steps:
            frame = STEPS[step](frame)
        return frame

    @cached_property
    def when(self):
        if len(self.time) > 1:
            parts = self.input[self.time].rename(columns=str.lower)
            return pd.to_datetime(parts.assign(day=parts.get("day", 1)))
        times = self.input[self.time[0]] if self.time else self.input.index.to_series()
        return times if pd.api.types.is_numeric_dtype(times) else pd.to_datetime(times, format="mixed")

    @cached_property
    def who(self):
        return self.input.groupby(self.unit).ngroup() if self.unit else pd.Series(0, self.input.index)

    def changes(self, values):
        return values.loc[self.when.sort_values(kind="stable").index].groupby(self.who).diff().sort_index()

    def analysed(self, values):
        return (self.changes(values) if self.of_changes else values).loc[self.used]

    @cached_property
    def values(self):
        """What is decomposed: the numbers, and 0 or 1 for each level of a category."""
        each = [
            pd.get_dummies(cells, prefix=name, prefix_sep=": ", dtype=float).mask(cells.isna())
            for name in self.categories
            for cells in [self.category(name)]
        ]
        return pd.concat([self.analysed(self.levels), *each], axis=1)

    @cached_property
    def weights(self):
        found = self.results.columns.query("role == 'weight'").index
        return self.cells[found[0]] * 1.0 if len(found) else pd.Series(1.0, self.used)

    @cached_property
    def slack(self):
        """For a share or a correlation. Gaps are filled in another way here."""
        if self.is_matrix:
            return 0.05 if self.results.finding("matrix_mended") else 1e-6
        if self.correlation == "polychoric":
            return 1e-3
        gaps = self.values.isna().mean().max()
        return 0.01 + min(gaps, 0.03 + gaps / 4) if gaps else 1e-6

    def about(self, value):
        return pytest.approx(value, abs=self.slack)

    # Statistics, with the rows' weights.

    def mean(self, values):
        weights = self.weights[values.dropna().index]
        return (values * weights).sum() / weights.sum()

    def means(self, values, groups):
        weights = self.weights.reindex(values.index, fill_value=1).where(values.notna())
        return ((values * weights).groupby(groups).sum() / weights.groupby(groups).sum()).dropna()

    def r(self, first, second):
        pair = pd.concat([first, second], axis=1).dropna()
        matrix = np.cov(pair.to_numpy(float).T, aweights=self.weights[pair.index])
        return matrix[0, 1] / np.sqrt(matrix[0, 0] * matrix[1, 1])

    def within(self, values, groups):
        return values - groups.map(self.means(values, groups))

    def eta2(self, values, groups):
        values = values[values.notna() & groups.notna()]
        left = self.within(values, groups[values.index])
        return 1 - self.mean(left**2) / self.mean((values - self.mean(values)) ** 2)

    def is_median(self, value, values):
        values, error = values.dropna(), 1e-9 * values.abs().max()
        weights = self.weights.reindex(values.index, fill_value=1)
        if weights.nunique() == 1:
            return abs(values.median() - value) <= error
        sides = weights[values < value - error].sum(), weights[values > value + error].sum()
        return max(sides) <= weights.sum() / 2 + 1e-9

    def end(self, scores, share):
        """The rows in the lowest share of these scores."""
        scores = scores.round(9)
        if self.weights.nunique() == 1:
            return scores.index[scores <= scores.quantile(share)]
        cut = np.quantile(scores, share, weights=self.weights, method="inverted_cdf")
        return scores.index[scores <= cut]

    # The components.

    def standardised(self, values, scaled=None):
        """A level is divided by the root of its share, as in correspondence analysis."""
        weights = values.notna().mul(self.weights.reindex(values.index, fill_value=1), axis=0)
        means = (values * weights).sum() / weights.sum()
        variances = ((values - means) ** 2 * weights).sum() / weights.sum()
        if not (self.is_scaled if scaled is None else scaled):
            return values - means
        return (values - means) / np.sqrt(variances.where(values.columns.isin(self.levels), means))

    def pca(self, values, scaled=None):
        """The shares and the scores. With gaps, covariances are pairwise."""
        z = self.standardised(values, scaled)
        weights = self.weights.reindex(values.index, fill_value=1).to_numpy()[:, None]
        filled, seen = z.fillna(0).to_numpy(), z.notna().to_numpy() * 1.0
        sizes, vectors = np.linalg.eigh(
            (filled * weights).T @ filled / ((seen * weights).T @ seen).clip(1e-9)
        )
        scores = pd.DataFrame(filled @ vectors[:, ::-1], values.index, range(1, len(sizes) + 1))
        return pd.Series(sizes[::-1] / sizes.sum(), scores.columns), scores

    @cached_property
    def as_scored(self):
        return self.values.rank() if self.correlation == "spearman" else self.values

    @cached_property
    def is_from_matrix(self):
        return self.is_matrix or self.correlation == "polychoric"

    @cached_property
    def own(self):
        shares, scores = self.pca(self.as_scored)
        if self.correlation == "polychoric":
            scores = self.standardised(self.values) @ np.linalg.eigh(self.between)[1][:, ::-1]
            return shares, scores.set_axis(shares.index, axis=1)
        if self.before is None:
            return shares, scores
        # A batch's components take the order of the baseline's.
        order = self.results.variance.proportion.rank(ascending=False, method="first").astype(int).tolist()
        numbered = range(1, len(order) + 1)
        return shares[order].set_axis(numbered), scores[order].set_axis(numbered, axis=1)

    @cached_property
    def unsmoothed(self):
        return self.values.corr(polychoric)

    @cached_property
    def between(self):
        """The correlations of the variables."""
        if self.is_matrix:
            matrix = self.file.set_index(self.file.columns[0]).loc[self.variables, self.variables]
            return matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
        if self.correlation == "polychoric":
            return smoothed(self.unsmoothed)
        if self.weights.nunique() == 1:
            return self.as_scored.corr()
        return self.values.apply(lambda one: self.values.apply(self.r, args=[one]))

    @cached_property
    def shares(self):
        """Of the unrotated components, from 1."""
        if not self.is_from_matrix:
            return self.own[0]
        sizes = np.linalg.eigvalsh(self.between)[::-1]
        return pd.Series(sizes / sizes.sum(), range(1, len(sizes) + 1))

    @cached_property
    def scores(self):
        """The report's, by component. Those that it does not list are computed here."""
        given = self.results.scores.filter(regex=r"^batch_.C\d" if self.before is not None else r"^[PR]C\d+$")
        given = given.set_axis(range(1, given.shape[1] + 1), axis=1)
        if self.options.get("rotate"):
            return given
        theirs = self.standardised(self.values).fillna(0) @ self.results.eigenvectors.loc[self.values.columns]
        later = self.own[1].iloc[:, given.shape[1] : theirs.shape[1]]
        signs = np.sign((later * theirs.to_numpy()[:, given.shape[1] :]).sum())
        return given.join(later * signs)

    def correlations(self, component):
        """Of each variable with it."""
        if not self.is_from_matrix:
            return self.as_scored.apply(self.r, args=[self.scores[component]])
        sizes, vectors = np.linalg.eigh(self.between)
        own = pd.Series(vectors[:, -component] * np.sqrt(sizes[-component]), self.variables)
        return own * np.sign(own @ self.results.correlations.iloc[:, component - 1])

    def held(self, components):
        """The share of each variable's variation that these components hold."""
        own = pd.concat(map(self.correlations, components), axis=1)
        if not self.options.get("rotate"):
            return (own**2).sum(axis=1)
        return (own @ np.linalg.inv(self.scores[components].corr()) * own.to_numpy()).sum(axis=1)

    def share(self, components):
        if not self.options.get("rotate"):
            return self.shares[components].sum()
        return np.average(self.held(components), weights=self.standardised(self.values).var())

    def agreement(self, component, values, scaled=None):
        """Of its scores with those of the most similar component of other values."""
        return (
            self.pca(values, scaled)[1]
            .iloc[:, : component + 5]
            .apply(self.r, args=[self.scores[component]])
            .abs()
            .max()
        )

    def excess(self, component=1, values=None, scaled=None, of_rest=True):
        """Its share over the 95th percentile of that in shuffled columns. Above 1, it is beyond chance."""
        rng = np.random.default_rng(0)
        z = self.standardised(self.values if values is None else values, scaled).fillna(0)
        owners = [name if name in self.levels else name.partition(": ")[0] for name in z]
        blocks = [block.to_numpy().T for _, block in z.T.groupby(owners)]
        root = np.sqrt(self.weights.reindex(z.index, fill_value=1).to_numpy()[:, None])

        def share(parts):
            sizes = np.linalg.svd(np.hstack(parts) * root, compute_uv=False) ** 2
            return sizes[component - 1] / sizes[(component - 1) * of_rest :].sum()

        null = [share([rng.permutation(block) for block in blocks]) for _ in range(40)]
        return share(blocks) / np.quantile(null, 0.95)

    @property
    def is_independent(self):
        """Whether shuffling the rows is a fair test."""
        if self.is_matrix or self.time or self.unit or self.weights.nunique() > 1:
            return False
        return not self.results.finding("constant_row_sum")

    @property
    def usual(self):
        """The rows that the report does not call unusual."""
        return self.used[~self.results.scores.filter(regex="outlier$").iloc[:, -1].to_numpy(bool)]
