"""What each component means. A variable is named only if its interval supports it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pcareport import rules
from pcareport.findings.evidence import MOST_NAMED, basis, found, named, numbered
from pcareport.findings.names import are_dimensions, shared_word
from pcareport.findings.outliers import share_of_first
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.scoring import ROWS_AT_AN_END
from pcareport.stats.diagnostics.stability import Stability
from pcareport.support.arrays import Floats, Ints, Mask
from pcareport.support.finding import Finding

_MOST_LEADERS = 3
_MOST_STRETCHES = 3
_DIRECTIONS = ("right", "upper right", "top", "upper left", "left", "lower left", "bottom", "lower right")


@dataclass(frozen=True)
class Reader:
    names: Sequence[str]
    labels: Sequence[str]
    rows: int
    ordered: bool = False

    def read(self, correlations: Floats, intervals: Floats, weights: Floats | None = None) -> dict[str, Any]:
        """`kind` is single, size, shared, contrast, partial (one variable of several is certain) or unclear.

        `main` is the stronger side and `against` the other; `rising` says that `main` rises with the score.
        """
        salient = self._salient(correlations, intervals)
        if not salient.any():
            return {"kind": "unclear"}
        squares = np.where(salient, correlations**2, 0)
        rising = bool(squares[correlations > 0].sum() >= squares[correlations < 0].sum())
        if (correlations[salient] > 0).any() and _minor_share(
            squares, correlations
        ) >= rules.MINOR_SIDE_SHARE:
            rising = True
        alone = _alone(correlations, salient, weights)
        if alone is not None:
            rising = bool(correlations[alone] > 0)
        signed = correlations if rising else -correlations
        by_strength = np.argsort(-np.abs(correlations).round(9), kind="stable")
        main, against = (by_strength[(salient & side)[by_strength]] for side in (signed > 0, signed < 0))

        if alone is not None:
            kind, main, against = "single", np.array([alone]), main[:0]
        elif len(against) and _minor_share(squares, correlations) >= rules.MINOR_SIDE_SHARE:
            kind = "contrast"
        elif len(main) == 1:
            kind = "partial"
        else:
            kind = "size" if len(main) >= rules.OVERALL_SHARE * len(signed) else "shared"
        leaders = _leaders(main, np.abs(correlations), intervals) if kind in ("size", "shared") else main[:0]
        sides = {"main": main, "against": against, "leaders": leaders}
        weakest = np.abs(correlations[salient]).min()
        uncertain = 0 if kind == "single" else int((~salient & (np.abs(correlations) > weakest)).sum())
        return {
            "kind": kind,
            "rising": rising,
            **{key: self._side(side, correlations, whole=not uncertain) for key, side in sides.items()},
            "uncertain": uncertain,
            "everything": len(main) == len(signed),
            "followers": int(salient.sum()) - 1 if kind == "single" else 0,
            "weight": None if alone is None or weights is None else weights[alone],
        }

    def _salient(self, correlations: Floats, intervals: Floats) -> Mask:
        strength = np.where((intervals[:, 0] > 0) | (intervals[:, 1] < 0), np.abs(correlations), 0)
        floor = max(rules.SALIENT_CORRELATION, rules.SALIENT_OF_STRONGEST * strength.max())
        if len(strength) > rules.MANY_VARIABLES:
            z = -special.ndtri(rules.TEST_LEVEL / 2 / len(strength))
            floor = max(floor, np.tanh(z / np.sqrt(self.rows - 3)))
        salient: Mask = strength >= floor
        return salient

    def _side(self, variables: Ints, correlations: Floats, whole: bool) -> dict[str, Any]:
        """Unless the named variables are the `whole` story, a word for them all would mislead."""
        labels = [self.labels[variable] for variable in variables]
        return {
            "count": len(variables),
            "names": [self.names[variable] for variable in variables[:MOST_NAMED]],
            "correlations": correlations[variables[:MOST_NAMED]],
            "word": shared_word(labels, self.labels) if whole and not self.ordered else None,
            "dimensions": are_dimensions(labels),
            **self._stretches(variables),
        }

    def _stretches(self, variables: Ints) -> dict[str, Any]:
        """Along a curve, the longest unbroken runs say more than the names of the peaks."""
        if not self.ordered or not len(variables):
            return {"stretches": [], "more_stretches": 0}
        along = np.sort(variables)
        runs = np.split(along, np.flatnonzero(np.diff(along) > 1) + 1)
        longest = sorted(sorted(runs, key=len, reverse=True)[:_MOST_STRETCHES], key=lambda run: run[0])
        return {
            "stretches": [list(dict.fromkeys([self.names[run[0]], self.names[run[-1]]])) for run in longest],
            "more_stretches": len(runs) - len(longest),
        }


def _minor_share(squares: Floats, correlations: Floats) -> float:
    return float(min(squares[correlations > 0].sum(), squares[correlations < 0].sum()) / squares.sum())


def _alone(correlations: Floats, salient: Mask, weights: Floats | None) -> int | None:
    shares = correlations**2 / (correlations**2).sum()
    weighted = shares if weights is None else weights**2
    top = int(weighted.argmax())
    mostly = min(weighted[top], shares[top]) >= rules.SINGLE_VARIABLE_SHARE
    return top if salient[top] and (mostly or weighted[top] >= rules.DOMINANT_WEIGHT) else None


def _leaders(main: Ints, strength: Floats, intervals: Floats) -> Ints:
    """The few variables, if any, that are clearly stronger than the rest of their side."""
    count = int((strength[main] >= rules.LEADING_OF_STRONGEST * strength[main[0]]).sum())
    if count == len(main) or count > _MOST_LEADERS:
        return main[:0]
    clear = np.abs(intervals[main[:count]]).min() > strength[main[count]]
    return main[: count if clear else 0]


def judge_meaning(analysis: Analysis, labels: Sequence[str]) -> Iterator[Finding]:
    stability, axes = analysis.structure.stability, analysis.axes
    if not analysis.structure.noise.count:
        return
    vanishes = any(
        refit.kind == "without_outliers" and not refit.above_noise for refit in analysis.rows.refits
    )
    if vanishes and share_of_first(analysis) >= rules.OUTLIERS_MAKE_COMPONENT:
        yield found("pattern_from_outliers", count=analysis.rows.scored.outlier_count)
        return
    if stability is None:
        yield found("too_few_rows_to_read", "warning", rows=analysis.table.rows_used)
        return
    readings = list(_readings(analysis, stability, labels))
    yield from readings
    read = max((max(item.evidence["components"]) for item in readings), default=0)
    first = max(read, min(analysis.retained, analysis.structure.noise.count))
    if read < first:
        yield found("components_too_many_to_read", first=read + 1, last=first)
    if first < len(axes.variances):
        yield found(
            "components_not_read",
            first=first + 1,
            last=len(axes.variances),
            share=axes.proportion[first:].sum(),
            related=_notable_relation(analysis, first),
        )


def _readings(analysis: Analysis, stability: Stability, labels: Sequence[str]) -> Iterator[Finding]:
    """Below the noise, reading stops at the first component that is minor, unstable or merely the last."""
    axes, sample = analysis.axes, basis(analysis, stability.rows)
    reader = Reader(analysis.variables, labels, analysis.table.rows_used, analysis.structure.ordered)
    planes = {component: plane for plane in stability.planes for component in plane.components}
    for component in range(min(analysis.shown, rules.MOST_READINGS)):
        kept, real = component < analysis.retained, component < analysis.structure.noise.count
        plane, wanders = planes.get(component), bool(stability.tied_with_next[component])
        if plane and component != plane.components[0]:
            continue
        unstable = wanders or (component > 0 and stability.tied_with_next[component - 1])
        minor = axes.proportion[component] < rules.MINOR_SHARE or component == len(axes.variances) - 1
        if not (kept and real) and (unstable or (minor and not kept)):
            return
        if plane:
            shares = axes.proportion[list(plane.components)]
            yield found(
                "plane_read",
                sample=sample,
                components=numbered(plane.components),
                retained=True,
                share=shares.sum(),
                near_equal=shares.min() >= rules.TIE_POSSIBLE_RATIO * shares.max(),
                above_noise=plane.components[-1] < analysis.structure.noise.count,
                themes=_themes(reader, plane.correlations, plane.intervals),
            )
            continue
        intervals = stability.correlation_intervals[:, component]
        reading = reader.read(axes.correlations[:, component], intervals, axes.eigenvectors[:, component])
        if not (kept and real) and reading["kind"] in ("unclear", "partial"):
            return
        yield found(
            "component_read",
            sample=sample,
            component=component + 1,
            components=[component + 1],
            share=axes.proportion[component],
            retained=kept,
            above_noise=real,
            wanders=wanders,
            highest=_end(analysis, component, ascending=False),
            lowest=_end(analysis, component, ascending=True),
            **reading,
        )


def _notable_relation(analysis: Analysis, first: int) -> dict[str, Any] | None:
    """Small components can still be where a group shows."""
    notable = [
        (association.explained[component], association.name, component + 1)
        for association in analysis.rows.associations
        for component in association.real
        if component >= first
        and association.explained[component]
        >= min(max(association.explained[:first].max(initial=0), rules.LATER_EFFECT), rules.NOTABLE_EFFECT)
    ]
    return dict(zip(("explained", "name", "component"), max(notable), strict=True)) if notable else None


def judge_other_scaling(analysis: Analysis, labels: Sequence[str]) -> Iterator[Finding]:
    stability, axes = analysis.structure.other_stability, analysis.structure.other_axes
    if stability is None or not analysis.structure.noise.count:
        return
    reader = Reader(analysis.variables, labels, analysis.table.rows_used)
    for component in range(2):
        intervals = stability.correlation_intervals[:, component]
        reading = reader.read(axes.correlations[:, component], intervals, axes.eigenvectors[:, component])
        minor = axes.proportion[component] < rules.MINOR_SHARE
        if minor or stability.tied_with_next[component] or reading["kind"] in ("unclear", "partial"):
            return
        yield found("other_scaling_read", component=component + 1, **reading)


def judge_first_plane(analysis: Analysis, arrows: Ints) -> Iterator[Finding]:
    """How much of the table the plots of PC1 against PC2 can show. `arrows` are the variables drawn."""
    correlations, share = analysis.axes.correlations[:, :2], analysis.axes.proportion[:2].sum()
    held = (correlations**2).sum(axis=1)
    order = arrows[np.argsort(held[arrows].round(9), kind="stable")]
    poor = order[held[order] < rules.POORLY_SHOWN]
    best = order[-1]
    eighth = round(np.arctan2(correlations[best, 1], correlations[best, 0]) / (np.pi / 4))
    yield found(
        "first_plane",
        share=share,
        grade=rules.grade(share, rules.PLANE_GRADES),
        whole=not analysis.axes.variances[2:].any(),
        best={"name": analysis.variables[best], "share": held[best], "direction": _DIRECTIONS[eighth % 8]},
        worst={"name": analysis.variables[order[0]], "share": held[order[0]]},
        poorly_shown=named(analysis, poor[:MOST_NAMED]),
        poorly_shown_count=len(poor),
    )


def judge_rotation(analysis: Analysis, labels: Sequence[str]) -> Iterator[Finding]:
    correlations, stability = analysis.rotated_correlations, analysis.structure.stability
    if analysis.structure.rotation is None or correlations is None:
        if analysis.options.rotate:
            yield found("rotation_needs_two", "warning", retained=analysis.retained)
        return
    reader = Reader(analysis.variables, labels, analysis.table.rows_used, analysis.structure.ordered)
    readable = stability is not None and analysis.structure.noise.count > 0
    yield found(
        "rotation_read",
        shares=(analysis.structure.rotation**2).sum(axis=0) / analysis.axes.variances.sum(),
        themes=_themes(reader, correlations, stability.rotation_intervals) if stability and readable else [],
    )


def _themes(reader: Reader, correlations: Floats, intervals: Floats | None) -> list[dict[str, Any]]:
    assert intervals is not None
    # Each variable is listed once, under the axis that it follows most.
    own = np.where(np.abs(correlations) == np.abs(correlations).max(axis=1, keepdims=True), correlations, 0)
    return [reader.read(own[:, axis], intervals[:, axis]) for axis in range(own.shape[1])]


def _end(analysis: Analysis, component: int, ascending: bool) -> dict[str, Any] | None:
    if analysis.options.anonymous:
        return None
    score = f"PC{component + 1}"
    count = min(ROWS_AT_AN_END, analysis.table.rows_used // 2)
    rows = analysis.rows.scored.ends.sort_values(score, ascending=ascending, kind="stable")[:count]
    groups = set(rows["group"])
    return {
        "rows": [
            row if pd.isna(name) or not name else name
            for row, name in zip(rows["row"], rows["id"], strict=True)
        ],
        "scores": rows[score].to_numpy(),
        "group": analysis.levels[groups.pop()] if len(groups) == 1 and -1 not in groups else None,
    }
