"""All the correlations between the variables."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.key import Key
from pcareport.figures.kit.sheet import Frame, Sheet, widest
from pcareport.figures.kit.styles import Type
from pcareport.figures.kit.tiles import draw_colour_bar, draw_tiles, on_tile
from pcareport.figures.kit.wording import decimal, shorten_all, significant
from pcareport.figures.theme import MARGIN, SMALL_SIZE, WIDTH
from pcareport.presentation.content import Content

_BAR = 54
_MOST_PRINTED = 14


def heatmap(content: Content) -> ggplot:
    assert content.analysis.structure.moments is not None
    correlation, count = content.analysis.structure.moments.correlation, len(content.analysis.variables)
    printed = count <= _MOST_PRINTED
    longest = 100 if count <= 30 else 56
    style = Type(min(SMALL_SIZE, round((WIDTH - _BAR - longest) / count * 0.92, 1)), align="right")
    names = shorten_all([content.label(name) for name in content.analysis.variables], longest, style.size)
    margin = MARGIN + widest(names, style) + 4
    across = min((WIDTH - _BAR - margin) / count, 38 if printed else max(13, 300 / count))
    down = min(across, 19 if printed else max(11, 250 / count))
    frame = Frame(margin + (WIDTH - _BAR - margin - across * count) / 2, MARGIN, across * count, down * count)

    sheet = Sheet()
    columns, rows = draw_tiles(sheet, frame, correlation)
    angle = 0 if widest(names, style) < across - 2 else 45 if across > 14 else 90
    below = replace(style, angle=angle) if angle else replace(style, align="center", rise=-3)
    for name, x, y in zip(names, columns, rows, strict=True):
        sheet.text(frame.left - 4, y, name, style)
        sheet.text(x, frame.bottom + 5, name, below)
    for row, column in permutations(range(count if printed else 0), 2):
        value = float(correlation[row, column])
        sheet.text(columns[column], rows[row], decimal(value), on_tile(value, 7.5 if across > 26 else 7))
    bar = Frame(frame.right + 12, frame.top, 7, min(frame.height, 120), up=(-1, 1))
    draw_colour_bar(sheet, bar, np.linspace(-1, 1, 5), significant, "Correlation")

    data = pd.DataFrame(
        correlation, pd.Index(content.analysis.variables, name="variable"), list(content.analysis.variables)
    )
    return sheet.plot(data, frame.bottom + 14 + widest(names, style) * np.sin(np.radians(angle)), Key())
