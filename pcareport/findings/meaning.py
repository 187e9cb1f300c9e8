"""What each component means."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from pcareport import rules
from pcareport.findings.common import MOST_NAMED, basis, named, numbered, row_names
from pcareport.findings.outliers import share_of_first
from pcareport.findings.reading import Interpreter, Reading
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.scoring import ROWS_AT_AN_END
from pcareport.stats.diagnostics.stability import Stability
from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats, Ints
from pcareport.support.finding import Caution, Finding, Record

_DIRECTIONS = ("right", "upper right", "top", "upper left", "left", "lower left", "bottom", "lower right")


class End(Record):
    """The rows at one end of a component."""

    rows: list[str | int]
    scores: list[float]
    group: str | None
    """The one that all of them are in."""

    @property
    def tied(self) -> bool:
        return len(self.scores) > 1 and self.scores[0] == self.scores[-1]


class MinorRelation(Record):
    explained: float
    name: str
    component: int
    adjusted: float | None
    """What remains of an eta squared that owes much to the number of levels."""


class ComponentRead(Finding, Reading):
    component: int
    components: list[int]
    share: float
    retained: bool
    above_noise: bool
    wanders: bool
    """Whether it is close in size to the next."""
    shows: MinorRelation | None
    """The category that accounts for most of it, if one accounts for much."""
    highest: End | None
    lowest: End | None


class PlaneRead(Finding):
    """Tied components, read together after a turn within their space."""

    components: list[int]
    retained: bool
    share: float
    near_equal: bool
    above_noise: bool
    themes: list[Reading]

    @property
    def clear_themes(self) -> list[Reading]:
        return [theme for theme in self.themes if theme.clear]

    @property
    def unclear_themes(self) -> int:
        return len(self.themes) - len(self.clear_themes)


class RotationRead(Finding):
    shares: list[float]
    themes: list[Reading]


class OtherScalingRead(Finding, Reading):
    component: int


class Span(Record):
    first: int
    last: int
    apart_from: list[int]

    @property
    def components(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def remaining(self) -> list[int]:
        return [number for number in self.components if number not in self.apart_from]


class ComponentsNotRead(Finding, Span):
    share: float
    related: MinorRelation | None


class ComponentsTooManyToRead(Finding, Span):
    pass


class PatternFromOutliers(Finding):
    count: int


class TooFewRowsToRead(Caution):
    rows: int


class RotationNeedsTwo(Caution):
    retained: int


class Held(Record):
    """How much of a variable's variance a plane holds, and where in the plane it increases."""

    name: str
    share: float
    direction: str


class FirstPlane(Finding):
    share: float
    grade: rules.PlaneGrade
    whole: bool
    best: Held
    worst: Held
    poorly_shown: list[str]
    poorly_shown_count: int


def judge_meaning(analysis: Analysis, labels: Sequence[str], unsound: Sequence[int]) -> Iterator[Finding]:
    """The `unsound` components, as positions, are a few rows and have no meaning to read."""
    stability, axes = _stability(analysis), analysis.axes
    if not analysis.structure.noise.count:
        return
    vanishes = any(refit.kind == "without_outliers" and not refit.above_noise for refit in analysis.refits)
    if vanishes and share_of_first(analysis) >= rules.OUTLIERS_MAKE_COMPONENT:
        yield PatternFromOutliers(analysis.rows.scored.outlier_count)
        return
    if stability is None:
        yield TooFewRowsToRead(analysis.table.rows_used)
        return
    readings = list(
        (_rotated_readings if analysis.rotation else _readings)(analysis, stability, labels, unsound)
    )
    yield from readings
    told = [*(number for item in readings for number in item.components), *numbered(unsound)]
    later = [number for number in told if number - 1 in analysis.focus.later]
    read = max(set(told) - set(later), default=0)
    first = (
        analysis.retained
        if analysis.rotation
        else max(read, min(analysis.retained, analysis.structure.noise.count))
    )
    if unread := [number for number in range(read + 1, first + 1) if number not in later]:
        yield ComponentsTooManyToRead(
            unread[0], unread[-1], [one for one in later if unread[0] < one < unread[-1]]
        )
    if minor := [at for at in range(first, len(axes.variances)) if at + 1 not in later]:
        yield ComponentsNotRead(
            first=minor[0] + 1,
            last=minor[-1] + 1,
            apart_from=[number for number in later if minor[0] < number <= minor[-1]],
            share=axes.proportion[minor].sum(),
            related=_notable_relation(analysis, minor),
        )


