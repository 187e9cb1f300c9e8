"""model.json: its layout, and reading it."""

import json
import os
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.plan.file import plan_from
from pcareport.plan.record import Scale
from pcareport.plan.rescaling import Rescaling
from pcareport.plan.source import Category, Notation, Recipe, Timing, whole_digits
from pcareport.plan.transforms import chain_named
from pcareport.read.times import Spelling
from pcareport.stats.model.axes import Axes
from pcareport.stats.model.correlation import Correlation
from pcareport.stats.model.encoding import Encoding
from pcareport.stats.model.fitted import FORMAT, FORMAT_VERSION, FittedModel
from pcareport.stats.model.imputation import Imputer
from pcareport.stats.model.outlier_limits import OutlierLimits, RobustScaler, Subspace
from pcareport.stats.model.reference import Reference
from pcareport.stats.model.rotation import Rotation
from pcareport.stats.model.scale_keys import ScaleKey
from pcareport.stats.model.tail import Tail
from pcareport.version import __version__

Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", use_attribute_docstrings=True)


class SavedNotation(Part):
    """How the fitted table wrote its numbers, by column."""

    delimiter: str
    decimal_marks: dict[str, Literal[".", ","]]
    digits: dict[str, Annotated[int, Field(ge=0)]]
    """Before the decimal mark of the largest value."""
    truths: tuple[str, ...]
    """The columns in which yes and no count as 1 and 0."""
    words: dict[str, dict[str, float]] = Field(default_factory=dict)
    """The number that each answer stands for. Answers are in lower case, and unless a plan
    ordered them, without punctuation.
    """
    ticks: tuple[str, ...] = ()
    """The tick boxes, in which any mark is 1 and a blank is 0."""


class SavedTiming(Part):
    """The columns that put the rows in order, and how they are written."""

    columns: Annotated[tuple[str, ...], Field(min_length=1)]
    spelling: Spelling
    order: Annotated[str, Field(pattern="^[yqmdh]{0,4}$")]
    unit: str | None
    within: str | None = None
    longest_step: Positive | None = None
    """No change is taken between rows that are further apart in time."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.spelling == "parts" and not (
            len(self.order) == len(self.columns) and {*self.order} & {*"mq"}
        ):
            raise ValueError("the parts of the date do not match its columns")
        return self


class SavedCategory(Part):
    """A variable with a term for each level, which is 1 in the rows that have it and else 0."""

    name: str
    levels: Annotated[tuple[str, ...], Field(min_length=2)]
    pooled: bool
    """Whether the last level stands for every other label."""
    labels: dict[str, str] = Field(default_factory=dict)
    """The level of each value that the plan gave a label."""


class SavedRescaling(Part):
    """x is divided by the column per. Then log(x + plus), sqrt(x + plus), the sum of the bounds less x, or
    log(x - low + plus) - log(high - x + plus). Where a logarithm's argument is not positive, it is floor.
    """

    transform: Scale
    per: str | None
    plus: float
    bounds: tuple[float, float]
    floor: Positive


class SavedRecipe(Part):
    """How cells become the analysed numbers."""

    variables: Annotated[tuple[str, ...], Field(min_length=2)]
    id: str | None
    transform: str | None
    """As --transform takes it, with commas between several."""
    inputs: tuple[str, ...]
    """The columns that a row-wise transform reads, where they are more than the variables."""
    na: tuple[str, ...]
    missing_codes: dict[str, tuple[float, ...]]
    units: dict[str, str]
    notation: SavedNotation
    constants: dict[str, float]
    """The measurements that had one value in every row."""
    timing: SavedTiming | None = None
    """For the transform diff, which without it follows the order of the file."""
    categories: tuple[SavedCategory, ...] = ()
    fitted: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """The mean spectrum of msc, and the divisors of pareto."""
    weights: str | None = None
    rescalings: dict[str, SavedRescaling] = Field(default_factory=dict)
    """Of single variables, before the transform."""
    missing_labels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    row_names: tuple[str, ...] = ()
    """The columns that name a row together, where they are several."""
    where: tuple[str, ...] = ()
    """The conditions that new rows must meet."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for names in (self.variables, self.inputs):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"the variable {repeated[0]!r} is named twice")
        if self.inputs and not set(self.variables) <= set(self.inputs):
            raise ValueError("the inputs do not include all the variables")
        names = tuple(category.name for category in self.categories)
        if len(set(names).intersection(self.variables)) != len(names):
            raise ValueError("the categories are not among the variables, once each")
        Options.from_mapping({"transform": self.transform})
        numbers = len(self.inputs or self.variables) - len(names)
        if any(
            step.learn and len(self.fitted.get(step.name, ())) != numbers
            for step in chain_named(self.transform).steps
        ):
            raise ValueError("a transform lacks what it was fitted to")
        return self


class SavedImputer(Part):
    """A gap gets its expected value under standardised x = loadings * factors + noise.

    Standardised values enter cut to -3..3, and the result is cut to low..high.
    """

    center: list[float]
    scale: list[NotNegative]
    loadings: list[list[float]]
    noise: Positive
    low: list[float]
    high: list[float]


