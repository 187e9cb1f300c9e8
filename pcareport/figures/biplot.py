"""The rows and the variables' arrows on one plane."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.arrows import named_arrows
from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.key import LINE, Entry
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.figures.kit.styles import Pen
from pcareport.figures.kit.typeface import text_width
from pcareport.figures.kit.wording import significant
from pcareport.figures.theme import INK, TEXT_SIZE, WIDTH
from pcareport.presentation.content import Content

_ARROW = Pen(INK, 0.8)
_PANEL_WIDTH = WIDTH - 40
_PANEL_HEIGHTS = (170, 220)
_AXIS_HEIGHT = 36
_LONGEST_NAME = 88


def biplot(content: Content) -> ggplot:
    display, axes = content.display, content.analysis.axes
    tips = axes.correlations[display.arrow_variables, :2] * display.arrow_scale
    names = [content.label(content.analysis.variables[variable]) for variable in display.arrow_variables]
    scatter = Scatter(Cloud.of(content))
    if not np.ptp(scatter.values[:, 1]):
        scatter.limits = scatter.limits[0], (0, 0)
    scatter.include(np.vstack([tips, [0, 0]]))

    # The labels need room past the arrows' heads, in units that depend on the limits; twice settles it.
    room = np.array([[min(text_width(name, TEXT_SIZE), _LONGEST_NAME) + 8, 18] for name in names])
    heading = tips / np.maximum(np.linalg.norm(tips, axis=1, keepdims=True), np.finfo(float).tiny)
    for _ in range(2):
        unit = (np.ptp(scatter.limits, axis=1) / (_PANEL_WIDTH, _PANEL_HEIGHTS[1])).max()
        scatter.include(tips + np.clip(2 * heading, -1, 1) * room * unit)
    spans, (x, y) = np.ptp(scatter.limits, axis=1), np.mean(scatter.limits, axis=1)
    unit = (spans / (_PANEL_WIDTH, _PANEL_HEIGHTS[1])).max()
    height = max(spans[1] / unit, _PANEL_HEIGHTS[0])
    across, up = _PANEL_WIDTH * unit / 2, height * unit / 2
    scatter.limits = (x - across, x + across), (y - up, y + up)

    scatter.notes.append(Entry(f"Correlations × {significant(display.arrow_scale)}", LINE, _ARROW))
    arrows = named_arrows(scatter.sketch, tips, names, [_ARROW] * len(names), _LONGEST_NAME)
    titles = component_title(axes, 0), component_title(axes, 1)
    return scatter.plot(titles, height + _AXIS_HEIGHT, over=[arrows], faint=True, equal=True)
