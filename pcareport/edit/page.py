"""The page's HTML, from templates that escape every value."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pcareport import rules
from pcareport.edit import actions
from pcareport.edit.draft import Content
from pcareport.edit.listing import PAGE, Listing, lines
from pcareport.edit.sources import LARGEST_UPLOAD, examples
from pcareport.edit.translation import Messages
from pcareport.edit.workspace import DOWNLOAD_KINDS, DOWNLOAD_WIDTHS, Workspace
from pcareport.findings.reading import read_component
from pcareport.language import Language
from pcareport.support.resources import templates_dir

_MOST_BLAMED = 3


@cache
def _environment(language: Language) -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(templates_dir() / "editor"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n", "jinja2.ext.do"],
    )
    jinja.policies["ext.i18n.trimmed"] = True
    jinja.install_gettext_translations(Messages(language), newstyle=True)  # type: ignore[attr-defined]
    numerals = language.numerals
    jinja.filters |= {"number": numerals.number, "percent": numerals.percent, "as_typed": numerals.as_typed}
    jinja.globals |= {
        "question_key": actions.question_key,
        "listed": actions.listed,
        "lang": language.code,
        "span": language.span,
    }
    return jinja


def _render(name: str, language: Language, **values: Any) -> str:
    return _environment(language).get_template(f"{name}.html").render(values)


def frame(language: Language) -> str:
    return _render("frame", language, examples=examples(), largest=LARGEST_UPLOAD)


def toolbar(workspace: Workspace | None, notice: str | None, language: Language) -> str:
    return _render("toolbar", language, work=workspace, notice=notice)


def preview(workspace: Workspace | None) -> str:
    return _render("preview", workspace.language, work=workspace) if workspace else ""


def picture(workspace: Workspace | None, at: int) -> str:
    pictures = workspace.pictures[at : at + 1] if workspace else []
    return (
        _render(
            "picture",
            workspace.language,
            picture=pictures[0],
            at=at,
            widths=DOWNLOAD_WIDTHS,
            kinds=DOWNLOAD_KINDS,
        )
        if workspace and pictures
        else ""
    )


def column_names(workspace: Workspace | None) -> list[str]:
    shown = workspace and workspace.preview
    return [one.name for one in shown.results.analysis.table.columns] if shown else []


def options_for(names: list[str], language: Language) -> str:
    return _render("names", language, names=names)


def _differing(old: Content, new: Content) -> dict[str, None]:
    return {key: None for key in old | new if old.get(key) != new.get(key)}


def controls(workspace: Workspace | None, listing: Listing) -> str:
    if workspace is None:
        return ""
    error = workspace.error if workspace.is_current else None
    plan = workspace.draft.content
    # An error is settled by an option that its message names, or by what has changed since the plan worked.
    named = [name.replace("-", "_") for name in re.findall(r"--([a-z][a-z-]+)", error or "")]
    values: dict[str, Any] = {
        "work": workspace,
        "plan": plan,
        "error": error,
        "wanted": [*named, *_differing(workspace.worked, plan)],
        "listing": listing,
    }
    if workspace.preview:
        analysis = workspace.preview.results.analysis
        found = listing.found(analysis.table.columns)
        start = min(listing.page, max(len(found) - 1, 0) // PAGE) * PAGE
        changed = _differing(workspace.worked.get("column", {}), plan.get("column", {}))
        columns = analysis.table.columns if error else ()
        blamed = [one for one in columns if repr(one.name) in str(error)]
        blamed += [one for one in columns if one.name in changed and one not in blamed]
        count = min(analysis.shown, rules.MOST_ROTATED_READINGS, analysis.solution.count)
        values |= {
            "analysis": analysis,
            "lines": lines(workspace, found[start : start + PAGE]),
            "blamed": lines(workspace, blamed[:_MOST_BLAMED]),
            "found": len(found),
            "start": start,
            "page": start // PAGE,
            "all_selected": bool(found) and all(one.name in listing.selected for one in found),
            "readings": [read_component(analysis, at, 2, floor=0) for at in range(count)],
            "label": workspace.preview.results.content.label,
        }
    return _render("controls", workspace.language, **values)
