"""Notes on what a geom drew, from which the report's SVG gets its hover text and its switchable groups."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import DrawingArea, PackerBase

TAGS: WeakKeyDictionary[Artist, tuple[str, list[str]]] = WeakKeyDictionary()
"""Each artist's CSS class, and the hover text of each of its points."""


@contextmanager
def tagged(ax: Axes, member: int, titles: Iterable[str] = ()) -> Iterator[None]:
    """What is drawn inside belongs to the group at position `member`, or to none if that is -1."""
    before = set(ax.get_children())
    yield
    for artist in set(ax.get_children()) - before:
        TAGS[artist] = (f"pca-group-{member}" if member >= 0 else "", list(titles))


def legend_tags(figure: Figure) -> dict[Artist, tuple[str, list[str]]]:
    """The marks and the text of each key, by its position in the legend."""
    boxes = [box for legend in figure.artists for box in legend.findobj(PackerBase)]
    keys = [box for box in boxes if any(isinstance(part, DrawingArea) for part in box.get_children())]
    return {artist: (f"pca-key-{at}", []) for at, key in enumerate(keys) for artist in key.findobj()}
