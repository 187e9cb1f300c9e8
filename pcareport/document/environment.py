"""The Jinja environment. Every value is escaped unless it is marked as Markdown."""

import re
import zlib
from collections.abc import Iterable, Sized
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, pass_eval_context
from jinja2.bccache import Bucket
from jinja2.ext import Extension

from pcareport import rules
from pcareport.document import markup
from pcareport.document.escaping import Markdown, escape, yaml_text
from pcareport.document.translation import Messages, Phrase
from pcareport.errors import InputError
from pcareport.language import ENGLISH, Language
from pcareport.presentation import moments
from pcareport.support import shell
from pcareport.support.resources import cache_dir, templates_dir


class _LinesOfText(Extension):
    """A line with text keeps its end, or two sentences would touch. One with only a tag leaves no trace."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)((?<=\S) ?<% end(?:if|for)|<% endtrans) %>$", r"\1 +%>", source)


class _CompiledTemplates(FileSystemBytecodeCache):
    """Saves a third of a second on every report. A cache folder that cannot be used is no error."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def _this_code() -> str:
    """Jinja notices a changed template, but not changed settings."""
    return f"{zlib.crc32(Path(__file__).read_bytes()):08x}"


def search_path(overrides: Path | None) -> list[Path]:
    if overrides is not None and not overrides.is_dir():
        raise InputError(f"--templates takes a folder, and {overrides} is not one.")
    return [*([overrides.resolve()] if overrides else []), templates_dir()]


def environment(overrides: Path | None, language: Language = ENGLISH) -> Environment:
    return _environment(tuple(search_path(overrides)), language)


@cache
def _environment(folders: tuple[Path, ...], language: Language) -> Environment:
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
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=[_LinesOfText, "jinja2.ext.i18n", "jinja2.ext.do"],
        keep_trailing_newline=True,
        bytecode_cache=_CompiledTemplates(str(cache_dir() / "templates" / _this_code())),
    )
    jinja.concat = _joined  # type: ignore[method-assign]
    jinja.policies["ext.i18n.trimmed"] = True
    jinja.install_gettext_translations(Messages(language), newstyle=True)  # type: ignore[attr-defined]
    numerals = language.numerals
    jinja.filters |= {
        "count": lambda count, one, many=None: (
            f"{numerals.whole(count)} {one if count == 1 else many or one + 's'}"
        ),
        "fixed": numerals.fixed,
        "number": numerals.number,
        "as_typed": numerals.as_typed,
        "percent": numerals.percent,
        "percent_up": numerals.percent_up,
        "r": numerals.correlation,
        "p_value": numerals.p_value,
        "words": lambda count: Phrase(language.in_words(count)),
        "moment": partial(moments.moment, language),
        "phase": partial(moments.phase, language),
        "phrase": lambda text: Phrase(markup.paragraph(text)),
        "sentence": lambda text: text if text.rstrip().endswith((".", "!", "?")) else f"{text.rstrip()}.",
        "capital": markup.capital,
        "listing": partial(markup.listing, language),
        "series": partial(markup.series, language),
        "either": partial(markup.either, language),
        "in_quotes": partial(markup.in_quotes, language),
        "to": lambda low, high: Markdown(language.span(escape(low), escape(high))),
        "paragraph": markup.paragraph,
        "markdown": Markdown,
        "yaml": yaml_text,
        "quoted": shell.quote,
        "pc": lambda number, prefix="PC": f"{prefix}{number}",
        "joined": lambda texts, separator: separator.join(filter(None, texts)),
        "plural": lambda some, one, many: one if _size(some) == 1 else many,
        "each": lambda items, macro, *more: [markup.paragraph(macro(item, *more)) for item in items],
    }
    jinja.tests |= {
        "one": lambda some: _size(some) == 1,
        "long_run": lambda numbers: len(numbers) > 3 and numbers[-1] - numbers[0] == len(numbers) - 1,
        "bare_numbers": lambda ids: all(str(name).isdecimal() for name in ids),
        "row_numbers": lambda ids: not any(isinstance(name, str) for name in ids),
    }
    jinja.globals |= {
        "lang": language.code,
        "rules": rules,
        "pipe_tables": markup.pipe_tables,
        "code_block": markup.code_block,
    }
    return jinja


def _size(some: int | Sized) -> int:
    return len(some) if isinstance(some, Sized) else some


@pass_eval_context  # Keeps Jinja from escaping constants as it compiles, which the cache would then freeze.
def _escaped(_: object, value: object) -> Markdown:
    if isinstance(value, Markdown):
        return value
    text = str(value)
    return Markdown(" " * text.startswith(" ") + escape(text) + " " * text.endswith(" "))


def _joined(parts: Iterable[str]) -> Markdown:
    """What a macro returns has been escaped piece by piece already."""
    return Markdown("".join(parts))
