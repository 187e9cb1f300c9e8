"""Every figure, by name."""

from collections.abc import Callable

from plotnine import ggplot

from pcareport.figures.associations import associations
from pcareport.figures.biplot import biplot
from pcareport.figures.boxplots import boxplots
from pcareport.figures.changes import changes
from pcareport.figures.circle import circle
from pcareport.figures.clusters import clusters
from pcareport.figures.contributions import contributions
from pcareport.figures.control import control
from pcareport.figures.drift import drift
from pcareport.figures.export.fonts import extra_fonts, fall_back_on
from pcareport.figures.heatmap import heatmap
from pcareport.figures.levels import levels
from pcareport.figures.links import links
from pcareport.figures.loadings import loadings
from pcareport.figures.missing import missing
from pcareport.figures.outliers import outliers
from pcareport.figures.pairs import pairs
from pcareport.figures.ranks import ranks
from pcareport.figures.rotation import rotation
from pcareport.figures.scaling import scaling
from pcareport.figures.score_pairs import score_pairs
from pcareport.figures.scores import scores
from pcareport.figures.scree import scree
from pcareport.figures.spectra import spectra
from pcareport.figures.summary import summary
from pcareport.figures.timeline import timeline
from pcareport.figures.triplot import triplot
from pcareport.presentation.view import View

Plot = ggplot

_SLOWEST_FIRST = (
    pairs,
    score_pairs,
    scores,
    spectra,
    triplot,
    biplot,
    control,
    summary,
    clusters,
    drift,
    outliers,
    levels,
    circle,
    links,
    scree,
    boxplots,
    timeline,
    heatmap,
    rotation,
    loadings,
    changes,
    scaling,
    associations,
    contributions,
    ranks,
    missing,
)
FIGURES: dict[str, Callable[[View], ggplot]] = {figure.__name__: figure for figure in _SLOWEST_FIRST}


def make_figure(view: View) -> ggplot:
    fall_back_on(extra_fonts(view.own_text()))
    return FIGURES[view.kind](view)
