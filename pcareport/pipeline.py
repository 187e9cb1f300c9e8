"""The steps from a table to Results, in order."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcareport.data.files import REPORT_MANIFEST
from pcareport.data.opening import open_table, open_with_recipe
from pcareport.data.source import Source
from pcareport.display import plan_display
from pcareport.document.messages import reading_sentences
from pcareport.errors import InputError
from pcareport.finding import Finding
from pcareport.findings.verdicts import judge
from pcareport.labels import read_labels
from pcareport.manifest import held
from pcareport.options import Options
from pcareport.results import Results
from pcareport.stats.analysis import diagnose
from pcareport.stats.fitting import fit_model
from pcareport.stats.model import Model
from pcareport.stats.summary import summarise
from pcareport.stats.threads import one_blas_thread

logger = logging.getLogger(__name__)


def analyze(data: Any, options: Options) -> Results:
    labels = read_labels(options.labels)
    baseline = load_model(options.baseline) if options.baseline else None
    if baseline:
        options = _as_in(baseline, options)
    with one_blas_thread(), _open(data, options, baseline) as source:
        summary = summarise(source, options.seed)
        fit = fit_model(source, summary, options, baseline)
        analysis = diagnose(source, summary, fit, options, baseline)
    display = plan_display(analysis)
    findings = judge(
        analysis, [labels.names.get(name, name) for name in analysis.variables], display.arrow_variables
    )
    results = Results(**vars(analysis), findings=findings, labels=labels, display=display)
    logger.debug("Analysed %r", results)
    return results


def project(model: str | os.PathLike[str], data: Any, options: Options) -> Iterator[pd.DataFrame]:
    def tell(finding: Finding) -> None:
        logger.log(finding.log_level, "%s", reading_sentences(finding))

    return load_model(model).project_in_parts(data, options, tell)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model.json, or the one in a report's folder."""
    # The validator takes a tenth of a second to load, and most runs read no model.
    from pcareport.stats.model_file import read_model

    file = Path(os.path.realpath(Path(path, "model.json") if Path(path).is_dir() else path))
    with held(file.parent / REPORT_MANIFEST) as manifest:
        # The interrupted run was not replacing its own baseline, and the next one needs it.
        if manifest.mixed and file.name in manifest.files.keys() - manifest.about.get("baselines", ()):
            raise InputError(f"A run was killed while it replaced {file.parent}. Render that report again.")
        return read_model(path)


def _open(data: Any, options: Options, baseline: Model | None) -> AbstractContextManager[Source]:
    if baseline:
        return open_with_recipe(data, baseline.recipe, options, every_row=False)
    return open_table(data, options)


def _as_in(baseline: Model, options: Options) -> Options:
    """Batches can be compared only if they are analysed alike, so the baseline decides."""
    if baseline.axes.scaled and not options.scale:
        raise InputError("The baseline was standardised, so this batch must be too. Leave out --no-scale.")
    if options.transform not in (None, baseline.recipe.transform):
        raise InputError(
            f"The baseline's transform is {baseline.recipe.transform or 'none'}, and this batch must have "
            "the same. Leave out --transform."
        )
    if options.top_variable not in (None, len(baseline.recipe.variables)):
        raise InputError("The baseline decides which variables are analysed. Leave out --top-variable.")
    return replace(options, scale=baseline.axes.scaled, transform=baseline.recipe.transform)
