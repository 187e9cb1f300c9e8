"""How much of each component the group and the supplementary columns explain."""

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.key import Key
from pcareport.figures.kit.sheet import Frame, Sheet, widest
from pcareport.figures.kit.styles import HEADING, Type
from pcareport.figures.kit.tiles import draw_colour_bar, draw_tiles, on_tile
from pcareport.figures.kit.wording import decimal, shorten_all
from pcareport.figures.theme import MARGIN, MUTED, SMALL_SIZE, TEXT_SIZE, WIDTH
from pcareport.findings.groups import ranked
from pcareport.presentation.content import Content

_MOST_COMPONENTS = 10
_NAME = Type(align="right")
_MEASURE, _BAR = 26, 56


def associations(content: Content) -> ggplot:
    shown = ranked(content.analysis, content.analysis.rows.associations)[: content.display.associations]
    related = (component for found in shown for component in found.real)
    components = sorted({*range(content.display.panels), *related})[:_MOST_COMPONENTS]
    explained = np.array([found.explained[components] for found in shown])
    names = shorten_all(
        [content.label(found.name) for found in shown], 140 if len(components) < 8 else 90, TEXT_SIZE
    )

    margin = MARGIN + widest(names, _NAME) + _MEASURE
    width = min(WIDTH - margin - _BAR, 78 * len(components))
    frame = Frame(
        margin + (WIDTH - margin - _BAR - width) / 2, 17, width, len(shown) * (22 if len(shown) < 9 else 17)
    )
    sheet = Sheet()
    columns, rows = draw_tiles(sheet, frame, explained)
    for x, component in zip(columns, components, strict=True):
        sheet.text(x, 9, f"PC{component + 1}", HEADING)
    for found, name, y in zip(shown, names, rows, strict=True):
        sheet.text(frame.left - _MEASURE, y, name, _NAME)
        sheet.text(frame.left - 4, y, "eta²" if found.categorical else "r", Type(SMALL_SIZE, MUTED, "right"))
        for x, component in zip(columns, components, strict=True):
            real = component in found.real
            label = decimal(found.strength[component]) + "*" * real
            sheet.text(x, y, label, on_tile(found.explained[component], SMALL_SIZE, bold=real))
    bar = Frame(frame.right + 12, 5, 7, float(np.clip(frame.bottom - 5, 68, 110)))
    draw_colour_bar(sheet, bar, np.array([0, 0.5, 1]), "{:.0%}".format, "Variance explained")

    index = pd.Index([found.name for found in shown], name="column")
    data = pd.DataFrame(explained, index, [f"PC{component + 1}" for component in components])
    return sheet.plot(data, max(frame.bottom, bar.bottom) + 4, Key())