def _stability(analysis: Analysis) -> Stability | None:
    """Without a number of observations, a matrix is read as it stands."""
    if analysis.is_tested:
        return analysis.structure.stability
    axes, turned = analysis.axes, analysis.solution.loadings if analysis.rotation else None
    shares, correlations = (np.stack([one, one], axis=-1) for one in (axes.proportion, axes.correlations))
    return Stability(
        0,
        0,
        shares,
        correlations,
        np.zeros(axes.count, bool),
        (),
        None if turned is None else np.stack([turned, turned], axis=-1),
    )


def _readings(
    analysis: Analysis, stability: Stability, labels: Sequence[str], unsound: Container[int]
) -> Iterator[ComponentRead | PlaneRead]:
    """Below the noise, a component is read if it is steady and either sizeable or shows a category."""
    axes, sample = analysis.axes, basis(analysis, stability.rows)
    reader = Interpreter.of(analysis, labels)
    sound = (plane for plane in stability.planes if not any(at in unsound for at in plane.components))
    planes = {component: plane for plane in sound for component in plane.components}
    focus = analysis.focus
    for component in focus.read:
        kept, real = component < analysis.retained, component < analysis.structure.noise.count
        plane, wanders = planes.get(component), bool(stability.tied_with_next[component])
        if component in unsound or (plane and component != plane.components[0]):
            continue
        unstable = wanders or (component > 0 and stability.tied_with_next[component - 1])
        minor = axes.proportion[component] < rules.MINOR_SHARE or component == len(axes.variances) - 1
        shows_category = component in focus.later or (focus.plane != (0, 1) and component in focus.plane)
        if not (kept and real) and (
            unstable or not analysis.is_tested or (minor and not kept and not shows_category)
        ):
            continue
        if plane:
            shares = axes.proportion[list(plane.components)]
            yield PlaneRead(
                sample=sample,
                components=numbered(plane.components),
                retained=True,
                share=shares.sum(),
                near_equal=shares.min() >= rules.TIE_POSSIBLE_RATIO * shares.max(),
                above_noise=plane.components[-1] < analysis.structure.noise.count,
                themes=_themes(reader, plane.correlations, plane.intervals, _left_before(axes, component)),
            )
            continue
        intervals = stability.correlation_intervals[:, component]
        left = _left_before(axes, component) if real or shows_category else None
        reading = reader.read(
            axes.correlations[:, component], intervals, axes.eigenvectors[:, component], left
        )
        is_small = axes.proportion[component] < rules.LARGE_SHARE
        if not (kept and real) and (reading.kind == "unclear" or (reading.kind == "partial" and is_small)):
            continue
        yield _component_read(
            analysis, axes, component, reading, sample, kept=kept, real=real, wanders=wanders
        )


def _rotated_readings(
    analysis: Analysis, stability: Stability, labels: Sequence[str], unsound: Container[int]
) -> Iterator[ComponentRead | PlaneRead]:
    """A rotation settles the directions, however close the components are in size."""
    solution, reader, intervals = (
        analysis.solution,
        Interpreter.of(analysis, labels),
        stability.rotation_intervals,
    )
    assert intervals is not None
    for at in (at for at in analysis.focus.read if at not in unsound):
        reading = reader.read(solution.loadings[:, at], intervals[:, at], solution.eigenvectors[:, at])
        sample = basis(analysis, stability.rows)
        yield _component_read(analysis, solution, at, reading, sample, kept=True, real=True, wanders=False)


def _component_read(
    analysis: Analysis,
    axes: Axes,
    at: int,
    reading: Reading,
    sample: int | None,
    *,
    kept: bool,
    real: bool,
    wanders: bool,
) -> ComponentRead:
    return ComponentRead(
        sample=sample,
        component=at + 1,
        components=[at + 1],
        share=axes.proportion[at],
        retained=kept,
        above_noise=real,
        wanders=wanders,
        shows=_category_shown(analysis, at),
        highest=_end(analysis, at, ascending=False),
        lowest=_end(analysis, at, ascending=True),
        **vars(reading),
    )


def _left_before(axes: Axes, component: int) -> Floats | None:
    """The share of each variable's variance that the larger components leave, if there are any."""
    larger = axes.correlations[:, axes.ranks[: axes.count] < axes.ranks[component]]
    return 1 - (larger**2).sum(axis=1) if larger.size else None


