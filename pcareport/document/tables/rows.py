"""Tables of rows and groups in the new coordinates."""

from functools import cached_property
from typing import Any

import numpy as np

from pcareport.document.tables.base import Base, TextTable, headers
from pcareport.findings.changes import RowBeyond, RowsBeyondLimits
from pcareport.findings.groups import GroupsCompared, Pair
from pcareport.findings.outliers import FlaggedRow, described_outlier

_MOST_WORKED = 14
_MOST_OUTLIERS = 12
_MOST_GROUPS = 25
_MOST_PAIRS = 6


class RowTables(Base):
    @cached_property
    def contributing_rows(self) -> TextTable:
        """The rows that shape PC1 most."""
        ends = self._rows.scored.ends[: 0 if self._anonymous else None]
        top = ends.loc[
            ends[self._solution.name(0)].abs().sort_values(ascending=False, kind="stable").index[:3]
        ]
        shares, held = self._rows.contributions(top)[:, :2], self._rows.cos2(top)[:, :2]
        who = self._who(top["id"].fillna(top["row"].astype(str)), top["group"])
        rows = [
            [*row, *map(self._numerals.percent, shares[at]), *map(self._numerals.fixed, held[at])]
            for at, row in enumerate(who)
        ]
        return TextTable(self._solution.names[:2], rows)

    @cached_property
    def first_scores(self) -> TextTable:
        components, head = (
            [at for at in self._tabulated_components if at < self._solution.count],
            self._rows.head,
        )
        if head is None:
            return TextTable(headers(self._solution, components), [])
        scores = self._analysis.model.place(head.values).scores
        cells = [self._scores(scores[:, component], component) for component in components]
        return TextTable(headers(self._solution, components), self._beside_first_rows(cells))

    @cached_property
    def worked(self) -> dict[str, Any]:
        """One row taken from its values to its first two scores."""
        head, axes = self._rows.head, self._solution
        assert head is not None
        index = int(np.isnan(head.values).sum(axis=1).argmin())
        model = self._analysis.model
        values = model.as_scored(model.imputer.fill(head.values[index : index + 1]))[0]
        z = (values - axes.center) / axes.scale
        parts = z[:, None] * axes.coefficients[:, :2]
        shown = np.arange(len(z))
        if len(z) > _MOST_WORKED:
            shown = np.sort(np.argsort(-np.abs(parts[:, 0]), kind="stable")[: _MOST_WORKED // 2])
        rows = []
        for at in shown:
            value, mean, sd = self._numerals.aligned(
                [values[at], axes.center[at], axes.scale[at]], 3, axes.sd[at]
            )
            steps = (
                [value, mean, sd, self._numerals.fixed(z[at])]
                if axes.scaled
                else [value, mean, self._numerals.number(z[at])]
            )
            products = [
                (
                    self._numerals.fixed(axes.coefficients[at, component], 3),
                    *self._scores([parts[at, component]], component),
                )
                for component in range(2)
            ]
            rows.append([*self._labels([at]), *steps, *products[0], *products[1]])
        totals, rest = parts.sum(axis=0), np.delete(parts, shown, axis=0).sum(axis=0)
        return {
            "name": head.names()[index],
            "filled": bool(np.isnan(head.values[index]).any()),
            "rows": rows,
            "others": len(z) - len(shown),
            "rest": [self._scores([rest[component]], component)[0] for component in range(2)],
            "scores": [self._scores([totals[component]], component)[0] for component in range(2)],
        }

    @cached_property
    def group_means(self) -> TextTable:
        association, components = self._rows.associations[0], self._display.components
        shown = np.sort(np.argsort(-association.counts, kind="stable")[:_MOST_GROUPS])
        cells = [self._scores(association.means[shown, component], component) for component in components]
        rows = [
            [self._analysis.levels[level], self._numerals.whole(association.counts[level]), *means]
            for level, *means in zip(shown, *cells, strict=True)
        ]
        return TextTable(headers(self._solution, components), rows, len(shown) < len(self._analysis.levels))

    @cached_property
    def group_effects(self) -> list[str]:
        return list(
            map(self._numerals.percent, self._rows.associations[0].strength[list(self._display.components)])
        )

    @cached_property
    def overlaps(self) -> list[Pair]:
        compared = self._content.find(GroupsCompared)
        return compared.pairs[:_MOST_PAIRS] if compared else []

    @cached_property
    def outliers(self) -> list[FlaggedRow]:
        listed = self._rows.scored.outliers[: 0 if self._anonymous else _MOST_OUTLIERS]
        return [described_outlier(self._analysis, row) for row in listed]

    @cached_property
    def omits_beyond(self) -> bool:
        return bool((found := self._content.find(RowsBeyondLimits)) and found.count > len(self.beyond))

    @cached_property
    def beyond(self) -> list[RowBeyond]:
        found = self._content.find(RowsBeyondLimits)
        return found.rows[:_MOST_OUTLIERS] if found else []

    @cached_property
    def placed(self) -> TextTable:
        """Every row of a small batch, with its first scores and its two statistics."""
        points = self._rows.scored.points
        who = self._who(points["id"].fillna(points["row"].astype(str)), points["group"])
        cells = [self._scores(points[self._solution.name(at)], at) for at in range(2)]
        cells += [
            [self._numerals.number(value**2) for value in points[name]]
            for name in ("score_distance", "orthogonal_distance")
        ]
        return TextTable(
            self._solution.names[:2], [[*row, *own] for row, *own in zip(who, *cells, strict=True)]
        )

    @property
    def outliers_are_partial(self) -> bool:
        return len(self.outliers) < self._rows.scored.outlier_count

    @property
    def outliers_use_expected(self) -> bool:
        return any(row.relative and not row.spread_out for row in self.outliers)

    @property
    def overlaps_are_partial(self) -> bool:
        return len(self.overlaps) < len(self._rows.overlaps)

    @property
    def overlaps_are_sampled(self) -> bool:
        return any(pair.sampled for pair in self.overlaps)
