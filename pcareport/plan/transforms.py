"""The transforms of --transform: one record each, so that no other code tests for a name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from pcareport.errors import InputError
from pcareport.plan.rescaling import Rescaler, Rescaling
from pcareport.read.margins import Margins
from pcareport.support.arrays import Floats, Ints

_DEGREE = 2
_EVERY = slice(None)

Kept = Ints | slice


@dataclass(frozen=True)
class Transform:
    name: str
    function: Callable[..., Floats]
    """Takes rows by variables, and `setting` or `fitted` if it has one."""
    floor: float = -np.inf
    """The domain: every value must be above this."""
    reaches_floor: bool = False
    """Whether the floor itself is allowed too."""
    row_wise: bool = False
    """Whether a result depends on the rest of its row. One gap then empties the whole row."""
    logarithmic: bool = False
    scales_rows: bool = False
    """Whether each row is divided by its own spread or slope."""
    sums_rows: bool = False
    """Whether each row is first divided by its own total."""
    filters: bool = False
    """Whether it mixes neighbouring columns, which makes even their noise alike."""
    differences: bool = False
    """Whether each row then becomes its change since the row before, which no single chunk can tell."""
    for_zeros: str | None = None
    """The remedy when the data has zeros."""
    setting: float | None = None
    """The number that may follow its name and a colon."""
    inverse: Callable[..., Floats] | None = None
    learn: Callable[[Margins], Floats] | None = None
    fitted: Floats | None = None
    """What `learn` made of the rows of a fit, and must apply unchanged to new rows."""

    def __call__(self, values: Floats, rows: Ints, kept: Kept = _EVERY) -> Floats:
        if self.scales_rows and len(flat := np.flatnonzero(np.ptp(values, axis=1) == 0)):
            raise self._cannot_scale(rows[flat[0]], "the same value in every column")
        if not self.sums_rows:
            more = (one for one in (self.setting, self.fitted) if one is not None)
            return self.function(values, *more)[:, kept]
        if len(empty := np.flatnonzero((totals := row_totals(values)) == 0)):
            raise self._cannot_scale(rows[empty[0]], "nothing but zeros")
        return self.function(values[:, kept] / totals[:, None])

    @property
    def reads_all(self) -> bool:
        return self.row_wise or self.learn is not None

    def _cannot_scale(self, row: int, cause: str) -> InputError:
        return InputError(
            f"--transform {self.name} cannot scale row {row:,}, which has {cause}. Remove that row."
        )

    def check_domain(self, names: Sequence[str], lows: Floats, before: str | None) -> None:
        """`before` names the transforms that gave these values."""
        if self.scales_rows and len(names) < 3:
            raise InputError(f"--transform {self.name} needs at least three numeric columns.")
        if self.filters and (self.setting or 0) > len(names):
            raise InputError(
                f"--transform {self.name} has a window of {self.setting:g} columns, and there are "
                f"{len(names)}. "
                f"A narrower one is asked for as {self.name}:5."
            )
        floor = self.floor - (self.setting or 0)
        if len(bad := np.flatnonzero(lows < floor if self.reaches_floor else lows <= floor)):
            others = f", one of {len(bad):,} columns with such values" if len(bad) > 1 else ""
            remedy = "Leave the column out with --exclude, or declare the value missing with --na."
            if before:
                remedy = f"That is after {before}: the transforms apply in the order given."
            elif self.for_zeros and np.nanmin(lows) == 0:
                remedy = f"For counts and other data with zeros, use {self.for_zeros}."
            raise InputError(
                f"--transform {self.name} needs values {'of at least' if self.reaches_floor else 'above'} "
                f"{floor:g}, but the column "
                f"{names[bad[0]]!r} goes down to {lows[bad[0]]:g}{others}. {remedy}"
            )


@dataclass(frozen=True)
class Chain:
    """Transforms that apply one after another. With none, it changes nothing."""

    name: str | None = None
    """As --transform takes it, with commas."""
    steps: tuple[Transform, ...] = ()
    columns: Sequence[str] = field(default=(), compare=False)
    """The names of what it reads."""
    rescalings: Mapping[str, Rescaling] = field(default_factory=dict)
    """Of single columns. They come before the steps."""

    @cached_property
    def rescaler(self) -> Rescaler:
        return Rescaler(self.rescalings, self.columns)

    def __call__(self, values: Floats, rows: Ints, kept: Ints | None = None) -> Floats:
        """The columns that are not `kept` go as soon as no later step needs them."""
        values, names = self.rescaler(values), self.columns
        steps = self.steps if values.size else ()
        last = max((at for at, step in enumerate(steps) if step.reads_all), default=None)
        if kept is not None and last is None:
            values, names = values[:, kept], [names[at] for at in kept]
        for at, step in enumerate(steps):
            if at and np.isfinite(step.floor):  # Only the first one's domain is known from the profile.
                step.check_domain(names, np.fmin.reduce(values), steps[at - 1].name)
            if kept is not None and at == last:
                values, names = step(values, rows, kept), [names[at] for at in kept]
            else:
                values = step(values, rows)
        return values

    def undo(self, values: Floats) -> Floats:
        for step in reversed(self.steps):
            if step.inverse is None:
                raise InputError(f"--transform {step.name} loses part of each row, and cannot be undone.")
            values = step.inverse(values, *([] if step.fitted is None else [step.fitted]))
        return self.rescaler.undo(values)

    def undo_levels(self, values: Floats) -> Floats:
        """Of values from which no differences were taken."""
        return replace(self, steps=tuple(step for step in self.steps if not step.differences)).undo(values)

    def reading(self, columns: Sequence[str], ends: Floats) -> "Chain":
        """The chain for columns with these lowest and highest values, unless they are outside its domain."""
        chain = replace(self, columns=columns)
        lows = np.fmin.reduce(chain.rescaler(ends))
        for at, step in enumerate(self.steps):
            step.check_domain(columns, np.full(len(lows), np.inf) if at else lows, None)
        return chain

    def having_learnt(self, at: int, margins: Margins) -> "Chain":
        step = self.steps[at]
        assert step.learn is not None
        return replace(
            self, steps=(*self.steps[:at], replace(step, fitted=step.learn(margins)), *self.steps[at + 1 :])
        )

    @property
    def fitted(self) -> dict[str, tuple[float, ...]]:
        return {step.name: tuple(step.fitted.tolist()) for step in self.steps if step.fitted is not None}

    @property
    def row_wise(self) -> bool:
        return any(step.row_wise for step in self.steps)

    @property
    def reads_all(self) -> bool:
        """Whether its rows and columns must be settled before it is applied."""
        return any(step.reads_all for step in self.steps)

    @property
    def differences(self) -> bool:
        return any(step.differences for step in self.steps)

    @property
    def spreads_tiny_values(self) -> bool:
        """A plain logarithm does. That of one plus the value does not."""
        return any(step.logarithmic and step.floor == 0 and not step.setting for step in self.steps[:1])


def chain_named(name: str | None, fitted: Mapping[str, Sequence[float]] | None = None) -> Chain:
    steps = []
    for own, _, number in (part.partition(":") for part in (name.split(",") if name else ())):
        step, learnt = TRANSFORMS[own], (fitted or {}).get(own)
        steps.append(
            replace(
                step,
                setting=float(number) if number else step.setting,
                fitted=None if learnt is None else np.array(learnt),
            )
        )
    return Chain(name, tuple(steps))


def _centred_rows(values: Floats) -> Floats:
    values = np.ascontiguousarray(values)  # Row-major, so that a row sums in the same order in any chunk.
    return np.asarray(values - values.mean(axis=1, keepdims=True))


def row_totals(values: Floats) -> Floats:
    """Column by column, so that a row sums in the same order in any chunk."""
    if len(values) == 1:  # NumPy would sum a lone row in pairs.
        return values.cumsum(axis=1)[:, -1]
    return np.asarray(np.asfortranarray(values).sum(axis=1))


def _root_of_sd(margins: Margins) -> Floats:
    return np.sqrt(np.where(margins.sd > 0, margins.sd, 1))


def _centred_log_ratio(values: Floats, pseudo_count: float) -> Floats:
    return _centred_rows(np.log(values + pseudo_count))


def _standard_normal_variate(values: Floats) -> Floats:
    centred = _centred_rows(values)
    return np.asarray(centred / centred.std(axis=1, ddof=1, keepdims=True))


def _scatter_corrected(values: Floats, reference: Floats) -> Floats:
    """Each row less the intercept of its line on the reference, and divided by the slope."""
    centred, shape = _centred_rows(values), reference - reference.mean()
    slopes = (centred * shape).sum(axis=1, keepdims=True) / (shape @ shape)
    return np.asarray(centred / slopes + reference.mean())


def _savitzky_golay(derivative: int, values: Floats, window: float) -> Floats:
    from scipy.signal import savgol_filter  # Slow to import, and seldom needed.

    filtered, whole = np.full(values.shape, np.nan), ~np.isnan(values).any(axis=1)
    if whole.any():
        filtered[whole] = savgol_filter(values[whole], int(window), _DEGREE, derivative)
    return filtered


_OF_COUNTS = partial(Transform, floor=0, reaches_floor=True)
_ALL = (
    Transform("log", np.log, inverse=np.exp, floor=0, logarithmic=True, for_zeros="--transform log1p"),
    Transform("log1p", np.log1p, inverse=np.expm1, floor=-1, logarithmic=True),
    _OF_COUNTS("sqrt", np.sqrt, inverse=np.square),
    _OF_COUNTS("total", np.asarray, row_wise=True, sums_rows=True),
    _OF_COUNTS("cpm", partial(np.multiply, 1e6), row_wise=True, sums_rows=True),
    _OF_COUNTS("hellinger", np.sqrt, row_wise=True, sums_rows=True),
    Transform(
        "clr",
        _centred_log_ratio,
        floor=0,
        row_wise=True,
        logarithmic=True,
        setting=0,
        for_zeros="a pseudo-count, as in --transform clr:0.5, or --transform log1p",
    ),
    Transform("snv", _standard_normal_variate, row_wise=True, scales_rows=True),
    Transform("msc", _scatter_corrected, row_wise=True, scales_rows=True, learn=attrgetter("mean")),
    *(
        Transform(name, partial(_savitzky_golay, derivative), row_wise=True, filters=True, setting=11)
        for derivative, name in enumerate(("savgol", "deriv1", "deriv2"))
    ),
    Transform("pareto", np.divide, inverse=np.multiply, learn=_root_of_sd),
    Transform("diff", np.asarray, differences=True),
)
TRANSFORMS = {transform.name: transform for transform in _ALL}
