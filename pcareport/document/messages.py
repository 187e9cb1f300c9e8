"""The findings in plain sentences, for the terminal, the website and notebooks."""

from html import escape

from pcareport.document.context import Context, explained_template_errors
from pcareport.document.environment import environment
from pcareport.document.markup import plain_text
from pcareport.finding import Finding, Level
from pcareport.results import Results


def terminal_lines(results: Results) -> list[tuple[Level, str]]:
    """Every decision made in reading the table, and every warning."""
    with explained_template_errors(results.options.templates):
        context = _context(results)
        told = [
            item for item in results.findings if item.level == "warning" or item in results.table.findings
        ]
        roles: list[tuple[Level, str]] = [
            ("info", _plain(context, context.macros("phrases.j2").roles_in_brief()))
        ]
        return roles + [(finding.level, _plain(context, context.say(finding))) for finding in told]


def reading_sentences(finding: Finding) -> str:
    """For rows that are only scored, and so have no Results."""
    macro = getattr(environment(None).get_template("reading.j2").module, finding.code)
    return plain_text(macro(finding.evidence))


def headline(results: Results) -> str:
    with explained_template_errors(results.options.templates):
        context = _context(results)
        return _plain(context, context.macros("verdicts.j2").headline())


def notebook_view(results: Results) -> str:
    context = _context(results)
    shown = results.display.panels
    sentences = [headline(results), *(line for _, line in terminal_lines(results))]
    sentences[1:1] = filter(None, [_plain(context, context.say("groups_compared"))])
    tables = (
        results.variance.iloc[: shown + 3, :4],
        results.correlations.iloc[results.display.bar_variables, :shown],
    )
    return (
        f"<div><p><strong>{escape(repr(results).strip('<>'))}</strong></p>"
        + "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
        + "".join(table.to_html(float_format="{:.3f}".format, border=0) for table in tables)
        + "</div>"
    )


def _context(results: Results) -> Context:
    context = Context(environment(results.options.templates), results)
    context.macros("phrases.j2")
    return context


def _plain(context: Context, markdown: str) -> str:
    return plain_text(context.resolved(markdown))
