"""Tables that are hard to draw, and a way to read back what a figure shows."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import pcareport
from pcareport.figures.export.files import draw
from pcareport.figures.export.svg import SvgRenderer
from pcareport.presentation.labels import Labels
from tests.conftest import EXAMPLES

LONG = "A very long name of a variable that goes on {} and on, with no end in sight for the reader"


def planted(rows, columns, groups=0, *, factors=2, apart=2.5, seed=0):
    rng = np.random.default_rng(seed)
    scores, member = rng.normal(size=(rows, factors)), np.arange(rows) % max(groups, 1)
    if groups:
        scores += apart * rng.normal(size=(groups, factors))[member]
    values = scores @ rng.normal(size=(factors, columns)) + 0.7 * rng.normal(size=(rows, columns))
    frame = pd.DataFrame(values).add_prefix("v")
    return frame.assign(kind=[f"group {number}" for number in member]) if groups else frame


def _awkward():
    frame = planted(56, 8, 3)
    frame.columns = ["$x_$", "a|b", "<b>", "_x", LONG.format(1), LONG.format(2), "δ¹³C", "tiny", "$kind_$"]
    frame.loc[0, "$kind_$"] = "alone"
    frame.loc[1:4, "$kind_$"] = LONG.format("$a_$")
    frame.loc[5:7, "$kind_$"] = None
    frame["tiny"] *= 1e-9
    frame["a|b"] *= 1e12
    frame["_x"] += 1e8
    frame.loc[10:14, LONG.format(1)] = np.nan
    frame.loc[13:20, "<b>"] = np.nan
    frame["id"] = [f"<i>{number}</i> & co" for number in range(len(frame))]
    frame[LONG.format(3)] = frame["$x_$"] + frame["δ¹³C"]
    return frame, {"group": "$kind_$", "id": "id", "supplementary": [LONG.format(3)], "rotate": "varimax"}


def _gross():
    frame = planted(120, 5, 3, factors=1)
    frame.loc[7, "v1"] = 5000
    return frame, {"group": "kind"}


def _spectra():
    rng, along = np.random.default_rng(0), np.arange(226)
    peaks = np.exp(-(((along - np.array([[40], [110], [180]])) / 25) ** 2))
    values = rng.normal(size=(40, 3)) * [3, 2, 1] @ peaks + 0.01 * rng.normal(size=(40, 226))
    return pd.DataFrame(values, columns=[f"{1100 + 2 * step} nm" for step in along]), {"scale": False}


def _crowded():
    frame = planted(30_000, 7, 3)
    frame.loc[:39, "kind"] = "rare"
    frame.loc[100:104, "v0"] += 60
    return frame, {"group": "kind"}


def _clustered(factors):
    rng = np.random.default_rng(1)
    centres = 9 * np.eye(factors + 1)[np.arange(300) % (factors + 1), :factors]
    scores = (centres + rng.normal(size=(300, factors))).repeat(3, axis=1)
    return pd.DataFrame(scores + 0.5 * rng.normal(size=scores.shape)).add_prefix("v"), {}


def _survey():
    frame = planted(500, 40, factors=9).clip(-2, 2).round().rename(columns=LONG.format)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02), {"rotate": "varimax"}


def _levelled(count):
    frame = planted(200, 9, 3)
    labels = ["$a_$", LONG.format("low"), "<b>", "high"]
    for at, name in enumerate(frame.columns[:count]):
        frame[name] = pd.qcut(frame[name], 2 + at % 3, labels=labels[: 2 + at % 3])
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02)


def _panel():
    frame = planted(2400, 5).groupby(np.arange(2400) // 60).cumsum()
    dates = np.tile(pd.date_range("2015-01-01", periods=60, freq="MS"), 40)
    return frame.assign(date=dates, subject=[f"s{row // 60}" for row in range(2400)]), {}


def _drifted(folder, shift=2):
    frame = planted(600, 24)
    model = folder / "model.json"
    model.write_text(pcareport.analyze(frame[:300]).model.to_json())
    new = frame[300:].copy()
    new["v21"] += shift * new["v21"].std()
    return new, {"baseline": model}


def _monitored(folder, rows):
    model = folder / "model.json"
    model.write_text(pcareport.analyze(EXAMPLES / "reference.csv").model.to_json())
    frame = pd.read_csv(EXAMPLES / "today.csv")
    frame.loc[16:20, "flow"] += 40
    return frame[rows], {"baseline": model}


@pytest.fixture(scope="session")
def case(examples, tmp_path_factory):
    """case("iris") is that table's results."""
    wave = np.sin(np.arange(30.0))
    tables = {
        "iris": lambda: (examples / "iris.csv", {}),
        "wine": lambda: (examples / "wine.csv", {}),
        "unscaled": lambda: (examples / "penguins.csv", {"scale": False}),
        "awkward": _awkward,
        "gross outlier": _gross,
        "spectra": _spectra,
        "crowded": _crowded,
        "survey": _survey,
        "drifted": lambda: _drifted(tmp_path_factory.mktemp("baseline")),
        "steady": lambda: _drifted(tmp_path_factory.mktemp("baseline"), 0),
        "monitored": lambda: _monitored(tmp_path_factory.mktemp("baseline"), slice(None)),
        "one new row": lambda: _monitored(tmp_path_factory.mktemp("baseline"), slice(15, 16)),
        "treated spectra": lambda: (
            EXAMPLES / "spectra.csv",
            {"transform": ["snv", "deriv1"], "scale": False},
        ),
        "species": lambda: (EXAMPLES / "species.csv", {"metadata": EXAMPLES / "plots.csv"}),
        "oblique": lambda: (EXAMPLES / "survey.csv", {"rotate": "oblimin", "weights": "sampling_weight"}),
        "panel": _panel,
        "ranked": lambda: (_awkward()[0], _awkward()[1] | {"rotate": None, "ranks": True}),
        "categories": lambda: (_levelled(9), {}),
        "mixed": lambda: (_levelled(4), {"mixed": True, "group": "kind"}),
        "anonymous mixed": lambda: (_levelled(4), {"columns": ["v*"], "anonymous": True}),
        "matrix": lambda: (planted(90, 9).cov(), {"observations": 90}),
        "three rows": lambda: (planted(3, 2), {}),
        "collinear": lambda: (pd.DataFrame({"a": wave, "b": 2 * wave}), {}),
        "tiny units": lambda: (
            planted(40, 3, 2).apply(lambda v: v if v.name == "kind" else v * 1e-9),
            {"scale": False},
        ),
        "noise": lambda: (pd.DataFrame(np.random.default_rng(0).normal(size=(100, 12))).add_prefix("v"), {}),
        "wide": lambda: (planted(30, 5000), {}),
        "20 groups": lambda: (planted(400, 6, 20), {"group": "kind"}),
        "50 groups": lambda: (planted(4000, 60, 50).replace("group", LONG, regex=True), {"group": "kind"}),
        "200 groups": lambda: (planted(600, 3, 200), {"group": "kind"}),
        "clusters on a line": lambda: _clustered(1),
        "clusters": lambda: _clustered(2),
        "clusters in space": lambda: _clustered(3),
        "anonymous": lambda: (_awkward()[0], _awkward()[1] | {"anonymous": True}),
        "anonymous survey": lambda: (_survey()[0], {"anonymous": True}),
        "anonymous clusters": lambda: (_clustered(1)[0], {"anonymous": True}),
        "anonymous few": lambda: (planted(4, 3), {"anonymous": True}),
    }

    @cache
    def analysed(name):
        data, options = tables[name]()
        return pcareport.analyze(data, **options)

    return analysed


