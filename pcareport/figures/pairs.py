"""The featured variables against one another, with their correlations."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.matrix import Matrix
from pcareport.figures.kit.sheet import Frame, widest
from pcareport.figures.kit.styles import OF_GROUP, Pen, Type
from pcareport.figures.kit.wording import decimal, shorten_all
from pcareport.figures.theme import RULE, WHITE, blend, signed
from pcareport.presentation.content import Content
from pcareport.support.arrays import Floats

_MOST_GROUPS = 5


def pairs(content: Content) -> ggplot:
    relationships = content.analysis.structure.relationships
    featured = relationships.featured
    names = [content.label_with_unit(content.analysis.variables[variable]) for variable in featured]
    matrix = Matrix(Cloud.of(content), [f"x{at}" for at in range(len(featured))], names, names_on_top=True)
    overall = _overall(content)
    within = relationships.within_groups[
        : len(content.analysis.levels) * (1 < len(content.analysis.levels) <= _MOST_GROUPS)
    ]
    for column in range(len(featured)):
        for row in range(column):
            _correlations(matrix, matrix.cell(row, column), overall[row, column], within[:, row, column])
    return matrix.plot()


def _overall(content: Content) -> Floats:
    """From the report's table, or the same moments where that lacks a featured variable."""
    relationships = content.analysis.structure.relationships
    featured, tabulated = relationships.featured, relationships.tabulated
    if np.isin(featured, tabulated).all():
        at = np.searchsorted(tabulated, featured)
        return np.asarray(relationships.correlation[np.ix_(at, at)])
    if content.analysis.structure.moments is not None:
        return np.asarray(content.analysis.structure.moments.correlation[np.ix_(featured, featured)])
    # A wide table has no moments, but all of its rows are kept.
    return np.asarray(content.analysis.rows.scored.points[[f"x{at}" for at in range(len(featured))]].corr())


def _correlations(matrix: Matrix, frame: Frame, overall: float, within: Floats) -> None:
    sheet = matrix.sheet
    sheet.fill(frame, Pen(RULE, 0.6, blend(WHITE, signed(overall), 0.16 * abs(np.nan_to_num(overall)))))
    size = 8 if frame.width > 80 else 7
    pitch = min(size + 2.5, (frame.height - 18) / max(len(within), 1))
    top = frame.middle - len(within) * pitch / 2
    sheet.text(frame.centre, top - bool(len(within)), f"r = {_value(overall)}", Type(size + 2, bold=True))
    name, value = (Type(min(size, pitch), OF_GROUP, side) for side in ("left", "right"))
    names = shorten_all(matrix.cloud.groups.names[: len(within)], frame.width - 8 - 2.9 * size, name.size)
    half = min(widest(names, name) + 3.6 * size, frame.width - 8) / 2
    for member, correlation in enumerate(within):
        y = top + 1.5 + (member + 1) * pitch
        sheet.text(frame.centre - half, y, names[member], name, member)
        sheet.text(frame.centre + half, y, _value(correlation), value, member)


def _value(correlation: float) -> str:
    return "–" if np.isnan(correlation) else decimal(correlation)
