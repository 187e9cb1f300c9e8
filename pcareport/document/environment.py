"""The Jinja environment. Every value is escaped unless it is marked as Markdown."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pcareport import rules
from pcareport.document import markup, numerals
from pcareport.document.escaping import Markdown, escape, yaml_text
from pcareport.errors import InputError
from pcareport.resources import templates_dir


def search_path(overrides: Path | None) -> list[Path]:
    if overrides is not None and not overrides.is_dir():
        raise InputError(f"--templates takes a folder, and {overrides} is not one.")
    return [*([overrides.resolve()] if overrides else []), templates_dir()]


def environment(overrides: Path | None) -> Environment:
    return _environment(tuple(search_path(overrides)))


@cache
def _environment(folders: tuple[Path, ...]) -> Environment:
    # Jinja's own delimiters collide with Quarto's: `{#sec-a}` would open a comment.
    jinja = Environment(
        loader=FileSystemLoader(folders),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.concat = _joined  # type: ignore[method-assign, assignment]
    jinja.filters |= {
        "count": numerals.counted,
        "fixed": numerals.fixed,
        "number": numerals.number,
        "percent": numerals.percent,
        "p_value": numerals.p_value,
        "words": numerals.in_words,
        "capital": markup.capital,
        "listing": markup.listing,
        "paragraph": markup.paragraph,
        "markdown": Markdown,
        "yaml": yaml_text,
        "pc": lambda number: f"PC{number}",
        "entry_of": lambda key, mapping: mapping[key],
    }
    jinja.globals |= {"rules": rules, "pipe_tables": markup.pipe_tables, "code_block": markup.code_block}
    return jinja


def _escaped(value: object) -> Markdown:
    if isinstance(value, Markdown):
        return value
    text = str(value)
    return Markdown(" " * text.startswith(" ") + escape(text) + " " * text.endswith(" "))


def _joined(parts: Iterable[str]) -> Markdown:
    """What a macro returns has been escaped piece by piece already."""
    return Markdown("".join(parts))
