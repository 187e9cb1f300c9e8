"""Checks a user's choice of a figure's components, colours and labelled rows, and fills in the rest."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from pcareport import rules
from pcareport.errors import InputError, suggest
from pcareport.findings.course import AbruptShift, CourseInTime, LargestChanges
from pcareport.findings.customs import ResponseFollows
from pcareport.findings.meaning import ComponentRead
from pcareport.presentation.content import Content
from pcareport.presentation.display import FIRST_PLANE
from pcareport.presentation.palette import choose_palette
from pcareport.presentation.view import MOST_GROUPS, View

RowLabels = Iterable[str | int] | int | str
Palette = Iterable[str] | Mapping[str, str]

_PLANES = ("summary", "scores", "biplot", "drift")
_MAPS = ("circle", "levels")
_COLOURED = (*_PLANES, "triplot", "spectra", "outliers", "pairs", "score_pairs", "boxplots")
_TAKEN_BY = {
    "components": (*_PLANES, *_MAPS, "score_pairs", "loadings", "links", "boxplots", "timeline"),
    "colour": _COLOURED,
    "palette": (*_COLOURED, "clusters"),
    "ellipses": ("summary", "scores", "biplot", "triplot"),
    "label": (*_PLANES, "triplot", "outliers"),
}
_MOST_CLUSTER_COMPONENTS = 4


def choose_view(
    content: Content,
    name: str,
    components: Any = None,
    colour: Any = None,
    label: Any = None,
    palette: Any = None,
    ellipses: Any = None,
) -> View:
    if name not in content.display.figures:
        raise InputError(f"This analysis has no figure {name!r}. {suggest(name, content.display.figures)}")
    given = {
        "components": components,
        "colour": colour,
        "label": label,
        "palette": palette,
        "ellipses": ellipses,
    }
    chosen = [choice for choice, value in given.items() if value is not None]
    view = _default(content, name, bool(chosen))
    for choice in chosen:
        if view.kind not in _TAKEN_BY[choice]:
            takers = ", ".join(figure for figure in _TAKEN_BY[choice] if figure in content.display.figures)
            raise InputError(f"The figure {name!r} takes no {choice}. These do: {takers}.")
    if components is not None:
        view = replace(view, components=_components(view, components))
    if colour is not None:
        view = _coloured(view, colour)
    if label is not None:
        view = replace(view, label=_label(view, label))
    if palette is not None:
        view = replace(view, palette=choose_palette(view, palette))
    if ellipses is not None:
        view = replace(view, ellipses=_ellipses(view, ellipses))
    shown = (view.components, view.colour, view.by_cluster, view.label, view.palette, view.ellipses)
    digest = hashlib.sha256(repr(shown).encode())
    return replace(view, stem=f"{name}__{digest.hexdigest()[:8]}") if chosen else view


def lead_figure(content: Content) -> str:
    """The kind that shows the summary's finding."""
    analysis, display = content.analysis, content.display
    if analysis.variable_side is None:
        return "control" if "control" in display.figures else "drift"
    if analysis.drift:
        return "changes"
    in_time = [
        *content.find_all(AbruptShift),
        *content.find_all(CourseInTime),
        *content.find_all(LargestChanges),
    ]
    if (
        analysis.is_one_series
        and "timeline" in display.figures
        and any(one.component == 1 for one in in_time)
    ):
        return "timeline"
    if not analysis.structure.noise.count:
        return "scree"
    if "ranks" in display.figures:
        return "ranks"
    return "levels" if display.leads_with_levels else "summary"


