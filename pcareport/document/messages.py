"""The findings in plain sentences, for the terminal, the website and notebooks."""

from pathlib import Path
from typing import Any

import tomlkit

from pcareport.document.context import Context, Subject
from pcareport.document.environment import environment
from pcareport.document.escaping import Markdown
from pcareport.document.markup import paragraph, plain_text
from pcareport.document.overrides import explained_template_errors
from pcareport.language import ENGLISH, Language
from pcareport.plan.questions import Question
from pcareport.presentation.view import View
from pcareport.support.finding import Finding, Level

_ADVICE = ("transform_suggested", "rotation_suggested")


def terminal_lines(results: Subject, *, in_english: bool = True) -> list[tuple[Level, str]]:
    """Every decision made in reading the table, every warning and every question."""
    analysis = results.content.analysis
    told = [
        one
        for one in results.content.findings
        if one.level == "warning" or one in analysis.table.findings or one.code in _ADVICE
    ]
    with explained_template_errors(analysis.options.templates):
        context = Context(results, in_english=in_english)
        roles = _plain(context, context.macros("phrases.j2").roles_in_brief())
        lines = [("info", roles), *((one.level, _plain(context, context.advise(one))) for one in told)]
    return [
        *lines,
        *(("warning", text) for text in plain_questions(results, ENGLISH if in_english else None)),
    ]


def reading_sentences(finding: Finding) -> str:
    """For rows that are only scored, and so have no Results."""
    files = (environment(None).get_template(name).module for name in ("reading.j2", "remedies.j2"))
    return plain_text(
        " ".join(getattr(one, finding.code)(finding) for one in files if hasattr(one, finding.code))
    )


def answer_line(key: str, value: Any) -> str:
    """A line of plan.toml."""
    item = tomlkit.inline_table() if isinstance(value, dict) else tomlkit.item(value)
    if isinstance(item, tomlkit.items.InlineTable):
        item.update(value)
    return f"{key} = {item.as_string()}"


def question_text(
    question: Question,
    *,
    with_answer: bool = True,
    templates: Path | None = None,
    language: Language = ENGLISH,
) -> Markdown:
    macros: Any = environment(templates, language).get_template("questions.j2").module
    tables = [f"[{part}.{tomlkit.key(name).as_string()}]" for part, name in question.tables]
    answer = macros.answer(answer_line(*question.answer), tables) if with_answer else ""
    return paragraph(f"{getattr(macros, question.code)(question)} {answer}")


def plain_questions(results: Subject, language: Language | None = None) -> list[str]:
    templates, language = results.content.analysis.options.templates, language or results.content.language
    with explained_template_errors(templates):
        return [
            plain_text(question_text(one, templates=templates, language=language))
            for one in results.content.questions
        ]


def headline(results: Subject, *, in_english: bool = False) -> str:
    with explained_template_errors(results.content.analysis.options.templates):
        context = Context(results, in_english=in_english)
        if results.content.analysis.drift:
            return _plain(context, context.macros("verdicts.j2").headline())
        return _plain(context, context.summary.lead or context.say("components_retained"))


def plain_summary(results: Subject) -> str:
    with explained_template_errors(results.content.analysis.options.templates):
        context = Context(results)
        return "\n\n".join(_plain(context, text) for text in context.summary.paragraphs)


def body_markdown(results: Subject) -> tuple[list[str], list[str]]:
    """The summary's paragraphs, and the choices and faults that follow it."""
    context = Context(results)
    outline, paragraphs = context.variables["outline"], context.summary_paragraphs()
    account = filter(None, map(context.say_once, (*outline.choices, *outline.faults)))
    return list(map(context.resolved, paragraphs)), list(map(context.resolved, account))


def figure_words(results: Subject, view: View) -> tuple[str, str]:
    """Its caption and its alternative text."""
    with explained_template_errors(results.content.analysis.options.templates):
        context = Context(results)
        macros = context.macros("figures.j2")
        caption, alt = (
            _plain(context, paragraph(own[view.kind](view))) for own in (macros.captions, macros.alts)
        )
    return caption, alt


def _plain(context: Context, markdown: str) -> str:
    return plain_text(context.resolved(markdown))
