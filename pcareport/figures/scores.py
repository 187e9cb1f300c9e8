"""The rows on PC1 and PC2."""

import numpy as np
from plotnine import ggplot

from pcareport.arrays import Ints
from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.results import Results

_ALL_NAMED = 60
_FLAGGED_NAMED = 12
_AT_EACH_END = 2


def scores(results: Results) -> ggplot:
    scatter = Scatter(Cloud.of(results))
    scatter.outline_groups(results.display.ellipse_groups, results.display.hull_groups)
    scatter.ring_flagged("Flagged as an outlier")
    scatter.name_rows(_worth_naming(results, scatter))
    return scatter.plot((component_title(results.axes, 0), component_title(results.axes, 1)), 295)


def _worth_naming(results: Results, scatter: Scatter) -> Ints:
    cloud, values = scatter.cloud, scatter.values
    flagged = np.searchsorted(
        cloud["row"], [outlier.row for outlier in results.scored.outliers[:_FLAGGED_NAMED]]
    )
    order = np.argsort(values[:, np.ptp(values, axis=0) > 0], axis=0, kind="stable")
    ends = np.hstack([order[:_AT_EACH_END], order[::-1][:_AT_EACH_END]]).ravel()
    if not cloud.has_ids or len(cloud) > _ALL_NAMED:
        return np.concatenate([flagged, ends if cloud.has_ids else ends[: len(ends) // _AT_EACH_END]])
    outermost = np.argsort(-np.linalg.norm(values / np.ptp(scatter.limits, axis=1), axis=1), kind="stable")
    return np.concatenate([flagged, ends, outermost])