def _category_shown(analysis: Analysis, component: int) -> MinorRelation | None:
    real = (one for one in analysis.associations if one.categorical and component in one.real)
    real = (one for one in real if not len(one.fixed) and one.name not in analysis.units)
    best = max(real, key=lambda one: one.explained[component], default=None)
    if best is None or best.explained[component] < rules.NOTABLE_EFFECT:
        return None
    return MinorRelation(best.strength[component], best.name, component + 1, best.adjusted(component))


def _notable_relation(analysis: Analysis, minor: Sequence[int]) -> MinorRelation | None:
    """Small components can still be where a column shows."""
    notable = [
        (one.strength[at] if one.categorical else one.explained[at], one.name, at + 1, one.adjusted(at))
        for one in analysis.associations
        for at in one.real
        if at in minor
        and not len(one.fixed)
        and one.explained[at]
        >= np.clip(one.explained[: minor[0]].max(initial=0), rules.LATER_EFFECT, rules.NOTABLE_EFFECT)
    ]
    return MinorRelation(*max(notable, key=lambda one: one[:3])) if notable else None


def judge_other_scaling(analysis: Analysis, labels: Sequence[str]) -> Iterator[Finding]:
    other = analysis.structure.other
    if other is None or other.stability is None or not analysis.structure.noise.count:
        return
    stability, axes = other.stability, other.axes
    reader = Interpreter.of(analysis, labels)
    for component in range(2):
        intervals = stability.correlation_intervals[:, component]
        reading = reader.read(axes.correlations[:, component], intervals, axes.eigenvectors[:, component])
        minor = axes.proportion[component] < rules.MINOR_SHARE
        if minor or stability.tied_with_next[component] or reading.kind in ("unclear", "partial"):
            return
        yield OtherScalingRead(component=component + 1, **vars(reading))


def first_plane(analysis: Analysis, variables: Ints) -> FirstPlane:
    """How much of the table, and of each of these variables, a plot of PC1 against PC2 can show."""
    correlations, share = analysis.solution.loadings[:, :2], analysis.solution.share((0, 1))
    held = analysis.solution.held((0, 1))
    order = variables[np.argsort(held[variables].round(9), kind="stable")]
    poor = order[held[order] < rules.POORLY_SHOWN]

    def described(at: int) -> Held:
        eighth = round(np.arctan2(correlations[at, 1], correlations[at, 0]) / (np.pi / 4))
        return Held(analysis.terms[at], held[at], _DIRECTIONS[eighth % 8])

    return FirstPlane(
        share=share,
        grade=rules.grade(share, rules.PLANE_GRADES),
        whole=not analysis.axes.variances[2:].any(),
        best=described(order[-1]),
        worst=described(order[0]),
        poorly_shown=named(analysis, poor[:MOST_NAMED]),
        poorly_shown_count=len(poor),
    )


def judge_rotation(analysis: Analysis, labels: Sequence[str]) -> Iterator[Finding]:
    correlations, stability = analysis.solution.loadings, _stability(analysis)
    if not analysis.rotation:
        if analysis.options.rotate:
            yield RotationNeedsTwo(analysis.retained)
        return
    reader = Interpreter.of(analysis, labels)
    readable = stability is not None and analysis.structure.noise.count > 0
    yield RotationRead(
        shares=analysis.solution.proportion[: analysis.retained].tolist(),
        themes=_themes(reader, correlations, stability.rotation_intervals) if stability and readable else [],
    )


def _themes(
    reader: Interpreter, correlations: Floats, intervals: Floats | None, left: Floats | None = None
) -> list[Reading]:
    assert intervals is not None
    strength = np.abs(correlations)
    own = np.where(strength >= strength.max(axis=1, keepdims=True) - rules.LIKE_LOADINGS, correlations, 0)
    return [reader.read(own[:, axis], intervals[:, axis], None, left) for axis in range(own.shape[1])]


def _end(analysis: Analysis, component: int, ascending: bool) -> End | None:
    if analysis.options.anonymous or not analysis.row_side or component in analysis.focus.later:
        return None
    score = analysis.solution.name(component)
    count = min(ROWS_AT_AN_END, analysis.table.rows_used // 2)
    rows = analysis.rows.scored.ends.sort_values(score, ascending=ascending, kind="stable")[:count]
    sample, weights = analysis.rows.scored.sample, analysis.solution.eigenvectors[:, component] ** 2
    gaps = np.isnan(sample.values[np.isin(sample.rows, rows["row"])])
    if (gaps @ weights >= rules.GUESSED_SCORE * weights.sum()).any():
        return None
    groups = set(rows["group"])
    return End(
        row_names(rows),
        rows[score].tolist(),
        analysis.levels[groups.pop()] if len(groups) == 1 and -1 not in groups else None,
    )
