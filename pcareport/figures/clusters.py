"""The rows by cluster, on the retained components."""

from dataclasses import replace

import numpy as np
import pandas as pd
from plotnine import ggplot

from pcareport.figures.kit.cloud import PINNED_NOTE, Cloud, pinned
from pcareport.figures.kit.groups import Groups
from pcareport.figures.kit.key import Entry, Key
from pcareport.figures.kit.panel import panel_plot
from pcareport.figures.kit.scatter import Scatter, component_title
from pcareport.figures.kit.sketch import Sketch
from pcareport.figures.kit.styles import OF_GROUP, Pen
from pcareport.figures.score_pairs import component_matrix
from pcareport.figures.theme import WHITE
from pcareport.presentation.content import Content
from pcareport.stats.model.fitted import component_names

_MOST_COMPONENTS = 4


def clusters(content: Content) -> ggplot:
    cloud = clustered(content)
    if content.analysis.retained == 1:
        return _histogram(content, cloud)
    if content.analysis.retained > 2:
        return component_matrix(content, cloud, min(content.analysis.retained, _MOST_COMPONENTS))
    return Scatter(cloud).plot(
        (component_title(content.analysis.axes, 0), component_title(content.analysis.axes, 1)), 250
    )


def clustered(content: Content) -> Cloud:
    found, cloud = content.analysis.rows.clusters, Cloud.of(content)
    assert found is not None
    groups = Groups.named("", [f"Cluster {number}" for number in range(1, found.count + 1)])
    members = found.assign(cloud.points[component_names(content.analysis.model.scored)].to_numpy())
    return replace(cloud, groups=groups, members=members)


def _histogram(content: Content, cloud: Cloud) -> ggplot:
    limits = cloud.limits(cloud["PC1"], 0.02)
    values, beyond = pinned(cloud["PC1"], limits)
    edges = np.linspace(*limits, int(np.clip(2.5 * np.sqrt(len(cloud)), 15, 70)))
    sketch, below, parts = Sketch(cloud.groups), np.zeros(len(edges) - 1), []
    for member, name in enumerate(cloud.groups.names):
        counts = np.histogram(values[cloud.fair & (cloud.members == member)], edges)[0]
        at = np.flatnonzero(counts)
        sketch.boxes(
            edges[at], below[at], edges[at + 1], (below + counts)[at], Pen(WHITE, 0.4, OF_GROUP), member
        )
        parts.append(pd.DataFrame({"x": (edges[at] + edges[at + 1]) / 2, "y": counts[at], "group": name}))
        below += counts
    counted = "Rows" if cloud.fair.sum() == content.analysis.table.rows_used else "Rows in the sample"
    return panel_plot(
        pd.concat(parts, ignore_index=True),
        sketch.shape_layers(),
        Key(cloud.groups, [Entry(f"{PINNED_NOTE.text}: {beyond.sum():,}")] * bool(beyond.any())),
        (limits, (0, max(below.max() * 1.05, 5))),
        (component_title(content.analysis.axes, 0), counted),
        180,
        groups=cloud.groups,
    )
