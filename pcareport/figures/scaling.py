"""The weights of PC1 and PC2, with and without standardising."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.curves import Curve, draw_curves
from pcareport.figures.kit.key import Key
from pcareport.figures.kit.rows import UNIT_RANGE, Rows
from pcareport.figures.kit.sheet import Sheet
from pcareport.figures.kit.wording import component_heading
from pcareport.presentation.content import Content
from pcareport.support.arrays import Floats, Ints

_MOST_VARIABLES = 14


def scaling(content: Content) -> ggplot:
    main = content.analysis.axes.eigenvectors[:, :2]
    headings, columns = [], {}
    for name, axes in zip(("Standardised", "Unscaled"), content.analysis.both_scalings, strict=True):
        for at in range(2):
            weights = axes.eigenvectors[:, at]
            columns[f"{name} PC{at + 1}"] = -weights if weights @ main[:, at] < 0 else weights
            headings.append(f"{name}\n{component_heading(at, axes.proportion[at])}")
    data = pd.DataFrame(columns, pd.Index(content.analysis.variables, name="variable"))

    sheet = Sheet()
    if content.analysis.structure.ordered:
        curves = [
            Curve(heading.replace("\n", ": "), weights)
            for heading, weights in zip(headings, columns.values(), strict=True)
        ]
        height = draw_curves(
            sheet, [curves[0::2], curves[1::2]], [content.label(name) for name in data.index]
        )
        return sheet.plot(data, height, Key())
    data = data.iloc[_heaviest(data.to_numpy(), int(content.analysis.axes.sd.argmax()))]
    # Among thousands of variables every weight is small.
    largest = np.abs(data.to_numpy()).max()
    reach = next(reach for reach in (0.02, 0.05, 0.1, 0.2, 1) if reach >= min(largest, 1))
    limits = [(UNIT_RANGE[0] * reach, UNIT_RANGE[1] * reach)] * len(headings)
    rows = Rows(sheet, [content.label(name) for name in data.index], headings, limits)
    for frame, weights in zip(rows.frames, data.to_numpy().T, strict=True):
        rows.signed_bars(frame, weights)
    rows.title("Weight of the variable in the component")
    return sheet.plot(data, rows.height, Key())


def _heaviest(weights: Floats, widest: int) -> Ints:
    """The variable with the largest spread, then each panel in turn names its heaviest. In file order."""
    turns = np.argsort(-np.abs(weights).round(9), axis=0, kind="stable")[:_MOST_VARIABLES].ravel().tolist()
    return np.sort(list(dict.fromkeys([widest, *turns]))[:_MOST_VARIABLES])