def _default(content: Content, name: str, chosen: bool) -> View:
    analysis, display = content.analysis, content.display
    # Whoever chooses the summary's axes, colours or labels wants the rows.
    kind = lead_figure(content) if name == "summary" and not chosen else name
    if kind == "summary" and not analysis.row_side:
        kind = "rotation" if analysis.rotation else "circle"
    leading = {
        "drift": 2,
        "triplot": 2,
        "control": 2,
        "scaling": 2,
        "scree": display.scree_components,
        "score_pairs": display.paired_components,
        "clusters": min(analysis.retained, _MOST_CLUSTER_COMPONENTS),
    }
    plane = display.plane if kind == "summary" else FIRST_PLANE
    usual = plane if kind in (*_PLANES, *_MAPS) else display.components
    if (name, kind) == ("summary", "timeline"):
        told = [one.component - 1 for one in content.find_all(ComponentRead) if one.in_summary]
        usual = tuple(told[: rules.MOST_READINGS_IN_SUMMARY])
    components = tuple(range(leading[kind])) if kind in leading else usual
    by_cluster = kind in ("clusters", "summary") and "clusters" in display.figures
    can_be_told_apart = 0 < len(analysis.levels) <= MOST_GROUPS or (analysis.levels and kind == "boxplots")
    colour = analysis.table.group if can_be_told_apart and not by_cluster else None
    response = None if analysis.options.anonymous or by_cluster else content.find(ResponseFollows)
    is_named = response is not None and response.name in analysis.table.named_columns
    if response and is_named and kind in ("spectra", "summary", "scores"):
        colour = colour or response.name
    colour = None if kind == "control" else colour
    words = content.words("figure-labels.toml")
    return View(content, name, kind, name, components, colour, by_cluster, None, words)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _components(view: View, given: Any) -> tuple[int, ...]:
    numbers = list(given) if isinstance(given, Iterable) else [given]
    last = sum(name in view.points for name in view.axes.names) if view.analysis.row_side else view.axes.count
    fewest = 1 if view.kind in ("loadings", "links", "boxplots", "timeline") else 2
    most = 2 if view.kind in (*_PLANES, *_MAPS) else last
    known = all(_is_whole(number) and 1 <= number <= last for number in numbers)
    if not known or not fewest <= len(set(numbers)) == len(numbers) <= most:
        wanted = "two" if fewest == most else f"at least {'one' if fewest == 1 else 'two'}"
        raise InputError(
            f"{view.name!r} takes {wanted} of the components 1 to {last}, each once, not {given!r}."
        )
    return tuple(int(number) - 1 for number in numbers)


def _coloured(view: View, colour: Any) -> View:
    table = view.analysis.table
    columns = [*(category.name for category in table.categories), *table.numbers, *view.analysis.variables]
    special = ["none", *["cluster"] * ("clusters" in view.content.display.figures and view.kind != "drift")]
    if colour not in columns + special:
        hint = suggest(str(colour), columns + special)
        raise InputError(
            f"The analysis has no variable or supplementary column {colour!r} to colour by. {hint}"
        )
    column = colour if colour in columns else None
    view = replace(view, colour=column, by_cluster=column is None and colour == "cluster")
    if view.kind == "boxplots" and view.groups is None:
        raise InputError(f"Box plots need a category to colour by, and {colour!r} is not one.")
    if view.gradient and view.anonymous:
        raise InputError(f"An anonymous figure has no points to colour by the number {colour!r}.")
    return view


def _ellipses(view: View, wanted: Any) -> bool:
    if not isinstance(wanted, bool):
        raise InputError(f"ellipses takes true or false, not {wanted!r}.")
    if view.anonymous and not wanted:
        raise InputError(
            "An anonymous figure draws ellipses in place of the rows, so they cannot be left out."
        )
    if wanted and not view.anonymous and not len(view.group_sizes):
        raise InputError("Ellipses go round the groups of a column. Colour the figure by a category.")
    return wanted


def _label(view: View, label: Any) -> tuple[int, ...] | int:
    points = view.points
    if isinstance(label, str | bool) and label in ("all", "none", True, False):
        label = len(points) if label in ("all", True) else 0
    if view.anonymous and not (_is_whole(label) and label == 0):
        raise InputError("An anonymous figure labels no rows.")
    if _is_whole(label) and label >= 0:
        return int(label)
    if not isinstance(label, Iterable):
        raise InputError(f"label takes ids or row numbers, a count, 'all' or 'none', not {label!r}.")
    rows: list[int] = []
    for one in [label] if isinstance(label, str) else label:
        found: Any = points["row"][points["id"] == one] if isinstance(one, str) else []
        if not len(found) and str(one).isdecimal():
            found = points["row"][points["row"] == int(one)]
        if not len(found):
            among = "the analysis" if view.analysis.rows.scored.complete else "the sample that is drawn"
            raise InputError(f"No row in {among} has the id or number {one!r}.")
        rows.extend(found)
    return tuple(dict.fromkeys(rows))
