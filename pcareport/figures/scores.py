"""The rows on PC1 and PC2."""

import numpy as np
from plotnine import ggplot

from pcareport.arrays import Ints
from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.results import Results

_ALL_NAMED = 60
_FLAGGED_NAMED = 12


def scores(results: Results) -> ggplot:
    scatter = Scatter(Cloud.of(results))
    scatter.outline_groups(results.display.ellipse_groups, results.display.hull_groups)
    scatter.ring_flagged("Flagged as an outlier", results.scored.outlier_count)
    scatter.name_rows(_worth_naming(results, scatter))
    return scatter.plot((component_title(results.axes, 0), component_title(results.axes, 1)), 245)


def extremes(results: Results, scatter: Scatter, count: int) -> Ints:
    """The rows at each end of each axis. None for a sample, whose ends are not those of the table."""
    values = scatter.values
    order = np.argsort(values[:, np.ptp(values, axis=0) > 0], axis=0, kind="stable")
    ends = np.hstack([order[:count], order[::-1][:count]]).ravel()
    return ends if len(values) == results.table.rows_used else ends[:0]


def _worth_naming(results: Results, scatter: Scatter) -> Ints:
    cloud = scatter.cloud
    named = [
        cloud.worst[:_FLAGGED_NAMED],
        extremes(results, scatter, 2 if cloud.has_ids else 1),
    ]
    if cloud.has_ids and len(cloud) <= _ALL_NAMED:
        distance = np.linalg.norm(scatter.values / np.ptp(scatter.limits, axis=1), axis=1)
        named.append(np.argsort(-distance, kind="stable"))
    return np.concatenate(named)
