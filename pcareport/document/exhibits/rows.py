"""Tables of rows and groups in the new coordinates."""

from functools import cached_property
from typing import Any

import numpy as np

from pcareport.document.exhibits.base import Base, Exhibit
from pcareport.findings.outliers import described_outlier
from pcareport.presentation.numerals import aligned, fixed, number, percent
from pcareport.stats.model.fitted import component_names

_MOST_WORKED = 14
_MOST_OUTLIERS = 12
_MOST_GROUPS = 25


class RowExhibits(Base):
    @cached_property
    def contributing_rows(self) -> Exhibit:
        """The rows that shape PC1 most."""
        content = self._content
        ends = content.analysis.rows.scored.ends[: 0 if content.analysis.options.anonymous else None]
        top = ends.loc[ends["PC1"].abs().sort_values(ascending=False, kind="stable").index[:3]]
        squares = top[["PC1", "PC2"]].to_numpy() ** 2
        shares = squares / np.maximum(content.analysis.rows.scored.score_squares[:2], 1e-300)
        held = squares / np.maximum(top[["squared_length"]].to_numpy(), 1e-300)
        rows = [
            [*who, *map(percent, share), *map(fixed, cos2)]
            for who, share, cos2 in zip(self._who(top), shares, held, strict=True)
        ]
        return Exhibit(component_names(2), rows)

    @cached_property
    def first_scores(self) -> Exhibit:
        content, count = self._content, self._tabulated_components
        if content.analysis.rows.head is None:
            return Exhibit(component_names(count), [])
        who, scores = (
            self._who_is_first,
            content.analysis.model.place(content.analysis.rows.head.values).scores,
        )
        cells = [self._scores(scores[:, component], component) for component in range(count)]
        return Exhibit(
            component_names(count), [[*row, *values] for row, *values in zip(who, *cells, strict=True)]
        )

    @cached_property
    def worked(self) -> dict[str, Any]:
        """One row taken from its values to its first two scores."""
        content, head, axes = self._content, self._content.analysis.rows.head, self._content.analysis.axes
        assert head is not None
        index = int(np.isnan(head.values).sum(axis=1).argmin())
        values = content.analysis.model.imputer.fill(head.values[index : index + 1])[0]
        z = (values - axes.center) / axes.scale
        parts = z[:, None] * axes.eigenvectors[:, :2]
        shown = np.arange(len(z))
        if len(z) > _MOST_WORKED:
            shown = np.sort(np.argsort(-np.abs(parts[:, 0]), kind="stable")[: _MOST_WORKED // 2])
        rows = []
        for at in shown:
            value, mean, sd = aligned([values[at], axes.center[at], axes.sd[at]], 3, axes.sd[at])
            steps = [value, mean, sd, fixed(z[at])] if axes.scaled else [value, mean, number(z[at])]
            products = [
                (fixed(axes.eigenvectors[at, component], 3), *self._scores([parts[at, component]], component))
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
            "largest_part": content.analysis.variables[int(np.abs(parts[:, 0]).argmax())],
        }

    @cached_property
    def group_means(self) -> Exhibit:
        content = self._content
        association, count = content.analysis.rows.associations[0], content.display.panels
        shown = np.sort(np.argsort(-association.counts, kind="stable")[:_MOST_GROUPS])
        cells = [self._scores(association.means[shown, component], component) for component in range(count)]
        rows = [
            [content.analysis.levels[level], f"{association.counts[level]:,}", *means]
            for level, *means in zip(shown, *cells, strict=True)
        ]
        return Exhibit(component_names(count), rows, len(shown) < len(content.analysis.levels))

    @cached_property
    def outliers(self) -> list[dict[str, Any]]:
        listed = self._content.analysis.rows.scored.outliers[
            : 0 if self._content.analysis.options.anonymous else _MOST_OUTLIERS
        ]
        return [described_outlier(self._content.analysis, row) for row in listed]
