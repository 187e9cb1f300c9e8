"""What each control of the page changes in the plan."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pcareport.errors import InputError
from pcareport.findings.component_names import misfits
from pcareport.language import Language
from pcareport.options import PLANNED, SPECS
from pcareport.plan import questions
from pcareport.results import Results

Changes = dict[str, Any]
_WORDS = ("about", "rows_are", "limits", "where_reason")


def question_key(question: questions.Question) -> str:
    """A question's place can change before a click arrives."""
    return repr((question.code, question.columns, question.answer, question.tables))


def of_table(key: str, value: str, language: Language) -> Changes:
    """An empty value leaves the choice to be proposed."""
    if key not in (*PLANNED, *_WORDS, "time", "unit", "changes"):
        raise InputError(f"A plan has no key {key!r}.")
    kind = "flag" if key == "changes" else SPECS[key].kind if key in PLANNED else "text"
    if not (value := value if key == "delimiter" else value.strip()):
        return {key: None}
    if kind == "integer" and not re.fullmatch(r"\d{1,9}", value):
        raise InputError(language.gettext("That takes a whole number, not “%(value)s”.") % {"value": value})
    return {key: int(value) if kind == "integer" else value == "true" if kind == "flag" else value}


def of_columns(names: Sequence[str], key: str, value: str) -> Changes:
    if key not in ("role", "transform", "per", "label"):
        raise InputError(f"A column has no key {key!r}.")
    # A ratio of a column to itself is never meant, as when all are selected and divided by one of them.
    chosen = [name for name in names if key != "per" or len(names) == 1 or name != value]
    return {"column": {name: {key: value.strip() or None} for name in chosen}}


def listed(content: Mapping[str, Any], key: str) -> list[str]:
    value = content.get(key, [])
    return list(map(str, value if isinstance(value, list) else [value]))


def adding(content: Mapping[str, Any], key: str, items: Sequence[str]) -> Changes:
    return {key: list(dict.fromkeys([*listed(content, key), *items]))}


def removing(content: Mapping[str, Any], key: str, item: str) -> Changes:
    rest = [one for one in listed(content, key) if one != item]
    return {key: rest or None} | ({"where_reason": None} if key == "where" and not rest else {})


def answering(content: Mapping[str, Any], results: Results, key: str, yes: bool) -> Changes:
    """No states the choice as it stands, so that it is not asked about again."""
    question = next((one for one in results.content.questions if question_key(one) == key), None)
    if question is None:
        return {}
    (name, value), entries = question.answer, results.analysis.table.plan.columns
    if isinstance(question, questions.NameNoLongerFits):
        kept = {name: value} if yes and question.instead else dict.fromkeys(("name", "high", "low"))
        return {"component": {question.component: kept}}
    if not question.tables and isinstance(value, list) and (yes or name == "drop_row"):
        return adding(content, name, list(map(str, value)) * yes)

    def answer(column: str) -> Changes:
        if isinstance(question, questions.GapOrValue):
            return {"gaps": [*(entries[column].gaps or ()), *[question.value] * yes]}
        return {"role": value if yes else entries[column].role}

    return {"column": {column: answer(column) for column in question.columns}}


def naming(content: Mapping[str, Any], results: Results, at: int, name: str) -> Changes:
    """The leading variable goes with a name, which is dropped if that no longer follows the component."""
    key, entry = _component(content, at)
    anchor = {} if entry.get("high") or entry.get("low") or not name.strip() else _anchor(results, at, 1)
    return {"component": {key: {"name": name.strip() or None} | anchor}}


def reversing(content: Mapping[str, Any], results: Results, at: int) -> Changes:
    key, entry = _component(content, at)
    variable = entry.get("high") or entry.get("low")
    if variable and at not in dict(misfits(results.analysis)):
        return {"component": {key: {"low" if "high" in entry else "high": variable}}}
    return {"component": {key: _anchor(results, at, -1)}}


def _component(content: Mapping[str, Any], at: int) -> tuple[str, Mapping[str, Any]]:
    entries = content.get("component", {})
    key = next((key for key in (f"PC{at + 1}", f"RC{at + 1}") if key in entries), f"PC{at + 1}")
    return key, entries.get(key, {})


def _anchor(results: Results, at: int, sign: int) -> Changes:
    correlations = results.analysis.solution.correlations[:, at]
    leader = int(np.abs(correlations).argmax())
    return {"high" if sign * correlations[leader] > 0 else "low": results.analysis.terms[leader]}
