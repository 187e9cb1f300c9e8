"""The layout of results.json. docs/schemas/results.schema.json describes it."""

import platform
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from pcareport.findings.outliers import described_outlier
from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding
from pcareport.support.jsonable import jsonable
from pcareport.version import __version__

SCHEMA_VERSION = 1


def versions() -> dict[str, str]:
    libraries = {library.__name__: library.__version__ for library in (np, pd, scipy)}
    return {"pcareport": __version__, "python": platform.python_version(), **libraries}


def results_dict(analysis: Analysis, findings: Sequence[Finding]) -> dict[str, Any]:
    table, axes, noise, limits = (
        analysis.table,
        analysis.axes,
        analysis.structure.noise,
        analysis.model.limits,
    )
    content = {
        "schema_version": SCHEMA_VERSION,
        "input": {"name": table.name, "file": table.file, "sha256": table.sha256},
        "options": analysis.options.to_dict(),
        "versions": versions(),
        "rows": {
            "read": table.rows_read,
            "used": table.rows_used,
            "complete": analysis.rows.complete_rows,
            "sampled": analysis.rows.sample_rows,
        },
        "columns": [column.to_dict() for column in table.columns],
        "pca": {
            "variables": analysis.variables,
            "transform": table.recipe.transform,
            "scaled": axes.scaled,
            "center": axes.center,
            "scale": axes.scale,
            "missing": table.rows_used - analysis.rows.margins.count,
            "total_variance": axes.variances.sum(),
            "sdev": axes.sdev[: axes.count],
            "proportion": axes.proportion[: axes.count],
            "eigenvectors": axes.eigenvectors,
            "correlations": axes.correlations,
        },
        "retained": analysis.retained,
        "noise": {
            "rows": noise.rows,
            "shuffles": noise.shuffles,
            "above": noise.count,
            "variance_limits": noise.high[: axes.count],
            "p_values": noise.p_values[: axes.count],
        },
        "findings": [
            {"code": one.code, "level": one.level, "evidence": one.evidence, "sample": one.sample}
            for one in findings
        ],
        "supplementary": [
            {
                "name": association.name,
                "eta2" if association.categorical else "correlations": association.strength,
                "p_values": association.p_values,
            }
            for association in analysis.rows.associations
        ],
        "outliers": [described_outlier(analysis, outlier) for outlier in analysis.rows.scored.outliers],
        "outlier_screen": limits
        and {
            "flagged": analysis.rows.scored.outlier_count,
            "components": len(limits.subspace.variances),
            "score_limit": limits.score_limit,
            "orthogonal_limit": limits.orthogonal_limit,
        },
        "stability": _stability(analysis),
        "adequacy": _adequacy(analysis),
        "rotation": None
        if analysis.structure.rotation is None
        else {"method": "varimax", "loadings": analysis.structure.rotation},
        "baseline": _baseline(analysis),
    }
    return dict(jsonable(content))


def _stability(analysis: Analysis) -> dict[str, Any] | None:
    if (stability := analysis.structure.stability) is None:
        return None
    return {
        "rows": stability.rows,
        "resamples": stability.resamples,
        "proportion_intervals": stability.proportion_intervals[: analysis.retained],
        "correlation_intervals": stability.correlation_intervals[:, : analysis.retained],
    }


def _adequacy(analysis: Analysis) -> dict[str, Any]:
    if (found := analysis.structure.adequacy) is None:
        return {"rows": None, "kmo": None, "bartlett": None}
    bartlett = {"chi_square": found.chi_square, "df": found.degrees, "p_value": found.p_value}
    return {"rows": found.rows, "kmo": found.kmo, "bartlett": bartlett}


def _baseline(analysis: Analysis) -> dict[str, Any] | None:
    if (drift := analysis.rows.drift) is None:
        return None
    return {
        "rows": drift.baseline.reference.rows,
        "retained": drift.baseline.retained,
        "components_compared": drift.compared,
        "angle_degrees": drift.angle,
        "share_beyond_limits": drift.beyond_share,
        "baseline_share_beyond_limits": drift.baseline.reference.outlier_share,
        "mean_shift": drift.mean_shift,
        "spread_ratio": drift.spread_ratio,
        "link_before": drift.link_before,
        "link_after": drift.link_after,
        "loading_shift": drift.loading_shift,
    }
