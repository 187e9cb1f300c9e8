"""Runs the diagnostics of a fitted model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.options import Options
from pcareport.plan.source import COUNTS, Source, Table
from pcareport.stats.analysis import Analysis, Rows, shown_of
from pcareport.stats.diagnostics.adequacy import Adequacy, measure_adequacy
from pcareport.stats.diagnostics.association import associate
from pcareport.stats.diagnostics.clusters import MOST_ROWS, Clusters, find_clusters, smallest_cluster
from pcareport.stats.diagnostics.description import (
    Relationships,
    arch_share,
    gap_patterns,
    is_ordered,
    relate,
    severely_skewed,
    skew_after_log,
)
from pcareport.stats.diagnostics.drift import Drift, compare
from pcareport.stats.diagnostics.environment import fit_environment
from pcareport.stats.diagnostics.focus import Focus, choose_focus
from pcareport.stats.diagnostics.influence import Influence, rows_that_make
from pcareport.stats.diagnostics.overlap import Overlap, measure_overlaps
from pcareport.stats.diagnostics.ranking import rank_rows, require_rankable
from pcareport.stats.diagnostics.raw_rows import draw_curves, measure_totals
from pcareport.stats.diagnostics.refits import Refit, Refitter
from pcareport.stats.diagnostics.scoring import Scored, score_rows
from pcareport.stats.diagnostics.stability import Resampling, Stability, bootstrap
from pcareport.stats.diagnostics.structure import Structure
from pcareport.stats.diagnostics.time.course import trace
from pcareport.stats.diagnostics.time.levels import read_levels
from pcareport.stats.diagnostics.time.relations import allow_for_time
from pcareport.stats.fitting import Fit
from pcareport.stats.model.fitted import FittedModel, Placed
from pcareport.stats.moments import Moments
from pcareport.stats.randomness import generator, row_keys
from pcareport.stats.summary import Summary
from pcareport.support.arrays import Mask
from pcareport.support.progress import report_progress


def diagnose(
    source: Source, summary: Summary, fit: Fit, options: Options, baseline: FittedModel | None
) -> Analysis:
    if options.ranks:
        require_rankable(source.table)
    report_progress("Testing the conclusions")
    model, seed = fit.model, options.seed
    ordered = not model.recipe.categories and (source.table.sort == "spectra" or is_ordered(fit.filled))
    shown = shown_of(model.retained)
    independent = fit.dependence.effective_rows.min() if fit.dependence else source.table.effective_rows
    relationships = relate(
        fit.analysed,
        fit.filled,
        model.axes,
        shown,
        ordered,
        fit.pair_by_chance,
        independent,
    )
    scored = score_rows(source, summary, model, relationships.featured, seed)
    reference = replace(model.reference, outlier_share=scored.outlier_count / summary.rows)
    model, drift = replace(model, reference=reference), None
    if baseline:
        on_baseline = score_rows(source, summary, baseline, relationships.featured, seed)
        drift = compare(baseline, reference, model, on_baseline, summary.margins, source.table, options)
    rows, focus, refits = _rows(source, summary, replace(fit, model=model), options, scored, drift, ordered)
    structure = _structure(source.table, summary, fit, options, relationships, ordered, max(focus.read) + 1)
    if options.ranks and structure.stability:
        ranking = rank_rows(source, model, structure.stability)
        model = replace(model, quintile_cuts=ranking.cuts)
        rows = replace(rows, model=model, ranking=None if options.anonymous else ranking)
    return Analysis(
        options, source.table, model.axes, model.solution, model.retained, structure, focus, refits, rows
    )


def _structure(
    table: Table,
    summary: Summary,
    fit: Fit,
    options: Options,
    relationships: Relationships,
    ordered: bool,
    covered: int,
) -> Structure:
    model, seed, other = fit.model, options.seed, fit.other
    stability = _stability(table, summary, fit, covered, seed)
    if other:
        other = replace(other, axes=other.axes.leading(model.axes.count))
    adequacy = (
        None if model.recipe.categories else _adequacy(summary, fit, table.effective_rows / summary.weight)
    )
    structure = Structure(ordered, fit.moments, relationships, adequacy, fit.noise, stability, other)
    structure = replace(structure, estimate=fit.estimate)
    return structure.with_scales(model.solution, model.retained) if options.rotate else structure


def _rows(
    source: Source,
    summary: Summary,
    fit: Fit,
    options: Options,
    scored: Scored,
    drift: Drift | None,
    ordered: bool,
) -> tuple[Rows, Focus, tuple[Refit, ...]]:
    sample, seed, placed = summary.sample, options.seed, fit.model.place(summary.sample.values)
    tested, scores = replace(sample.take(fit.resampled), weights=fit.weights), placed.scores[fit.resampled]
    levels, shown, encoding = len(summary.group_sizes), shown_of(fit.model.retained), fit.model.axes.encoding
    by_variable = replace(tested, values=encoding.collapsed(tested.values))
    associations = associate(
        source.table, scored.totals, by_variable, scores, shown, generator(seed, "groups")
    )
    if fit.dependence:
        associations = allow_for_time(associations, tested, scores, shown)
    focus = choose_focus(associations, bool(source.table.group), shown)
    readable = placed.scores[:, : max(*focus.read, min(shown, rules.MOST_ROTATED_READINGS) - 1) + 1]
    refitter = Refitter(
        source.table, sample, fit.filled, readable, fit.model, shown, fit.dependence, fit.estimate
    )
    has_levels = fit.model.recipe.chain.differences and not fit.model.recipe.categories
    is_counts = source.table.sort in COUNTS
    fewest = rules.FEWEST_ANONYMOUS_ROWS if options.anonymous else 1
    rows = Rows(
        model=fit.model,
        head=None if options.anonymous else summary.head,
        sample_rows=len(sample),
        complete_rows=summary.complete_rows,
        group_sizes=summary.group_sizes,
        margins=summary.margins,
        skewness=fit.skewness,
        skewness_after_log=skew_after_log(tested.values, summary.margins.low),
        gaps=gap_patterns(encoding.collapsed(sample.values), fewest),
        scored=scored,
        index=source.index(scored.points["row"].to_numpy()),
        associations=associations,
        influences=()
        if source.table.stands_for_more
        else _influences(summary, fit, refitter, scored, focus, seed),
        overlaps=measure_overlaps(scores[:, focus.compared], tested.codes[:, 0])
        if source.table.stands_for_more and levels
        else _overlaps(fit, scored, focus.compared, seed),
        clusters=None if source.table.stands_for_more else _clusters(fit, placed, seed),
        arch=arch_share(scores),
        curves=draw_curves(source, sample) if ordered else None,
        totals=measure_totals(sample.totals, fit.model.axes.scores(fit.model.as_scored(fit.filled), 1)[:, 0])
        if sample.totals is not None
        else None,
        environment=fit_environment(source.table, tested, scores, generator(seed, "environment"))
        if is_counts
        else (),
        levels=read_levels(source, sample, fit.model) if has_levels else None,
        drift=drift,
        drift_index=source.index(drift.points["row"].to_numpy()) if drift else None,
        course=trace(fit.timeline, placed.scores, fit.model.solution, fit.serial_counts)
        if fit.timeline
        else None,
    )
    return (
        rows,
        focus,
        _refits(summary, fit, refitter, ~placed.flagged if scored.outlier_count else None, seed),
    )


def _adequacy(summary: Summary, fit: Fit, efficiency: float) -> Adequacy | None:
    """Bartlett's test needs independent rows, so under dependence both checks are of the prewhitened ones."""
    if fit.dependence is None or summary.complete is None:
        return measure_adequacy(summary.complete, efficiency)
    white = fit.dependence.white
    found = measure_adequacy(Moments.of(white[~np.isnan(white).any(axis=1)]))
    levels = measure_adequacy(summary.complete)
    return (
        found
        and levels
        and replace(
            levels, kmo=found.kmo, item_kmo=found.item_kmo, chi_square=found.chi_square, p_value=found.p_value
        )
    )


