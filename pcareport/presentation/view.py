"""What one figure shows. The drawing and its caption both read this, so they cannot disagree."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from pcareport import rules
from pcareport.findings.influence import ComponentFromFewRows
from pcareport.findings.meaning import ComponentRead
from pcareport.findings.reading import Reading, read_component
from pcareport.language.numerals import Numerals
from pcareport.presentation import display
from pcareport.presentation.content import Content
from pcareport.presentation.sheet import Sheet
from pcareport.presentation.timeline import Lines, timeline_lines
from pcareport.presentation.words import filled_in
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.scoring import Outlier
from pcareport.stats.model.axes import Axes
from pcareport.support.arrays import Floats, Ints
from pcareport.support.names import unused_name

MOST_RINGS = 100
MOST_GROUPS = 56
"""Eight colours and seven shapes tell this many apart."""
MOST_FILLED_GROUPS = 8
_BY_VARIABLE = ("pairs", "heatmap", "missing", "links")
_MOST_BIPLOT_LEVELS = 10
_MOST_CONTRIBUTING = 4
_MOST_VARIABLES = {"changes": 20, "missing": 20, "rotation": 30, "scaling": 14}


@dataclass(frozen=True, repr=False, eq=False)
class View:
    content: Content
    name: str
    kind: str
    """The figure that is drawn: the summary gives way to `changes` or `scree`."""
    stem: str
    """Of its file: the name, and a digest of any choices."""
    components: tuple[int, ...]
    """Positions from 0."""
    colour: str | None
    """The column that colours the rows."""
    by_cluster: bool
    label: tuple[int, ...] | int | None
    """The numbers of the rows to name, or how many of the most extreme. None leaves it to the figure."""
    words: dict[str, str]
    palette: dict[str, str] = field(default_factory=dict)
    """The user's colours, by level."""
    ellipses: bool | None = None
    """None leaves it to the figure."""
    sheet: Sheet | None = None
    """None in a report."""

    def __deepcopy__(self, _: object) -> "View":
        """Scales refer to it, and plotnine copies them for every panel. It never changes."""
        return self

    @property
    def room(self) -> float:
        """How much text fits across it, as a share of what does in a report."""
        return min(self.sheet.room, 1) if self.sheet else 1

    def say(self, key: str, **values: object) -> str:
        """An entry of figure-labels.toml, filled in."""
        return filled_in(self.words, key, "figure-labels.toml", **values)

    @cached_property
    def numerals(self) -> Numerals:
        return self.content.language.numerals

    @property
    def confidence(self) -> str:
        return self.numerals.percent(rules.CONFIDENCE, 0)

    def own_text(self) -> str:
        """All the text that needs a font: the user's, and the labels if they may be the user's too."""
        return " ".join(
            [self.content.user_text(), *(self.words.values() if self.analysis.options.templates else ())]
        )

    @property
    def analysis(self) -> Analysis:
        return self.content.analysis

    @property
    def anonymous(self) -> bool:
        return self.analysis.options.anonymous

    @property
    def on_baseline(self) -> bool:
        return self.kind in ("drift", "control", "contributions")

    @property
    def axes(self) -> Axes:
        if self.analysis.drift and self.on_baseline:
            return self.analysis.drift.baseline.solution
        return self.analysis.axes if self.kind in ("scree", "scaling") else self.analysis.solution

    @property
    def points(self) -> pd.DataFrame:
        drift = self.analysis.drift
        return drift.points if drift and self.on_baseline else self.analysis.rows.scored.points

    @cached_property
    def people(self) -> pd.Series:
        """Whose each of `points` is, in an anonymous report."""
        known = self.analysis.rows.scored.points.set_index("row")["person"]
        return known.reindex(self.points["row"]).set_axis(self.points.index)

    @property
    def worst_outliers(self) -> tuple[Outlier, ...]:
        return self.analysis.drift.outliers[:_MOST_CONTRIBUTING] if self.analysis.drift else ()

    @property
    def component_names(self) -> list[str]:
        return list(map(self.axes.name, self.components))

    @property
    def shares(self) -> Floats:
        return self.axes.proportion[list(self.components)]

    @property
    def leading_shares(self) -> list[tuple[str, float]]:
        """The few that alternative text has room for, by name."""
        return list(zip(self.component_names, self.shares.tolist(), strict=True))[:2]

    @property
    def histogram(self) -> bool:
        return self.kind == "clusters" and len(self.components) == 1

    @property
    def grouped(self) -> bool:
        return self.groups is not None

    @property
    def few_groups(self) -> bool:
        """Few enough for each to have a filled shape."""
        return len(self.group_sizes) <= MOST_FILLED_GROUPS

    @property
    def total_share(self) -> float:
        return self.axes.share(self.components)

    @property
    def readings(self) -> dict[int, Reading]:
        """What each of its components means, by position, where the report says."""
        read: dict[int, Reading] = {one.component - 1: one for one in self.content.find_all(ComponentRead)}
        if read and not self.on_baseline:
            later = (at for at in self.components if at in self.analysis.focus.plane and at not in read)
            unsound = {one.component - 1 for one in self.content.find_all(ComponentFromFewRows)}
            read |= {at: read_component(self.analysis, at) for at in later if at not in unsound}
        return {at: read[at] for at in self.components if at in read}

    @cached_property
    def variables(self) -> Ints:
        """Those that it may show, as positions in `names`."""
        if self.kind in ("circle", "biplot", "triplot"):
            return display.arrow_variables(self.analysis, self.components)
        if self.kind == "levels":
            return display.mapped_levels(self.analysis, self.components)
        if self.kind == "links":
            return display.linked_variables(self.analysis, self.components)
        if self.kind == "loadings" and not self.analysis.structure.ordered:
            return display.bar_variables(self.analysis, self.components)
        if self.kind == "pairs":
            return self.analysis.structure.relationships.featured
        if self.kind == "missing":
            return np.flatnonzero(self.analysis.gap_counts)
        return np.arange(len(self.names))

    @property
    def names(self) -> tuple[str, ...]:
        """The terms, except in the figures that take a category as a whole."""
        return self.analysis.variables if self.kind in _BY_VARIABLE else self.analysis.terms

    @property
    def biplot_levels(self) -> Ints:
        return display.mapped_levels(self.analysis, self.components, _MOST_BIPLOT_LEVELS)

    @property
    def variable_count(self) -> int:
        """How many of `variables` it has room for."""
        curves = self.kind == "scaling" and self.analysis.structure.ordered
        return min(len(self.variables), _MOST_VARIABLES.get("" if curves else self.kind, len(self.variables)))

    @property
    def possible_count(self) -> int:
        """How many it would show, given room."""
        levels = int(self.analysis.axes.encoding.is_level.sum())
        numbers = len(self.analysis.terms) - levels
        counts = {
            "missing": len(self.variables),
            "levels": levels,
            "circle": numbers,
            "biplot": numbers,
            "triplot": numbers,
        }
        return counts.get(self.kind, len(self.names))

    @property
    def omits_variables(self) -> bool:
        return self.variable_count < self.possible_count

    @property
    def omits_components(self) -> bool:
        return len(self.components) < len(self.axes.variances)

    @property
    def omits_columns(self) -> bool:
        return self.content.display.associations < len(self.analysis.associations)

    @property
    def omits_groups(self) -> bool:
        return len(self.group_sizes) > MOST_GROUPS

    @property
    def omits_rings(self) -> bool:
        return int(self.points["outlier"].sum()) > MOST_RINGS

    @property
    def arrow_scale(self) -> float:
        return display.arrow_scale(self.analysis, self.components)

    @property
    def has_intervals(self) -> bool:
        return self.intervals is not None

    @property
    def intervals(self) -> Floats | None:
        """Of the variables' correlations with its components, if the bootstrap covered them all."""
        stability = self.analysis.structure.stability
        if stability and self.analysis.rotation and stability.rotation_intervals is not None:
            return stability.rotation_intervals[:, self.components]
        if stability is None or max(self.components) >= stability.correlation_intervals.shape[1]:
            return None
        return stability.correlation_intervals[:, self.components]

    @cached_property
    def lines(self) -> Lines | None:
        return timeline_lines(self.analysis)

    def column(self, name: str) -> pd.Series:
        """A variable or supplementary column of the table, for each of `points`."""
        table, scored = self.analysis.table, self.analysis.rows.scored
        values = pd.Series(scored.observed(table, name), scored.points["row"])
        values = values.reindex(self.points["row"]).set_axis(self.points.index)
        for category in (*table.categories, *table.recipe.categories):
            if category.name == name:
                codes = values.fillna(-1).astype(int)
                return pd.Series(pd.Categorical.from_codes(codes, pd.Index(category.levels)))
        return values

    @property
    def gradient(self) -> bool:
        return self.colour in (*self.analysis.terms, *self.analysis.table.numbers)

    @cached_property
    def groups(self) -> pd.Series | None:
        """Each row's level of the colouring, unless that is a gradient. Rows without one get the last."""
        if self.by_cluster and (clusters := self.analysis.rows.clusters):
            names = pd.Index([self.say("cluster", number=at + 1) for at in range(clusters.count)])
            scores = self.points[self.axes.names[: self.analysis.retained]].to_numpy()
            return pd.Series(pd.Categorical.from_codes(clusters.assign(scores), names))
        if self.colour is None or self.gradient:
            return None
        groups = self.column(self.colour)
        rest = unused_name(self.say("no_group"), groups.cat.categories)
        return groups.cat.add_categories(rest).fillna(rest) if groups.hasnans else groups

    @cached_property
    def group_sizes(self) -> Ints:
        """Of the colouring column's own levels, among `points`."""
        if self.colour is None or self.gradient:
            return np.zeros(0, dtype=int)
        return self.column(self.colour).value_counts(sort=False).to_numpy()

    @property
    def has_small_groups(self) -> bool:
        return bool(((self.group_sizes > 0) & (self.group_sizes < rules.FEWEST_ROWS_FOR_ELLIPSE)).any())

    @property
    def has_ellipses(self) -> bool:
        return self.outlined and bool((self.group_sizes >= rules.FEWEST_ROWS_FOR_ELLIPSE).any())

    @property
    def outlined(self) -> bool:
        """Whether each group has an ellipse, or a hull if it is small."""
        uncluttered = self.few_groups and not self.content.display.dense
        usual = self.kind == "scores" or (self.kind == "summary" and uncluttered)
        wanted = usual if self.ellipses is None else self.ellipses
        return wanted and len(self.group_sizes) > 0 and not self.anonymous

    @property
    def shaded(self) -> bool:
        return self.content.display.dense and not self.gradient and not self.anonymous

    @property
    def gist_readings(self) -> list[ComponentRead]:
        """The few that alternative text has room for."""
        return [one for one in self.readings.values() if isinstance(one, ComponentRead)][:2]

    @property
    def describes_the_groups(self) -> bool:
        """Whether the report's comparison of the groups is about what this shows."""
        return self.stem == self.name or (self.colour, self.components) == (
            self.analysis.table.group,
            self.content.display.plane,
        )

    @property
    def chosen_for_groups(self) -> bool:
        return self.stem == "summary" and self.components != display.FIRST_PLANE

    @property
    def names_rows(self) -> bool:
        return not self.anonymous and (self.label is None or bool(self.label))

    @property
    def omits_curves(self) -> bool:
        curves = self.analysis.rows.curves
        return curves is not None and len(curves.rows) < self.analysis.table.rows_used

    @property
    def thinned(self) -> bool:
        return self.content.display.dense and self.gradient

    @property
    def sampled(self) -> bool:
        rows = self.analysis.rows.gaps.rows if self.kind == "missing" else self.content.display.drawn_rows
        return rows < self.analysis.table.rows_used
