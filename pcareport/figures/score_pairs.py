"""The leading components against one another."""

from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.matrix import Matrix
from pcareport.figures.kit.wording import component_heading
from pcareport.results import Results
from pcareport.stats.model import component_names


def score_pairs(results: Results) -> ggplot:
    return component_matrix(results, Cloud.of(results), results.display.paired_components)


def component_matrix(results: Results, cloud: Cloud, count: int) -> ggplot:
    """Nothing stands above the diagonal, since components are uncorrelated."""
    names = [component_heading(at, share) for at, share in enumerate(results.axes.proportion[:count])]
    return Matrix(cloud, component_names(count), names, names_on_top=False).plot()
