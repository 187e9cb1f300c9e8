"""Skips the steps of plotnine's build that change nothing in these figures, and are half of its time.

Each shortcut checks that it applies, so a plot that is given facets, limits or other layers builds as usual.
"""

# mypy: allow-untyped-calls

from typing import Any

import numpy as np
import pandas as pd
from plotnine import facet_null, ggplot
from plotnine.facets.layout import Layout
from plotnine.layer import Layers, layer  # type: ignore[attr-defined]
from plotnine.scales.scale_continuous import scale_continuous
from plotnine.scales.scales import Scales


class ReadyLayer(layer):  # type: ignore[misc]
    """Its data is final: plain columns, no statistic, and no need for plotnine's grouping."""

    data: pd.DataFrame

    def compute_aesthetics(self, plot: ggplot) -> None:
        data, mapping = self.data, dict(self.mapping)
        if not all(isinstance(column, str) and column in data for column in mapping.values()):
            super().compute_aesthetics(plot)
            return
        columns = {name: data[column] for name, column in (mapping | {"PANEL": "PANEL"}).items()}
        self.data = pd.DataFrame(columns, copy=False)

    def compute_statistic(self, layout: Layout) -> None:
        pass

    def use_defaults(
        self, data: pd.DataFrame, aes_modifiers: dict[str, Any], scales: Scales | None = None
    ) -> pd.DataFrame:
        """The geom fills in its defaults as it draws. Only a legend's keys need them here."""
        return data if data is self.data else super().use_defaults(data, aes_modifiers, scales)

    def draw(self, layout: Layout, coord: Any) -> None:
        if isinstance(layout, FixedLayout) and layout.is_fixed():
            self.geom.draw_panel(self.data, layout.panel_params[0], coord, layout.axs[0])
        else:
            super().draw(layout, coord)


class FixedLayout(Layout):
    """For one panel whose edges are given, where continuous scales map every position to itself."""

    def is_fixed(self) -> bool:
        edges = getattr(self.coord, "limits", None)
        scales = [*self.panel_scales_x, *self.panel_scales_y]
        return (
            isinstance(self.facet, facet_null)
            and bool(edges and edges.x and edges.y and None not in (*edges.x, *edges.y))
            and all(isinstance(scale, scale_continuous) and scale.limits is None for scale in scales)
        )

    def train_position(self, layers: Layers, scales: Scales) -> None:
        super().train_position(Layers(), scales)
        if not self.is_fixed():
            super().train_position(layers, scales)
            return
        edges = self.coord.limits  # type: ignore[attr-defined]
        for scale, ends in ((self.panel_scales_x[0], edges.x), (self.panel_scales_y[0], edges.y)):
            scale.train(scale.transform(np.array(ends, dtype=float)))

    def map_position(self, layers: Layers) -> None:
        ours = self.is_fixed()
        super().map_position(Layers(one for one in layers if not (ours and isinstance(one, ReadyLayer))))
