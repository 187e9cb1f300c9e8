"""The pieces of Quarto's Markdown that templates assemble: paragraphs, lists, tables and commands."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import reduce

from pcareport.document.escaping import Markdown, escape, plain
from pcareport.language import Language
from pcareport.read.cells.spelling import TRUTH
from pcareport.support import shell

_BREAK = "\u200b"
_LONG_WORD = re.compile(r"\S{15,}")
_LONGEST_CELL = 120
# What fits across a page of the PDF, in characters of a table's type, and what a column's padding takes.
_PAGE_WIDTH, _PADDING = 104, 3
_WIDEST_TEXT, _ALL_TEXT = 22, 64  # Longer text wraps.


def paragraph(text: str) -> Markdown:
    """One line, so that templates may break and indent their sentences freely."""
    line = re.sub(r"[ \t\n]+", " ", text).strip()
    line = re.sub(r" (?=[,.;:)]+(?:[ *]|$))|(?<=\() ", "", line)
    line = line.replace("&#46;.", "&#46;")  # A name that ends in a full stop also ends its sentence.
    return Markdown(re.sub(r"`([^`]*)`", _code, line))


def _code(span: re.Match[str]) -> str:
    """Character references stay undecoded in code, so text that needs them is quoted instead."""
    text = html.unescape(span[1]).replace("\u2060", "")
    return f"`{text}`" if re.fullmatch(r"[\w ,.=+/:;'\"!\[\]-]*", text) else f"“{escape(text)}”"


def plain_text(markdown: str) -> str:
    """For the terminal and other places that show no markup."""
    return html.unescape(re.sub(r"[*`\u2060\u200b]", "", paragraph(markdown)))


def capital(text: str) -> Markdown:
    """For a phrase that begins with our own words."""
    phrase = paragraph(escape(text))
    return Markdown(phrase[:1].upper() + phrase[1:])


def listing(
    language: Language,
    items: Iterable[object],
    most: int | None = None,
    total: int | None = None,
    separator: str = ",",
) -> Markdown:
    """ "a, b and c", or "a, b and 7 more". `total` counts items that the list itself leaves out."""
    words: list[str] = [escape(item).strip(" \n") for item in items]
    total = len(words) if total is None else total
    if total > len(words) or (most is not None and total > most + 1):
        words = words[:most]
        rest = total - len(words)
        more = language.npgettext("the last item of a list", "%(count)s more", "%(count)s more", rest)
        words.append(more % {"count": language.numerals.whole(rest)})
    if separator == "," or len(words) < 2:
        return Markdown(language.listed(words))
    last = language.pgettext("items that hold commas", "%(items)s; and %(last)s")
    return Markdown(last % {"items": series(language, map(Markdown, words[:-1])), "last": words[-1]})


def series(language: Language, items: Iterable[object]) -> Markdown:
    """With semicolons."""
    pattern = language.pgettext("items that hold commas", "%(items)s; %(next)s")
    first, *others = [escape(item).strip(" \n") for item in items] or [""]
    return Markdown(reduce(lambda items, item: pattern % {"items": items, "next": item}, others, first))


def either(language: Language, items: Iterable[object]) -> Markdown:
    return Markdown(language.listed([escape(item) for item in items], "or"))


def in_quotes(language: Language, text: object) -> Markdown:
    return Markdown(language.quoted(escape(text)))


def is_word(label: str) -> bool:
    return len(label) > 1 and any(map(str.isalpha, label)) and label.lower() not in TRUTH


def labels(language: Language, texts: Sequence[str]) -> list[Markdown]:
    """For a list. They are quoted if one could be taken for a count, or for two labels."""
    marks = (",", " & ", language.listed(["_", "_"]).strip("_"))
    is_clear = all(is_word(text) and not any(mark in text for mark in marks) for text in texts)
    return [escape(text) if is_clear else in_quotes(language, text) for text in texts]


def wrappable(text: object) -> Markdown:
    """Lets a long name break across lines, after its own separators if it has them."""
    if isinstance(text, Markdown):
        return text

    def broken(word: re.Match[str]) -> str:
        if re.fullmatch(r"[−\d,.’]+", word[0]):
            return word[0]
        return re.sub(r"([_./]|[^_./]{14}(?=[^_./]{3}))(?=[^\W_])", rf"\1{_BREAK}", word[0])

    return escape(_LONG_WORD.sub(broken, plain(text)))


def pipe_tables(
    header: Sequence[object], rows: Sequence[Sequence[object]], text_columns: int, whole: bool = False
) -> Markdown:
    """The first `text_columns` align left. Number columns that do not fit continue below, unless `whole`."""
    lines = [[_cell(value) for value in line] for line in (header, *rows)]
    widest = min(_WIDEST_TEXT, _ALL_TEXT // text_columns)
    widths = [_width(column, widest) for column in zip(*lines, strict=True)]
    room = _PAGE_WIDTH - sum(widths[:text_columns])
    numbers = list(range(text_columns, len(header)))
    parts = next(
        (
            parts
            for count in range(1, len(numbers) + 1)
            if _fit(parts := _split(numbers, count), widths, room) or whole
        ),
        [[column] for column in numbers] or [[]],
    )
    tables = []
    for part in parts:
        kept = [
            line for line in lines if not part or any(line[column] for column in part) or line is lines[0]
        ]
        cells = [[line[column] for column in (*range(text_columns), *part)] for line in kept]
        cells.insert(1, _ruler([widths[column] for column in (*range(text_columns), *part)], text_columns))
        tables.append("\n".join(f"| {' | '.join(line)} |" for line in cells))
    return Markdown("\n\n".join(tables))


def _ruler(widths: list[int], text_columns: int) -> list[Markdown]:
    """Where a format cannot size columns to their content, as in Word, it takes these proportions."""
    dashes = ["-" * round(_PAGE_WIDTH * width / sum(widths)) for width in widths]
    return [Markdown(f":{line}" if at < text_columns else f"{line}:") for at, line in enumerate(dashes)]


def _cell(value: object) -> Markdown:
    if isinstance(value, Markdown):
        return paragraph(value)
    text = plain(value)
    return wrappable(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…")


def _width(column: Sequence[str], widest: int) -> int:
    header, *cells = (html.unescape(cell).replace("*", "") for cell in column)
    unbreakable = max(map(len, re.split(f"[ {_BREAK}]", header)))
    return max(unbreakable, min(max(map(len, cells), default=0), widest)) + _PADDING


def _split(columns: list[int], count: int) -> list[list[int]]:
    size = -(-len(columns) // count)
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def _fit(parts: list[list[int]], widths: list[int], room: int) -> bool:
    return all(sum(widths[column] for column in part) <= room for part in parts)


def code_block(words: Iterable[str]) -> Markdown:
    """A command to paste into a shell. Quarto expands shortcodes even here, so braces are parted."""
    command = shell.part_braces(shell.join(map(plain, words)))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", command)))
    return Markdown(f"{fence}\n{command}\n{fence}")