@dataclass
class Written:
    text: str
    outline: Path
    font: tuple


class Reader(SvgRenderer):
    """Notes the ink of every line of text."""

    def __init__(self, width, height):
        super().__init__(width, height)
        self.written = []

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
        assert not ismath
        super().draw_text(gc, x, y, s, prop, angle)
        width, height, descent = self.get_text_width_height_descent(s, prop, False)
        box = Affine2D().scale(width, height).translate(0, -descent).rotate_deg(angle).translate(x, y)
        self.written.append(Written(s, Path.unit_rectangle().transformed(box), tuple(prop.get_family())))

    @property
    def texts(self):
        return [written.text for written in self.written]

    @property
    def clipped(self):
        page = (self.width, self.height)
        return [
            one.text
            for one in self.written
            if ((one.outline.vertices < 0) | (one.outline.vertices > page)).any()
        ]

    @property
    def collisions(self):
        corners = np.array([written.outline.vertices for written in self.written])
        low, high = corners.min(axis=1), corners.max(axis=1)
        near = np.triu(((low[:, None] < high) & (high[:, None] > low)).all(axis=2), k=1)
        pairs = [(self.written[one], self.written[other]) for one, other in np.argwhere(near)]
        return [(one.text, other.text) for one, other in pairs if one.outline.intersects_path(other.outline)]


@pytest.fixture
def read():
    """read(plot) draws it as the report does."""
    return lambda plot: draw(plot, Reader)[1]


@pytest.fixture(scope="session")
def layers():
    """layers(plot, geom_col) is the data that each layer of that kind draws, after its stat and scales."""

    def drawn(plot, kind):
        plot = plot + []  # noqa: RUF005  (A copy, since drawing changes a plot.)
        plot.draw()
        built = getattr(plot, "built", plot)  # plotnine 0.15 builds the layers in place.
        return [one.data for one in built.layers if type(one.geom) is kind]

    return drawn


@pytest.fixture(scope="session")
def relabelled(case):
    """relabelled({"Species": "Kind"}) is iris's results with those labels."""
    return lambda *labels: replace(
        case("iris"), content=replace(case("iris").content, labels=Labels(*labels))
    )
