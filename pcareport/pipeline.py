"""The steps from a table to Results, in order."""

import logging
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from pcareport import rules
from pcareport.document.plan_file import plan_text
from pcareport.errors import InputError
from pcareport.findings.anonymity import anonymised
from pcareport.findings.component_names import misfits
from pcareport.findings.verdicts import judge
from pcareport.language import load_language
from pcareport.model import load_model
from pcareport.options import NOT_IN_ANALYSIS, Options
from pcareport.plan.reader import open_table, open_with_recipe, stated_plan
from pcareport.plan.resolver import planned_options
from pcareport.plan.source import Matrix, Source, Table
from pcareport.plan.thresholds import MOST_QUESTIONS
from pcareport.presentation.content import Content
from pcareport.presentation.display import plan_display
from pcareport.presentation.labels import read_labels
from pcareport.results import Results
from pcareport.stats.analysis import Analysis
from pcareport.stats.anonymity import counting_people
from pcareport.stats.batch import place_batch
from pcareport.stats.diagnosis import diagnose
from pcareport.stats.fitting import fit_model
from pcareport.stats.matrix import analyse_matrix
from pcareport.stats.model.fitted import FittedModel
from pcareport.stats.summary import summarise
from pcareport.stats.threads import one_blas_thread

logger = logging.getLogger(__name__)


def analyze(data: Any, options: Options) -> Results:
    return interpret(compute(data, options))


def compute(data: Any, options: Options) -> Analysis:
    # A fault in either is refused before the work.
    load_language(options.lang, options.templates)
    read_labels(options.labels)
    baseline = load_model(options.baseline).fitted if options.baseline else None
    if baseline:
        options = _as_in(baseline, options)
    with one_blas_thread(), _open(data, options, baseline) as source:
        if isinstance(source, Matrix):
            if options.correlation != "pearson":
                raise InputError("--correlation needs the rows, and this table is a matrix. Leave it out.")
            analysis = analyse_matrix(source, options)
        elif baseline and source.table.rows_used < rules.FEWEST_ROWS_TO_RESAMPLE:
            analysis = place_batch(source, summarise(source, options.seed), baseline, options)
        else:
            summary = summarise(source, options.seed)
            fit = fit_model(source, summary, options, baseline)
            analysis = diagnose(source, summary, fit, options, baseline)
        if options.anonymous and not isinstance(source, Matrix):
            analysis = counting_people(analysis, source)
    return analysis


def reworded(analysis: Analysis, options: Options) -> Analysis:
    """What `compute` would give for options and a plan that differ from its own only in words."""
    taken = {name: getattr(options, name) for name in (*NOT_IN_ANALYSIS, "plan", "given", "planned")}
    options, stated = replace(analysis.options, **taken), stated_plan(options.plan)
    plan = replace(analysis.table.plan.reworded(stated), options=planned_options(options))
    rows = analysis.row_side
    if rows and analysis.variable_side:  # Otherwise the model is the baseline's.
        rows = replace(rows, model=replace(rows.model, plan=plan))
    table = replace(analysis.table, plan=plan, stated=stated)
    return replace(analysis, options=options, table=table, row_side=rows)


def interpret(analysis: Analysis) -> Results:
    options = analysis.options
    if drift := analysis.drift:
        plan = analysis.table.plan.worded_as(drift.baseline.plan)
        analysis = replace(analysis, table=replace(analysis.table, plan=plan))
    labels = read_labels(options.labels).over(analysis.table.plan)
    questions = (*(one for _, one in misfits(analysis)), *analysis.table.questions)[:MOST_QUESTIONS]
    findings = judge(analysis)
    if options.anonymous:
        table = replace(analysis.table, findings=anonymised(analysis.table.findings, analysis.table))
        analysis, findings = replace(analysis, table=table), anonymised(findings, table)
        questions = anonymised(questions, table)
    results = Results(Content(analysis, findings, labels, plan_display(analysis), questions))
    logger.debug("Analysed %r", results)
    return results


def describe(data: Any, options: Options) -> Table:
    """The table with its plan resolved, for which nothing is fitted."""
    with one_blas_thread(), open_table(data, options) as source:
        table = source.table
    if not options.anonymous:
        return table
    return replace(
        table, findings=anonymised(table.findings, table), questions=anonymised(table.questions, table)
    )


def propose(data: Any, options: Options) -> str:
    """The text of the plan."""
    table = describe(data, options)
    return plan_text(table, table.questions)


def _open(
    data: Any, options: Options, baseline: FittedModel | None
) -> AbstractContextManager[Source | Matrix]:
    if baseline:
        return open_with_recipe(data, baseline.recipe, options, every_row=False)
    return open_table(data, options)


def _as_in(baseline: FittedModel, options: Options) -> Options:
    """Batches can be compared only if they are analysed alike, so the baseline decides."""
    if baseline.correlation:
        raise InputError(
            f"The baseline was fitted with --correlation {baseline.correlation.method}, and the "
            "tests of drift are for Pearson's. Fit it again without, or score new rows with project."
        )
    if baseline.axes.scaled and not options.scale:
        raise InputError("The baseline was standardised, so this batch must be too. Leave out --no-scale.")
    if options.chain not in (None, baseline.recipe.transform):
        raise InputError(
            f"The baseline's transform is {baseline.recipe.transform or 'none'}, and this batch must have "
            "the same. Leave out --transform."
        )
    if options.top_variable not in (None, len(baseline.recipe.variables)):
        raise InputError("The baseline decides which variables are analysed. Leave out --top-variable.")
    if options.fail_on_outliers and baseline.limits is None:
        raise InputError(
            f"The baseline has fewer than {rules.FEWEST_ROWS_TO_SCREEN} rows, and so no limits for "
            "--fail-on-outliers to go by. Fit it to more rows."
        )
    if options.anonymous and _has_rare_level(baseline):
        raise InputError(
            f"The baseline has a level of fewer than {rules.FEWEST_ANONYMOUS_ROWS} rows, which an anonymous "
            "report may not name. Fit it again with --anonymous."
        )
    transform, weights = (
        tuple(filter(None, [baseline.recipe.transform])),
        options.weights or baseline.recipe.weights,
    )
    return replace(options, scale=baseline.axes.scaled, transform=transform, weights=weights)


def _has_rare_level(baseline: FittedModel) -> bool:
    rows = (baseline.reference.mean * baseline.reference.observed).round()[baseline.axes.encoding.is_level]
    # Weights hide how many rows a share stands for.
    return not baseline.recipe.weights and bool((rows < rules.FEWEST_ANONYMOUS_ROWS).any())