class SavedAxes(Part):
    """Scores are (x - center) / scale * eigenvectors, where scale is sd if scaled and sd > 0, else 1.

    For a level it is sd / sqrt(1 - center), times the root of the number of variables if all are categories.
    """

    scaled: bool
    center: list[float]
    sd: list[NotNegative]
    variances: list[NotNegative]
    eigenvectors: list[list[float]]


class SavedScaler(Part):
    """z = (x - center) / spread; then log1p(bend * z) / bend where bend * z > 0; then times weight."""

    center: list[float]
    spread: list[Positive]
    bend: list[float]
    weight: list[Positive]


class SavedSubspace(Part):
    mean: list[float]
    variances: list[Positive]
    vectors: list[list[float]]
    whitening: list[list[float]] | None = None
    """The orthogonal distance is the length of (z - mean) * whitening. If null, it is Euclidean."""


class SavedLimits(Part):
    """The robust fit and the limits beyond which a row is flagged."""

    yardstick: SavedScaler
    subspace: SavedSubspace
    score_limit: Positive
    orthogonal_limit: Positive


class SavedReference(Part):
    """Summaries of the fitted batch, for the drift tests."""

    rows: Annotated[int, Field(ge=3)]
    observed: list[Annotated[int, Field(ge=0)]]
    mean: list[float]
    sd: list[NotNegative]
    kurtosis: list[NotNegative]
    link_inflation: list[Positive]
    outlier_share: Annotated[float, Field(ge=0, le=1)]
    rows_read: Annotated[int, Field(ge=3)] | None
    """With those that were left out for their gaps. Null if it was not recorded."""
    present: list[Annotated[int, Field(ge=0)]]
    """How many of the rows read had a value."""


class SavedRotation(Part):
    """The retained scores, each divided by its standard deviation, times the inverse of turn, transposed."""

    method: Literal["varimax", "oblimin", "promax"]
    turn: list[list[float]]


class SavedTail(Part):
    """The chance that a row like the fitted ones is beyond each multiple of the limits.

    Between them, the logarithms of both lie on a straight line.
    """

    multiples: Annotated[list[Annotated[float, Field(ge=1)]], Field(min_length=2)]
    chances: list[Annotated[float, Field(gt=0, le=1)]]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.multiples) != len(self.chances):
            raise ValueError("the multiples and the chances differ in length")
        if (np.diff(self.multiples) <= 0).any() or (np.diff(self.chances) > 0).any():
            raise ValueError("the multiples must rise, and the chances fall")
        return self


class SavedCorrelation(Part):
    """For spearman, the rank that is interpolated at x takes the place of (x - center) / scale."""

    method: Literal["polychoric", "spearman"]
    values: list[Annotated[list[float], Field(min_length=1)]]
    ranks: list[list[float]]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if list(map(len, self.values)) != list(map(len, self.ranks)):
            raise ValueError("the values and the ranks differ in length")
        if any((np.diff(own) < 0).any() for own in (*self.values, *self.ranks)):
            raise ValueError("the values and the ranks must rise")
        return self


class SavedScale(Part):
    """The mean of the answered items, if they are half or more. A reversed one counts as low + high - x."""

    name: Annotated[str, Field(pattern=r"^[PR]C\d+_mean$")]
    items: Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=2)]
    """Positions among the variables, from 0."""
    reversed: list[int]
    low: float
    high: float


class SavedModel(Part):
    """Everything needed to score new rows.

    Lists and matrix rows follow the variables, each category by its levels.
    """

    model_config = ConfigDict(title="pcareport model.json")

    format: Literal["pcareport model"]
    format_version: Literal[2, 3, 4]
    written_by: str
    recipe: SavedRecipe
    retained: Annotated[int, Field(ge=0)]
    imputer: SavedImputer
    axes: SavedAxes
    screen: SavedLimits | None
    reference: SavedReference
    rotation: SavedRotation | None = None
    tail: SavedTail | None = None
    """If null, any row beyond the limits raises the alarm."""
    quintile_cuts: Annotated[list[float], Field(min_length=4, max_length=4)] | None = None
    """The scores on the first component that part its quintiles, rising."""
    plan: dict[str, Any] = Field(default_factory=dict)
    """The choices that the recipe carries out, under the keys of plan.toml."""
    correlation: SavedCorrelation | None = None
    """If null, Pearson's."""
    scales: list[SavedScale] | None = None

    @field_validator("plan")
    @classmethod
    def _is_a_plan(cls, content: dict[str, Any]) -> dict[str, Any]:
        try:
            plan_from(content)
        except InputError as error:
            raise ValueError(str(error)) from None
        return content

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        variables = len(self.recipe.variables) + sum(len(one.levels) - 1 for one in self.recipe.categories)
        parts = [self.imputer, self.axes, self.reference]
        for part in parts + ([self.screen.yardstick, self.screen.subspace] if self.screen else []):
            for name, value in part:
                if isinstance(value, list) and name != "variances" and len(value) != variables:
                    raise ValueError(f"{name} has {len(value)} entries for {variables} variables")
                if isinstance(value, list) and len({len(row) for row in value if isinstance(row, list)}) > 1:
                    raise ValueError(f"the rows of {name} differ in length")
        if not max(self.retained, 2) <= len(self.axes.eigenvectors[0]) <= len(self.axes.variances):
            raise ValueError("the eigenvectors do not match the variances or the number retained")
        if not np.allclose(np.linalg.norm(self.axes.eigenvectors, axis=0), 1, atol=1e-6):
            raise ValueError("the eigenvectors do not have length 1")
        if self.rotation and not (
            [len(row) for row in self.rotation.turn] == [self.retained] * self.retained
            and 1 < self.retained == np.linalg.matrix_rank(self.rotation.turn)
        ):
            raise ValueError("the rotation does not match the number retained")
        if (np.diff(self.quintile_cuts or []) < 0).any():
            raise ValueError("the cut-points of the quintiles must rise")
        if (own := self.correlation) and len(own.values) != variables * (own.method == "spearman"):
            raise ValueError("the ranks do not match the variables")
        if any(max(one.items) >= variables or {*one.reversed} - {*one.items} for one in self.scales or ()):
            raise ValueError("a scale's items do not match the variables")
        reference = self.reference
        if max(reference.observed) > reference.rows or max(reference.present) > (
            reference.rows_read or reference.rows
        ):
            raise ValueError("a variable has more values than there are rows")
        if self.screen and len(self.screen.subspace.vectors[0]) != len(self.screen.subspace.variances):
            raise ValueError("the outlier screen's vectors do not match its variances")
        return self


