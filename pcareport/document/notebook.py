"""Results as a notebook shows them, in the report's language."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from pcareport.document.context import Subject
from pcareport.document.messages import plain_summary, terminal_lines
from pcareport.language import Language


def notebook_view(results: Subject, image: str, caption: str, tables: Sequence[pd.DataFrame]) -> str:
    """`image` is HTML."""
    language = results.content.language
    return (
        f'<div lang="{language.code}"><p><strong>{escape(_title(results))}</strong></p>'
        + "".join(f"<p>{escape(text)}</p>" for text in plain_summary(results).split("\n\n"))
        + f"<p>{image}</p><p><small>{escape(caption)}</small></p>"
        + "".join(f"<p>{escape(text)}</p>" for _, text in terminal_lines(results, in_english=False))
        + "".join(_table(table, language) for table in tables)
        + "</div>"
    )


def _title(results: Subject) -> str:
    language, analysis = results.content.language, results.content.analysis
    whole, table = language.numerals.whole, analysis.table
    rows, variables, retained = table.rows_used, len(analysis.variables), analysis.retained
    title = language.ngettext(
        # Translators: The count is of the components. `rows` and `variables` are counts with their nouns.
        "Results of %(table)s: %(rows)s × %(variables)s, %(count)s retained",
        "Results of %(table)s: %(rows)s × %(variables)s, %(count)s retained",
        retained,
    )
    return title % {
        "table": table.name,
        "rows": language.ngettext("%(count)s row", "%(count)s rows", rows) % {"count": whole(rows)},
        "variables": language.ngettext("%(count)s variable", "%(count)s variables", variables)
        % {"count": whole(variables)},
        "count": whole(retained),
    }


def _table(table: pd.DataFrame, language: Language) -> str:
    headings = {
        "component": language.pgettext("a heading in a notebook", "component"),
        "variable": language.pgettext("a heading in a notebook", "variable"),
        "row": language.pgettext("a heading in a notebook", "row"),
        # Translators: A component's standard deviation.
        "sdev": language.pgettext("a heading in a notebook", "sdev"),
        # Translators: Of the variance.
        "proportion": language.pgettext("a heading in a notebook", "proportion"),
        "cumulative": language.pgettext("a heading in a notebook", "cumulative"),
        # Translators: The share of the variance that noise would reach. Write it as words.
        "noise_limit": language.pgettext("a heading in a notebook", "noise_limit"),
        # Translators: Write it as words.
        "score_distance": language.pgettext("a heading in a notebook", "score_distance"),
        # Translators: Write it as words.
        "orthogonal_distance": language.pgettext("a heading in a notebook", "orthogonal_distance"),
        "outlier": language.pgettext("a heading in a notebook", "outlier"),
    }
    shown = table.rename(columns=headings).rename_axis(index=lambda name: headings.get(name, name))
    return shown.to_html(
        float_format=lambda value: f"{value:.3f}".replace(".", language.numerals.decimal), border=0
    )
