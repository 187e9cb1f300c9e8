"""Everything needed to score a row. Fitted rows and new rows go through the same method."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcareport.arrays import Floats, Mask
from pcareport.data.opening import open_with_recipe
from pcareport.data.source import Chunk, Recipe, Source
from pcareport.finding import Finding
from pcareport.jsonable import jsonable
from pcareport.options import Options
from pcareport.stats.axes import Axes
from pcareport.stats.imputation import Imputer
from pcareport.stats.linalg import row_blocks
from pcareport.stats.reference import Reference
from pcareport.stats.screen import Screen
from pcareport.version import __version__

FORMAT = "pcareport model"
FORMAT_VERSION = 2
_SCORED_COMPONENTS = 10


def component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


@dataclass(frozen=True)
class Placed:
    """Where some rows lie. Without an outlier screen the distances are NaN and no row is flagged."""

    filled: Floats
    scores: Floats
    squared_length: Floats
    score_distance: Floats
    orthogonal_distance: Floats
    severity: Floats

    @property
    def flagged(self) -> Mask:
        return self.severity > 1


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    retained: int
    imputer: Imputer
    axes: Axes
    screen: Screen | None
    """None when there were too few rows to say what is typical."""
    reference: Reference

    @property
    def scored(self) -> int:
        """How many components get scores."""
        return min(self.axes.count, max(_SCORED_COMPONENTS, self.retained))

    def place(self, values: Floats) -> Placed:
        axes, screen, rows = self.axes, self.screen, len(values)
        filled = self.imputer.fill(values)
        scores, length = np.empty((rows, self.scored)), np.empty(rows)
        within, off = np.full((2, rows), np.nan)
        weights, squared_weights = axes.eigenvectors[:, : self.scored] / axes.scale[:, None], axes.scale**-2
        for block in row_blocks(filled):
            centred = filled[block] - axes.center
            scores[block] = centred @ weights
            length[block] = np.square(centred, out=centred) @ squared_weights
            if screen:
                within[block], off[block] = screen.distances(filled[block])
        # A component without variance is an exact relation between variables; its scores are rounding error.
        scores[:, axes.variances[: self.scored] == 0] = 0
        return Placed(
            filled, scores, length, within, off, screen.severity(within, off) if screen else np.zeros(rows)
        )

    def project(self, data: Any, **options: Any) -> pd.DataFrame:
        """Scores, both distances and the outlier flag of a table's or file's rows. Nothing is refitted.

        `options` are those for reading, such as `sheet` or `decimal`.
        """
        with self._opened(data, Options.from_mapping(options), _log_finding) as source:
            scores = pd.concat(self._projected_parts(source), ignore_index=True)
            # With the frame's own index, a join puts each score beside its row.
            index = source.index(np.arange(1, len(scores) + 1))
        return scores if index is None else scores.set_axis(index)

    def project_in_parts(
        self, data: Any, options: Options, tell: Callable[[Finding], None]
    ) -> Iterator[pd.DataFrame]:
        """`tell` hears each decision made in reading, such as a cell that was not a number."""
        with self._opened(data, options, tell) as source:
            yield from self._projected_parts(source)

    @contextmanager
    def _opened(self, data: Any, options: Options, tell: Callable[[Finding], None]) -> Iterator[Source]:
        with open_with_recipe(data, self.recipe, options, every_row=True) as source:
            for finding in source.table.findings:
                tell(finding)
            yield source

    def _projected_parts(self, source: Source) -> Iterator[pd.DataFrame]:
        id_column = next((column.name for column in source.table.columns if column.role == "id"), None)
        return (self._projected(chunk, id_column) for chunk in source.chunks())

    def to_json(self) -> str:
        """The content of model.json."""
        header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
        return json.dumps(header | jsonable(self), ensure_ascii=False, allow_nan=False) + "\n"

    def _projected(self, chunk: Chunk, id_column: str | None) -> pd.DataFrame:
        placed = self.place(chunk.values)
        frame = pd.DataFrame(placed.scores, columns=component_names(self.scored)).assign(
            score_distance=placed.score_distance, orthogonal_distance=placed.orthogonal_distance
        )
        # Filling a row that has no value at all would pass it off as a perfectly average one.
        frame.loc[np.isnan(chunk.values).all(axis=1)] = np.nan
        frame["outlier"] = placed.flagged
        if chunk.ids is None or id_column is None:
            frame.insert(0, "row", chunk.rows)
        else:
            frame.insert(0, unused_name(id_column, frame), pd.Series(chunk.ids, dtype="str"))
        return frame


def _log_finding(finding: Finding) -> None:
    logging.getLogger(__name__).log(finding.log_level, "%s: %s", finding.code, finding.evidence)


def unused_name(name: str, frame: pd.DataFrame) -> str:
    """A user's column name, changed only if the frame has such a column already."""
    return unused_name(f"{name}_", frame) if name in frame else name
