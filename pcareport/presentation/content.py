"""The one input to figures, prose and JSON, so that they cannot disagree."""

import json
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from pcareport.findings.component_names import component_names
from pcareport.language import ENGLISH, Language, load_language
from pcareport.plan.questions import Question
from pcareport.plan.source import Column, Term
from pcareport.presentation.display import Display
from pcareport.presentation.labels import Labels
from pcareport.presentation.words import filled_in, read_words
from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding

F = TypeVar("F", bound=Finding)


@dataclass(frozen=True)
class _Count:
    """For a place such as {count:,}, whose thousands are marked in the language's way."""

    value: int
    language: Language

    def __format__(self, spec: str) -> str:
        return format(self.value, spec).replace(",", self.language.numerals.group)


@dataclass(frozen=True, repr=False, eq=False)
class Content:
    analysis: Analysis
    findings: tuple[Finding, ...]
    labels: Labels
    display: Display
    questions: tuple[Question, ...] = ()
    in_english: bool = False
    """Whatever the report's language is, as for the terminal."""

    @property
    def language(self) -> Language:
        options = self.analysis.options
        return ENGLISH if self.in_english else load_language(options.lang, options.templates)

    def words(self, file: str) -> dict[str, str]:
        return read_words(file, self.analysis.options.templates, self.language)

    @cached_property
    def component_names(self) -> dict[int, str]:
        return component_names(self.analysis)

    def finding(self, code: str) -> Finding | None:
        """The first finding with this code."""
        return next((finding for finding in self.findings if finding.code == code), None)

    def find(self, kind: type[F]) -> F | None:
        return next(iter(self.find_all(kind)), None)

    def find_all(self, kind: type[F]) -> list[F]:
        return [finding for finding in self.findings if isinstance(finding, kind)]

    def label(self, column: str, transforms: Container[str] | None = None) -> str:
        """Also of a level's term. It shows the column's transform, if that is among `transforms`."""
        if term := self.level_terms.get(column):
            return f"{self.label(term.variable)}: {term.level}"
        label = self.labels.names.get(column, column)
        if not self.is_rescaled(column):
            return label
        entry = self.analysis.table.plan.columns[column]
        if entry.per and column not in self.labels.names:
            per = self.labels.names.get(entry.per, entry.per)
            label = filled_in(self._scales, "per", "scales.toml", name=label, per=per)
        is_shown = entry.transform and (transforms is None or entry.transform in transforms)
        return filled_in(
            self._scales, str(entry.transform) if is_shown else "none", "scales.toml", name=label
        )

    def unit(self, column: str) -> str | None:
        """Of the values before any transform. The file's own unit is not that of a ratio."""
        entry = self.analysis.table.plan.columns.get(column)
        own = None if entry and entry.per else self.analysis.table.units.get(column)
        return self.labels.units.get(column) or own

    def times(self, column: str) -> float:
        entry = self.analysis.table.plan.columns.get(column)
        return entry.times if entry and entry.times else 1

    def value_label(self, column: str, value: str) -> str:
        entry = self.analysis.table.plan.columns.get(column)
        return (entry.levels or {}).get(value, value) if entry else value

    @cached_property
    def _scales(self) -> dict[str, str]:
        return self.words("scales.toml")

    @cached_property
    def level_terms(self) -> dict[str, Term]:
        return {term.name: term for term in self.analysis.table.recipe.terms if term.level is not None}

    def label_with_unit(self, column: str) -> str:
        """A transformed variable has lost its unit."""
        table = self.analysis.table
        transformed = table.recipe.transform and column in table.recipe.variables
        unit = (
            None if transformed or self.is_rescaled(column) or self.times(column) != 1 else self.unit(column)
        )
        return f"{self.label(column)} ({unit})" if unit else self.label(column)

    def is_rescaled(self, column: str) -> bool:
        entry = self.analysis.table.plan.columns.get(column)
        return entry is not None and bool(entry.per or entry.transform not in (None, "none"))

    def reason(self, column: Column) -> str:
        """Why it has its role."""
        count = _Count(column.top_variable or 0, self.language)
        return column.remark or filled_in(self._reasons, column.reason, "reasons.toml", top_variable=count)

    @cached_property
    def _reasons(self) -> dict[str, str]:
        return self.words("reasons.toml")

    def user_text(self) -> str:
        """All of the user's own text that a report can show, for choosing fonts."""
        options, table, ids = self.analysis.options, self.analysis.table, []
        if self.analysis.row_side:
            scored = self.analysis.rows.scored
            ids = [
                scored.points.loc[scored.points["drawn"], "id"],
                scored.ends["id"],
                scored.points["id"][:10],
            ]
            ids += [ranking.ends["id"]] if (ranking := self.analysis.rows.ranking) else []
        texts = [
            *(text or "" for text in (options.title, options.author, options.date, table.file, table.name)),
            *(self.label_with_unit(column.name) + column.name for column in table.columns),
            *(
                level
                for category in (*table.categories, *table.recipe.categories)
                for level in category.levels
            ),
            *(name for some in ids for name in some.dropna()),
            *options.arguments(),
            json.dumps(table.stated.to_dict(), ensure_ascii=False, default=str),
            json.dumps([finding.evidence for finding in table.findings], ensure_ascii=False),
        ]
        return " ".join(texts)
