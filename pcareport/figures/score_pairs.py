"""The leading components against one another."""

from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.matrix import Matrix
from pcareport.figures.kit.wording import component_heading
from pcareport.presentation.content import Content
from pcareport.stats.model.fitted import component_names


def score_pairs(content: Content) -> ggplot:
    return component_matrix(content, Cloud.of(content), content.display.paired_components)


def component_matrix(content: Content, cloud: Cloud, count: int) -> ggplot:
    """Nothing stands above the diagonal, since components are uncorrelated."""
    names = [
        component_heading(at, share) for at, share in enumerate(content.analysis.axes.proportion[:count])
    ]
    return Matrix(cloud, component_names(count), names, names_on_top=False).plot()
