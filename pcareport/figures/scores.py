"""The rows on PC1 and PC2."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.presentation.content import Content
from pcareport.support.arrays import Ints

_ALL_NAMED = 60
_FLAGGED_NAMED = 12


def scores(content: Content) -> ggplot:
    scatter = Scatter(Cloud.of(content))
    scatter.outline_groups(content.display.ellipse_groups, content.display.hull_groups)
    scatter.ring_flagged("Flagged as an outlier", content.analysis.rows.scored.outlier_count)
    scatter.name_rows(_worth_naming(content, scatter))
    return scatter.plot(
        (component_title(content.analysis.axes, 0), component_title(content.analysis.axes, 1)), 245
    )


def extremes(content: Content, scatter: Scatter, count: int) -> Ints:
    """The rows at each end of each axis. None for a sample, whose ends are not those of the table."""
    values = scatter.values
    order = np.argsort(values[:, np.ptp(values, axis=0) > 0], axis=0, kind="stable")
    ends = np.hstack([order[:count], order[::-1][:count]]).ravel()
    return ends if len(values) == content.analysis.table.rows_used else ends[:0]


def _worth_naming(content: Content, scatter: Scatter) -> Ints:
    cloud = scatter.cloud
    named = [
        cloud.worst[:_FLAGGED_NAMED],
        extremes(content, scatter, 2 if cloud.has_ids else 1),
    ]
    if cloud.has_ids and len(cloud) <= _ALL_NAMED:
        distance = np.linalg.norm(scatter.values / np.ptp(scatter.limits, axis=1), axis=1)
        named.append(np.argsort(-distance, kind="stable"))
    return np.concatenate(named)
