"""One drawing of a figure, written as SVG and if asked as PNG."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.backend_bases import FigureCanvasBase
from plotnine import ggplot

from pcareport.figures.catalog import FIGURES
from pcareport.figures.export.explorer import explorer_data
from pcareport.figures.kit.svg import SvgRenderer
from pcareport.presentation.content import Content

_PNG_DPI = 200


class _Canvas(FigureCanvasBase):
    """Has plotnine's layout measure text with the renderer that will draw it."""

    renderer: SvgRenderer

    def get_renderer(self) -> SvgRenderer:
        return self.renderer


def export(content: Content, name: str, folder: Path, formats: Sequence[str]) -> None:
    plot = FIGURES[name](content)
    renderer = draw(plot)
    data = explorer_data(content, plot) if name == "scores" else None
    (folder / f"{name}.svg").write_bytes(renderer.document(data).encode())
    if "png" in formats:
        with rc_context(plot.theme.rcParams):
            plot.figure.savefig(folder / f"{name}.png", dpi=_PNG_DPI, metadata={"Software": None})


def draw(plot: ggplot, kind: type[SvgRenderer] = SvgRenderer) -> SvgRenderer:
    """`savefig` would draw everything twice, the first time only to lay it out."""
    figure = plot.draw()
    figure.set_dpi(72)
    canvas = _Canvas(figure)
    canvas.renderer = kind(round(figure.bbox.width), round(figure.bbox.height))
    engine = figure.get_layout_engine()
    assert engine is not None
    with rc_context(plot.theme.rcParams):
        engine.execute(figure)
        figure.set_layout_engine(None)
        figure.draw(canvas.renderer)
    return canvas.renderer
