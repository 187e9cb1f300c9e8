"""The full tables of a report's folder."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pcareport.findings.groups import GroupsCompared
from pcareport.publish.csv_files import save_csv
from pcareport.results import Results, batch_name
from pcareport.stats.analysis import shown_of

_MOST_VARIABLES_IN_A_MATRIX = 500


def write_tables(results: Results, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, frame in _tables(results):
        save_csv([frame.reset_index(allow_duplicates=True)], folder / f"{name}.csv")


def _tables(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    """A table with a line per row of the data must also be listed in report.PER_ROW_TABLES."""
    analysis = results.analysis
    yield "columns", results.columns
    if analysis.variable_side:
        yield from _variable_tables(results)
    if analysis.row_side:
        # The files count rows as the report does. A frame's index could also name people.
        analysis = replace(analysis, row_side=replace(analysis.rows, index=None, drift_index=None))
        yield from _row_tables(replace(results, content=replace(results.content, analysis=analysis)))


def _variable_tables(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    analysis, moments = results.analysis, results.analysis.structure.moments
    if moments and len(analysis.terms) <= _MOST_VARIABLES_IN_A_MATRIX:
        names, pairs_of = pd.Index(results.variables, name="variable"), analysis.structure.relationships.every
        if not analysis.mixed:
            yield "covariance", pd.DataFrame(moments.covariance, names, names)
        yield "association" if analysis.mixed else "correlation", pd.DataFrame(pairs_of, names, names)
    yield "variance", results.variance
    yield "eigenvectors", results.eigenvectors
    yield "variable-correlations", results.correlations
    yield "variable-contributions", results.contributions
    yield "variable-cos2", results.cos2
    rotated = {
        str(analysis.rotation): results.rotated_loadings,
        "structure": results.rotated_structure,
        "component-correlations": results.component_correlations,
    }
    yield from ((name, frame) for name, frame in rotated.items() if frame is not None)
    if analysis.options.rotate:
        adequacy = analysis.structure.adequacy
        yield "items", results.communalities.to_frame().assign(kmo=adequacy.item_kmo if adequacy else None)
    if analysis.mixed:
        yield "variable-links", results.links
        yield "levels", results.levels
    if (coordinates := results.level_coordinates) is not None:
        yield "level-coordinates", coordinates


def _row_tables(results: Results) -> Iterator[tuple[str, pd.DataFrame]]:
    analysis = results.analysis
    if analysis.variable_side:  # Those of a few rows would give their values away.
        yield "statistics", results.statistics
    if analysis.associations:
        yield "supplementary", results.supplementary
    if analysis.variable_side and len(analysis.levels) > 1:
        yield "groups", results.groups
        yield "group-differences", results.group_differences
    if compared := results.content.find(GroupsCompared):
        pairs = [(*pair.groups, pair.overlap, pair.grade) for pair in compared.pairs]
        overlap = pd.DataFrame(pairs, columns=["group", "other", "overlap", "grade"])
        yield "overlap", overlap.set_index("group")
    if analysis.rows.scored.outlier_count:
        yield "outliers", results.outliers
    if (ranks := results.ranks) is not None:
        yield "ranks", ranks

    # All of a row's scores, with the eigenvectors, would give back its values. So would a few on two fits.
    model, shown, scores = analysis.model, analysis.shown, results.scores
    if analysis.options.anonymous:
        hidden = model.score_names[shown:]
        if analysis.drift and analysis.has_two_fits:
            baseline = analysis.drift.baseline
            hidden = [
                *baseline.score_names[shown_of(baseline.retained) :],
                *map(batch_name, model.score_names),
            ]
        scores = scores.drop(columns=hidden)
    yield "scores", scores
    last = min(shown - model.scored, 0) or None  # The components are the last columns.
    yield "row-contributions", results.row_contributions.iloc[:, :last]
    yield "row-cos2", results.row_cos2.iloc[:, :last]
