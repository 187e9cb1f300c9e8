"""A saved PCA, as users see it: it scores any table that pcareport can read."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.reader import open_with_recipe
from pcareport.plan.rescaling import Rescaling
from pcareport.plan.source import Chunk, Recipe, Source, Table
from pcareport.read.paths import REPORT_MANIFEST
from pcareport.stats.diagnostics.ranking import quintiles
from pcareport.stats.diagnostics.scoring import describe_outliers
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.correlation import Correlation
from pcareport.stats.model.fitted import FittedModel, Placed
from pcareport.support.arrays import Floats
from pcareport.support.manifest import held
from pcareport.support.names import unused_name

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    fitted: FittedModel

    def project(self, data: Any, **options: Any) -> pd.DataFrame:
        """Scores, distances, flags and their causes, for a table's or file's rows. Nothing is refitted.

        `options` are those for reading, such as `sheet` or `decimal`.
        """
        with opened_for_scoring(data, self.fitted.recipe, Options.from_mapping(options)) as source:
            scores = pd.concat(self._scores(source))
            # With the frame's own index, a join puts each score beside its row.
            index = source.index(scores.index.to_numpy())
        return scores.reset_index(drop=True) if index is None else scores.set_axis(index)

    def project_in_parts(self, data: Any, options: Options) -> Iterator[pd.DataFrame]:
        with opened_for_scoring(data, self.fitted.recipe, options) as source:
            yield from self._scores(source)

    def rebuild(self, scores: Floats) -> pd.DataFrame:
        """The variables of rows that have these first scores, and nothing off those components."""
        return rebuilt_rows(self.fitted.solution, self.fitted.recipe, self.fitted.correlation, scores)

    def to_json(self) -> str:
        """The content of model.json."""
        return self.fitted.to_json()

    def _scores(self, source: Source) -> Iterator[pd.DataFrame]:
        id_column = " ".join(source.table.plan.table.row_names or ())
        for chunk in source.chunks():
            placed = self.fitted.place(chunk.values)
            frame = pd.DataFrame(placed.scores, columns=self.fitted.score_names).assign(
                score_distance=placed.score_distance, orthogonal_distance=placed.orthogonal_distance
            )
            # Filling a row that has no value at all would pass it off as a perfectly average one.
            frame.loc[np.isnan(chunk.values).all(axis=1)] = np.nan
            frame["outlier"] = placed.flagged
            frame["responsible"] = self._responsible(chunk, placed)
            limits = self.fitted.limits
            frame["score_limit"] = limits.score_limit if limits else np.nan
            frame["orthogonal_limit"] = limits.orthogonal_limit if limits else np.nan
            if (cuts := self.fitted.quintile_cuts) is not None:
                first = frame[self.fitted.score_names[0]]
                frame["quintile"] = pd.Series(quintiles(first.to_numpy(), cuts), dtype="Int8").mask(
                    first.isna()
                )
            frame = frame.assign(**self.fitted.scale_scores(chunk.values))
            if chunk.ids is None or not id_column:
                frame.insert(0, "row", chunk.rows)
            else:
                frame.insert(0, unused_name(id_column, frame), pd.Series(chunk.ids, dtype="str"))
            yield frame.set_axis(chunk.rows)

    def _responsible(self, chunk: Chunk, placed: Placed) -> pd.Series:
        """A flagged row's variables, the most responsible first."""
        at, terms = np.flatnonzero(placed.flagged), self.fitted.recipe.terms
        outliers = describe_outliers(self.fitted, chunk.take(at), placed, at, np.zeros(len(at), int))
        names = ["; ".join(dict.fromkeys(terms[term].variable for term, _ in one.named)) for one in outliers]
        return pd.Series(names, at, dtype="str")


@contextmanager
def opened_for_scoring(data: Any, recipe: Recipe, options: Options) -> Iterator[Source]:
    with open_with_recipe(data, recipe, options, every_row=True) as source:
        if any(logger.isEnabledFor(finding.log_level) for finding in source.table.findings):
            _tell(source.table, options.anonymous)
        yield source


def _tell(table: Table, anonymous: bool) -> None:
    # The templates and the findings take longer to load than most batches take to score.
    from pcareport.document.messages import reading_sentences
    from pcareport.findings.anonymity import anonymised

    for finding in anonymised(table.findings, table) if anonymous else table.findings:
        logger.log(finding.log_level, "%s", reading_sentences(finding))


def rebuilt_rows(axes: Axes, recipe: Recipe, correlation: Correlation | None, scores: Floats) -> pd.DataFrame:
    terms = scores @ np.linalg.pinv(axes.coefficients[:, : scores.shape[1]]) * axes.scale + axes.center
    if correlation:
        terms[:] = correlation.as_observed(terms, axes)
    numbers = ~axes.encoding.is_level
    if recipe.inputs and recipe.chain.reads_all and len(recipe.inputs) != numbers.sum():
        raise InputError("A transform of more columns than were kept cannot be undone.")
    terms[:, numbers] = recipe.chain.undo(terms[:, numbers])
    frame = pd.DataFrame(terms[:, axes.encoding.starts], columns=list(recipe.variables))
    for category, block in zip(recipe.categories, axes.encoding.blocks, strict=True):
        likeliest = pd.Series(np.array(category.levels)[terms[:, block].argmax(axis=1)])
        frame[category.name] = likeliest.mask(frame[category.name].isna())
    for name, own in recipe.rescalings.items():
        if own.per:
            is_known = own.per in frame and not recipe.rescalings.get(own.per, Rescaling()).per
            frame[name] *= frame[own.per] if is_known else np.nan
    return frame.assign(**recipe.constants)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model.json, or the one in a report's folder."""
    # The validator takes a tenth of a second to load, and most runs read no model.
    from pcareport.stats.model.file import read_model

    file = Path(os.path.realpath(Path(path, "model.json") if Path(path).is_dir() else path))
    with held(file.parent / REPORT_MANIFEST) as manifest:
        # The interrupted run was not replacing its own baseline, and the next one needs it.
        if manifest.mixed and file.name in manifest.files.keys() - manifest.about.get("baselines", ()):
            raise InputError(f"A run was killed while it replaced {file.parent}. Render that report again.")
        return Model(read_model(path))