def _stability(table: Table, summary: Summary, fit: Fit, covered: int, seed: int) -> Stability | None:
    if table.observations < rules.FEWEST_ROWS_TO_RESAMPLE:
        return None
    data = Resampling(
        fit.filled[fit.resampled],
        np.isnan(summary.sample.values[fit.resampled]),
        fit.model.imputer.uncertainty,
        table.observations,
        fit.moments.correlation if fit.moments else None,
        weights=fit.weights,
    )
    if fit.estimate:  # Each resample keeps its gaps, so nothing is filled and nothing needs widening.
        observed = summary.sample.values[fit.resampled]
        data = replace(data, filled=observed, gaps=np.zeros_like(data.gaps), estimate=fit.estimate)
    if fit.dependence:
        # More rows of the same series add little, so the sample's variation is not shrunk.
        gaps = np.isnan(summary.sample.values)
        data = Resampling(
            fit.filled,
            gaps,
            data.uncertainty,
            len(gaps),
            None,
            fit.dependence.resample,
            summary.sample.weights,
        )
    model = fit.model
    return bootstrap(data, model.axes, model.retained, covered, model.solution, generator(seed, "bootstrap"))


def _clusters(fit: Fit, placed: Placed, seed: int) -> Clusters | None:
    """Many outliers can be a cluster of their own. A few would only pull the centres about."""
    typical = ~placed.flagged
    if fit.dependence:  # A series lingers in some places, and those eras would pass for clusters.
        return None
    if fit.groups is not None or not fit.noise.count or typical.sum() < rules.FEWEST_ROWS_TO_CLUSTER:
        return None

    has_levels, first = bool(fit.model.recipe.categories), fit.filled[:MOST_ROWS]
    if has_levels and len(np.unique(first, axis=0)) < rules.DISTINCT_ROWS_TO_CLUSTER * len(first):
        return None

    def search(rows: Mask | slice) -> Clusters:
        scores = placed.scores[rows, : fit.model.retained]
        return find_clusters(scores, fit.filled[rows], generator(seed, "clusters"), has_levels)

    if placed.flagged.sum() >= smallest_cluster(len(typical)) and (found := search(slice(None))).count:
        return found
    return search(typical)


