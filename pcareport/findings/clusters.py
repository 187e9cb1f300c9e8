"""The clusters of rows, and what sets each apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, basis, named, sampled_clusters
from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding, Record


class Cluster(Record):
    number: int
    share: float
    high: list[str]
    high_count: int
    low: list[str]
    low_count: int
    levels: list[str]
    """Those that are much commoner in it."""


class ClustersFound(Finding):
    clusters: list[Cluster]
    column: str | None
    """A category, or a variable with two values, whose levels they nearly are."""


class NoClusters(Finding):
    stepped: bool
    """Whether the rows do fall apart, but only by the few values of one variable."""


def judge_clusters(analysis: Analysis) -> Iterator[Finding]:
    if analysis.rows.clusters:
        yield _clusters(analysis)


def _clusters(analysis: Analysis) -> Finding:
    clusters = analysis.rows.clusters
    assert clusters is not None
    if not clusters.count:
        typical = analysis.table.rows_used - analysis.rows.scored.outlier_count
        return NoClusters(clusters.stepped, sample=clusters.rows if clusters.rows < typical else None)
    described = []
    for number, (share, profile) in enumerate(zip(clusters.shares, clusters.profiles, strict=True), start=1):
        traits = np.argsort(-np.abs(profile), kind="stable")
        # The largest cluster holds the overall mean near itself, so judge each against the other rows.
        marked = traits[np.abs(profile[traits]) / (1 - share) >= rules.CLUSTER_TRAIT]
        is_level = analysis.axes.encoding.is_level[marked]
        high, low = marked[(profile[marked] > 0) & ~is_level], marked[(profile[marked] < 0) & ~is_level]
        levels = named(analysis, marked[(profile[marked] > 0) & is_level][:MOST_NAMED])
        highs, lows = named(analysis, high[:MOST_NAMED]), named(analysis, low[:MOST_NAMED])
        described.append(Cluster(number, share, highs, len(high), lows, len(low), levels))
    return ClustersFound(described, _coinciding(analysis), sample=basis(analysis, analysis.rows.sample_rows))


def _coinciding(analysis: Analysis) -> str | None:
    clusters, scored = analysis.rows.clusters, analysis.rows.scored
    assert clusters is not None
    sampled, members = sampled_clusters(analysis)
    columns = {
        one.name: scored.observed(analysis.table, one.name)[sampled] for one in analysis.table.categories
    }
    sample, flags = scored.sample, analysis.rows.margins.two_valued & ~analysis.axes.encoding.is_level
    places = pd.Index(sample.rows).get_indexer(pd.Index(scored.points["row"][sampled]))
    columns |= {analysis.terms[at]: sample.values[places, at] for at in np.flatnonzero(flags)[:MOST_NAMED]}
    for name, values in columns.items():
        counts = pd.crosstab(members, values).to_numpy()
        if (
            min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) >= rules.WHOLE_LEVEL * counts.sum()
            and len(set(counts.argmax(axis=1))) == clusters.count
        ):
            return name
    return None
