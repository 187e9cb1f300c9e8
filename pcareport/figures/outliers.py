"""Each row's distance within the components' space against its distance off it."""

from dataclasses import dataclass

import numpy as np
from plotnine import ggplot

from pcareport.figures.kit.cloud import Cloud
from pcareport.figures.kit.key import LINE, Entry
from pcareport.figures.kit.scatter import Scatter
from pcareport.figures.kit.styles import Pen
from pcareport.figures.kit.wording import significant, tick_labels, ticks
from pcareport.figures.theme import MUTED
from pcareport.presentation.content import Content
from pcareport.support.arrays import Floats

_LIMIT = Pen(MUTED, 0.7, dashed=True, repels=True)
_MOST_NAMED = 20
_COMPRESSED_PAST = 6


def outliers(content: Content) -> ggplot:
    screen, cloud = content.analysis.model.limits, Cloud.of(content)
    assert screen is not None
    scatter = Scatter(cloud, "score_distance", "orthogonal_distance")
    across = _Axis.of(scatter.values[:, 0], screen.score_limit)
    up = _Axis.of(scatter.values[:, 1], screen.orthogonal_limit)
    scatter.values = np.column_stack([across.place(scatter.values[:, 0]), up.place(scatter.values[:, 1])])
    scatter.limits = across.ends, up.ends
    if np.isfinite(across.limit):
        scatter.sketch.line([across.place(across.limit)] * 2, up.ends, _LIMIT)
    if np.isfinite(up.limit):
        scatter.sketch.line(across.ends, [up.place(up.limit)] * 2, _LIMIT)
    scatter.notes.append(Entry("Limit", LINE, _LIMIT))
    scatter.ring_flagged("Flagged", content.analysis.rows.scored.outlier_count)
    scatter.name_rows(cloud.worst[:_MOST_NAMED])
    titles = (
        across.title("Score distance", "within the components", ", "),
        up.title("Orthogonal distance", "off the components", "\n"),
    )
    return scatter.plot(titles, 230, origin=False, x=across.scale(9), y=up.scale(6))


@dataclass(frozen=True)
class _Axis:
    """Nearly logarithmic when some rows lie so far out that the rest would be a speck."""

    limit: float
    largest: float

    @classmethod
    def of(cls, values: Floats, limit: float) -> "_Axis":
        return cls(limit, max(float(values.max()), limit if np.isfinite(limit) else 0) or 1)

    @property
    def compressed(self) -> bool:
        return self.largest > _COMPRESSED_PAST * self.limit > 0

    @property
    def ends(self) -> tuple[float, float]:
        top = float(self.place(self.largest))
        return -0.02 * top, 1.08 * top

    def place(self, values: Floats | float) -> Floats:
        return np.asarray(np.arcsinh(4 * values / self.limit) if self.compressed else values)

    def title(self, name: str, meaning: str, separator: str) -> str:
        return f"{name}: {meaning}" + f"{separator}on a compressed scale" * self.compressed

    def scale(self, most: int) -> dict[str, object]:
        if not self.compressed:
            marks = ticks(0, self.ends[1], most)
            return {"breaks": marks.tolist(), "labels": tick_labels(marks)}
        powers = 10.0 ** np.arange(np.floor(np.log10(self.limit)) - 1, np.log10(self.largest) + 1)
        marks = np.outer(powers, [1, 3] if len(powers) < 6 else [1]).ravel()
        marks = marks[(marks >= self.limit / 3) & (self.place(marks) <= self.ends[1])]
        marks = np.append(0, marks[len(marks) // most :: len(marks) // most + 1])
        return {"breaks": self.place(marks).tolist(), "labels": list(map(significant, marks.tolist()))}
