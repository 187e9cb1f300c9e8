"""How each variable follows each rotated component."""

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.wording import percent
from pcareport.figures.loadings import correlation_bars
from pcareport.presentation.content import Content

_MOST_AXES = 8
_MOST_VARIABLES = 30


def rotation(content: Content) -> ggplot:
    correlations, stability = content.analysis.rotated_correlations, content.analysis.structure.stability
    assert correlations is not None and content.analysis.structure.rotation is not None
    correlations = correlations[:, :_MOST_AXES]
    home, strength = np.abs(correlations).argmax(axis=1), np.abs(correlations).max(axis=1)
    order = np.lexsort((-strength, home))
    # Each axis in turn gives its strongest, so that none is left without its own variables.
    turn = np.arange(len(order)) - np.searchsorted(home[order], home[order])
    variables = order[np.sort(np.argsort(turn, kind="stable")[:_MOST_VARIABLES])]

    shares = (content.analysis.structure.rotation[:, :_MOST_AXES] ** 2).sum(
        axis=0
    ) / content.analysis.axes.variances.sum()
    separator = " " if len(shares) < 6 else "\n"
    headings = [f"RC{at + 1}{separator}({percent(share)})" for at, share in enumerate(shares)]
    intervals = None if stability is None else stability.rotation_intervals
    return correlation_bars(
        content, variables, headings, correlations, None if intervals is None else intervals[:, :_MOST_AXES]
    )