def _overlaps(fit: Fit, scored: Scored, compared: tuple[int, ...], seed: int) -> tuple[Overlap, ...]:
    drawn = scored.points[scored.points["drawn"]]
    order = np.argsort(row_keys(drawn["row"].to_numpy(), seed))
    scores = drawn[list(map(fit.model.solution.name, compared))].to_numpy()
    spells = None
    if fit.dependence:
        of_sample = pd.Series(fit.dependence.spells(len(scored.sample)), scored.sample.rows)
        spells = of_sample.reindex(drawn["row"], fill_value=-1).to_numpy()[order]
    return measure_overlaps(scores[order], drawn["group"].to_numpy()[order], spells)


def _influences(
    summary: Summary, fit: Fit, refitter: Refitter, scored: Scored, focus: Focus, seed: int
) -> tuple[Influence, ...]:
    found = []
    for component in focus.read if fit.noise.count else ():
        if made := rows_that_make(scored, component, fit.model.solution.name(component), summary.rows):
            others = ~np.isin(summary.sample.rows, made[0]["row"])
            if refit := refitter.on_rows("without_outliers", others, generator(seed, "influence")):
                found.append(Influence(component, *made, refit))
    return tuple(found)


def _refits(
    summary: Summary, fit: Fit, refitter: Refitter, typical: Mask | None, seed: int
) -> tuple[Refit, ...]:
    observed, refits = summary.sample.values, []
    if typical is not None:
        refits.append(refitter.on_rows("without_outliers", typical, generator(seed, "without outliers")))
    if summary.has_gaps:
        complete = np.asarray(~np.isnan(observed).any(axis=1))
        refits.append(refitter.on_rows("complete_rows", complete, generator(seed, "complete rows")))
    # Counts and curves have transforms of their own, and a series' test is on its changes.
    is_plain = not (
        refitter.table.sort in ("spectra", *COUNTS)
        or fit.dependence
        or fit.estimate
        or fit.model.recipe.categories
    )
    if is_plain and fit.moments and severely_skewed(fit.skewness, summary.margins):
        refits.append(refitter.on_ranks(generator(seed, "ranks")))
    if other := fit.other:
        refits.append(
            refitter.described("other_scaling", summary.rows, other.axes, other.above_noise, slice(None))
        )
    return tuple(filter(None, refits))