def read_model(path: str | os.PathLike[str]) -> FittedModel:
    file = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {file}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"The model {file} is damaged: it is not JSON ({error}). Render it again.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{file} is not a pcareport model. Use the model.json in a report's folder.")
    version = content.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"The model {file} has format version {version}, newer than the {FORMAT_VERSION} that "
            f"pcareport {__version__} reads. Upgrade pcareport."
        )
    try:
        return _from_version_1(content) if version == 1 else _built(SavedModel.model_validate(content))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its parts disagree"
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"The model {file} is damaged ({place}: {cause}). Render it again.") from None


def _from_version_1(content: dict[str, Any]) -> FittedModel:
    """It recorded no notation, no constants and no rows left out, but its statistics tell some of that."""
    recipe, reference = content.get("recipe"), content.get("reference")
    if isinstance(recipe, dict) and isinstance(reference, dict):
        recipe |= {"notation": asdict(Notation()), "constants": {}}
        reference |= {"rows_read": None, "present": reference.get("observed")}
    model = _built(SavedModel.model_validate(content | {"format_version": 2}))
    saved, names = model.recipe, model.recipe.variables
    largest = np.maximum(np.abs(model.imputer.low), np.abs(model.imputer.high))
    transform = saved.chain
    if any(step.logarithmic for step in transform.steps):
        largest = np.exp(model.imputer.high.clip(max=700))
    digits = {} if transform.row_wise else dict(zip(names, map(whole_digits, largest), strict=True))
    stuck = (model.reference.sd == 0) & (saved.transform is None)
    constants = {names[at]: float(model.reference.mean[at]) for at in np.flatnonzero(stuck)}
    notation = Notation(digits=digits, truths=saved.inputs or names)
    return replace(model, recipe=replace(saved, notation=notation, constants=constants))


def _built(saved: SavedModel) -> FittedModel:
    def arrays(part: Part) -> dict[str, Any]:
        return {name: np.array(value) if isinstance(value, list) else value for name, value in part}

    limits = None
    if kept := saved.screen:
        scaler, subspace = RobustScaler(**arrays(kept.yardstick)), Subspace(**arrays(kept.subspace))
        limits = OutlierLimits(scaler, subspace, kept.score_limit, kept.orthogonal_limit)
    timing = Timing(**dict(saved.recipe.timing)) if saved.recipe.timing else None
    categories = tuple(Category(**dict(one)) for one in saved.recipe.categories)
    parts: dict[str, Any] = {
        "notation": Notation(**dict(saved.recipe.notation)),
        "timing": timing,
        "categories": categories,
        "rescalings": {name: Rescaling(**dict(one)) for name, one in saved.recipe.rescalings.items()},
    }
    encoding = Encoding.of(recipe := Recipe(**dict(saved.recipe) | parts))
    return FittedModel(
        recipe,
        saved.retained,
        Imputer(**arrays(saved.imputer), encoding=encoding),
        Axes(**arrays(saved.axes), encoding=encoding),
        limits,
        Reference(**arrays(saved.reference)),
        Rotation(**arrays(saved.rotation)) if saved.rotation else None,
        Tail(**arrays(saved.tail)) if saved.tail else None,
        plan_from(saved.plan),
        np.array(saved.quintile_cuts) if saved.quintile_cuts else None,
        correlation=Correlation(**dict(saved.correlation)) if saved.correlation else None,
        scales=tuple(ScaleKey(**dict(one)) for one in saved.scales) if saved.scales else None,
    )
