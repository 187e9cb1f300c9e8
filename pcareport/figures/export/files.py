"""One drawing of a figure, written as SVG and if asked as PNG or PDF."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from plotnine import aes, ggplot, guide_colorbar

from pcareport.figures.catalog import FIGURES
from pcareport.figures.export.explorer import explorer_data
from pcareport.figures.export.svg import SvgRenderer
from pcareport.figures.layers.tags import TAGS, legend_tags
from pcareport.figures.theme import plot_of
from pcareport.presentation.view import View
from pcareport.support.arrays import Floats

_DPI = 200
# Without a version or a date, the bytes repeat.
_METADATA = {"png": {"Software": None}, "pdf": {"Creator": None, "Producer": None, "CreationDate": None}}


class _Canvas(FigureCanvasBase):
    """Has plotnine's layout measure text with the renderer that will draw it."""

    renderer: SvgRenderer

    def get_renderer(self) -> SvgRenderer:
        return self.renderer


def export(view: View, folder: Path, formats: Sequence[str]) -> None:
    plot = FIGURES[view.kind](view)
    figure, renderer = draw(plot)
    data = explorer_data(view, plot, figure) if view.stem == "scores" and not view.anonymous else None
    (folder / f"{view.stem}.svg").write_bytes(renderer.document(data).encode())
    for kind in _METADATA.keys() & formats:
        if any(isinstance(scale.guide, guide_colorbar) for scale in plot.scales):
            figure = FIGURES[view.kind](
                view
            ).draw()  # A colour bar keeps the resolution of its first drawing.
        with rc_context(plot.theme.rcParams):
            figure.savefig(folder / f"{view.stem}.{kind}", dpi=_DPI, metadata=_METADATA[kind])


def svg_with_rows(view: View) -> tuple[str, Floats | None]:
    """With where each of the view's points lies, in shares of the width and the height, if it shows them."""
    figure, renderer = draw(FIGURES[view.kind](view))
    places = None
    if view.kind == "summary" and not view.anonymous:
        panel = figure.axes[0]
        (left, bottom), (right, top) = panel.bbox.get_points()
        drawn = panel.transData.transform(view.points[view.component_names].to_numpy())
        places = drawn.clip((left, bottom), (right, top)) / figure.bbox.size * (1, -1) + (0, 1)
    return renderer.document(None), places


def draw(plot: ggplot, kind: type[SvgRenderer] = SvgRenderer) -> tuple[Figure, SvgRenderer]:
    """`savefig` would draw everything twice, the first time only to lay it out."""
    figure = plot.draw()
    figure.set_dpi(72)
    canvas = _Canvas(figure)
    canvas.renderer = renderer = kind(round(figure.bbox.width), round(figure.bbox.height))
    # All but the legend is the panel, which the page's script hides to draw other components.
    titles = [artist for artist in figure.get_children() if isinstance(artist, Text)]
    tags = {artist: ("pca-panel", list[str]()) for artist in (*figure.axes, *titles)}
    tags |= {artist: TAGS[artist] for ax in figure.axes for artist in ax.get_children() if artist in TAGS}
    tags |= legend_tags(figure)
    for number, (artist, tag) in enumerate(tags.items()):
        artist.set_gid(str(number))
        renderer.tags[str(number)] = tag
    for ax in figure.axes:  # plotnine has titles of its own, and Matplotlib need not place its empty ones.
        ax.xaxis.set_label_coords(0, 0)
        ax.yaxis.set_label_coords(0, 0)
        ax.set_title("", y=1)
    engine = figure.get_layout_engine()
    assert engine is not None
    with rc_context(plot.theme.rcParams):
        engine.execute(figure)
        figure.set_layout_engine(None)
        figure.draw(renderer)
    return figure, renderer


def warm_up() -> None:
    """plotnine imports much only when it first draws, which every forked process would otherwise repeat."""
    draw(plot_of(pd.DataFrame({"x": [0, 1]}), aes("x", "x"), 72))
