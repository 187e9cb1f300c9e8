"""The summary and its figures for one plan, without Quarto. All of this runs off the page's thread."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from pcareport import pipeline
from pcareport.document.messages import body_markdown, question_text
from pcareport.errors import InputError
from pcareport.figures.common.scatter import outermost
from pcareport.figures.export.files import svg_with_rows
from pcareport.figures.export.fonts import extra_fonts, fall_back_on
from pcareport.options import Options
from pcareport.plan.questions import Question
from pcareport.presentation.view import View
from pcareport.results import Results
from pcareport.support.scratch import scratch_folder

_MOST_PICKABLE = 3000
_markdown = MarkdownIt("zero").enable(["emphasis", "entity", "backticks"])
"""Users' text reaches it as character references, and no link or tag is ever parsed."""


@dataclass(frozen=True)
class Preview:
    results: Results
    summary: list[str]
    account: list[str]
    questions: list[tuple[Question, str]]
    """These three hold HTML."""

    @property
    def views(self) -> list[View]:
        """The lead figure, the rows if that does not show them, the loadings and the scree plot."""
        results, analysis = self.results, self.results.analysis
        views = [results.view("summary")]
        if views[0].kind != "summary" and analysis.row_side:
            views.append(results.view("summary", components=(1, 2)))
        loadings = "links" if analysis.mixed else "rotation" if analysis.rotation else "loadings"
        return [*views, *(results.view(name) for name in (loadings, "scree") if name != views[0].kind)]


@dataclass(frozen=True)
class Picture:
    view: View
    svg: str
    rows: str | None
    """JSON: where each row that can be picked lies, and what the plan calls it."""


def analyse(data: Path, plan: str, options: Options) -> Preview:
    with scratch_folder() as folder:
        (path := folder / "plan.toml").write_text(plan, encoding="utf-8")
        try:
            results = pipeline.analyze(data, options.with_plan(path))
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{path}: ")) from None
    summary, account = ([_html(text) for text in part] for part in body_markdown(results))
    asked = [
        (one, _html(question_text(one, with_answer=False, language=results.content.language)))
        for one in results.content.questions
    ]
    return Preview(results, summary, account, asked)


def _html(text: str) -> str:
    return str(_markdown.renderInline(text.strip())).replace("\u2060", "")


def picture(view: View) -> Picture:
    fall_back_on(extra_fonts(view.own_text()))
    svg, places = svg_with_rows(view)
    if places is None:
        return Picture(view, svg, None)
    # In a crowd, only the rows at its fringe can be told apart.
    drawn = outermost(view, view.component_names)
    drawn = drawn[view.points["drawn"].to_numpy()[drawn]][:_MOST_PICKABLE]
    names = view.points["id"].fillna(view.points["row"].astype(str)).to_numpy()[drawn]
    rows = [[*place, name] for place, name in zip(np.round(places[drawn], 4).tolist(), names, strict=True)]
    return Picture(view, svg, json.dumps(rows, separators=(",", ":")))
