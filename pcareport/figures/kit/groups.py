"""The colour, shape and name that each group keeps in every figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from plotnine import scale_color_manual, scale_shape_manual

from pcareport.figures.kit.wording import plain
from pcareport.figures.theme import BLUE, GREY, OKABE_ITO, SHAPES
from pcareport.support.arrays import Ints

if TYPE_CHECKING:
    from pcareport.presentation.content import Content


@dataclass(frozen=True)
class Groups:
    """A row's `member` is its position in these. Rows without a group come last."""

    title: str | None
    """None when the rows are not grouped, and all are one member."""
    names: tuple[str, ...]
    colours: tuple[str, ...]
    shapes: tuple[str, ...]

    @classmethod
    def none(cls) -> "Groups":
        return cls(None, ("All rows",), (BLUE,), ("o",))

    @classmethod
    def of(cls, content: "Content") -> "Groups":
        if not content.analysis.table.group or not content.analysis.levels:
            return cls.none()
        strays = content.analysis.rows.group_sizes.sum() < content.analysis.table.rows_used
        return cls.named(content.label(content.analysis.table.group), content.analysis.levels, bool(strays))

    @classmethod
    def named(cls, title: str, levels: Sequence[str], strays: bool = False) -> "Groups":
        names: list[str] = []
        for name in map(plain, [*levels, *["No group"] * strays]):
            while name in names:  # A scale needs distinct keys.
                name += "′"
            names.append(name)
        places = range(len(levels))
        return cls(
            plain(title),
            tuple(names),
            tuple(OKABE_ITO[place % len(OKABE_ITO)] for place in places) + (GREY,) * strays,
            tuple(SHAPES[place % len(SHAPES)] for place in places) + ("o",) * strays,
        )

    def __len__(self) -> int:
        return len(self.names)

    def members(self, codes: Ints) -> Ints:
        """From positions in the levels, where -1 is no group."""
        return np.where((codes < 0) | (self.title is None), len(self) - 1, codes)

    def column(self, members: Ints) -> pd.Categorical:
        return pd.Categorical.from_codes(members, pd.Index(self.names, dtype=object), validate=False)

    def scales(self) -> list[Any]:
        names = list(self.names)
        return [
            scale(values=dict(zip(names, values, strict=True)), limits=names)
            for scale, values in ((scale_color_manual, self.colours), (scale_shape_manual, self.shapes))
        ]
