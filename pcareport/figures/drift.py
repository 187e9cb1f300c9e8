"""The new rows on the baseline's plane."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.key import LINE, Entry
from pcareport.figures.kit.outlines import ellipse
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.figures.kit.styles import Pen
from pcareport.figures.theme import INK
from pcareport.presentation.content import Content

_BASELINE = Pen(INK, 0.9, dashed=True)


def drift(content: Content) -> ggplot:
    assert content.analysis.rows.drift is not None
    axes = content.analysis.rows.drift.baseline.axes
    scatter = Scatter(
        Cloud.among(content.analysis.rows.drift.points, content.analysis.rows.drift.baseline.limits, content)
    )
    scatter.outline(ellipse(np.zeros(2), np.diag(axes.variances[:2])), _BASELINE)
    scatter.notes.append(Entry("Would hold 95% of normal baseline rows", LINE, _BASELINE))
    beyond = round((content.analysis.rows.drift.beyond_share or 0) * content.analysis.table.rows_used)
    scatter.ring_flagged("Beyond the baseline’s limits", beyond)
    return scatter.plot((f"Baseline {component_title(axes, 0)}", f"Baseline {component_title(axes, 1)}"), 255)
