"""The new rows on the baseline's plane."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.key import LINE, Entry
from pcareport.figures.kit.outlines import ellipse
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.figures.kit.styles import Pen
from pcareport.figures.theme import INK
from pcareport.results import Results

_BASELINE = Pen(INK, 0.9, dashed=True)


def drift(results: Results) -> ggplot:
    assert results.drift is not None
    axes = results.drift.baseline.axes
    scatter = Scatter(Cloud.among(results.drift.points, results.drift.baseline.screen, results))
    scatter.outline(ellipse(np.zeros(2), np.diag(axes.variances[:2])), _BASELINE)
    scatter.notes.append(Entry("Would hold 95% of normal baseline rows", LINE, _BASELINE))
    beyond = round((results.drift.beyond_share or 0) * results.table.rows_used)
    scatter.ring_flagged("Beyond the baseline’s limits", beyond)
    return scatter.plot((f"Baseline {component_title(axes, 0)}", f"Baseline {component_title(axes, 1)}"), 255)
