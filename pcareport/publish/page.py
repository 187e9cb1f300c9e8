"""Adapts a finished report.html to the site: navigation, links to what is published, and text to search."""

import html
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count
from urllib.parse import quote, unquote

from pcareport.language import ENGLISH, Language
from pcareport.support.resources import templates_dir

_LINK = re.compile(r'<a\s[^>]*?href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
# The text "<body" may also stand in a script of the head.
_BODY = re.compile(r"</head>\s*<body[^>]*>")
_CONTENTS = re.compile(r'<nav id="TOC".*?(?=</ul>\s*</nav>)', re.DOTALL)
_FOLD = re.compile(r'<details class="reference"')
_APPENDIX = 'id="sec-appendix"'
_FOLDER = "<code>tables</code>"
TABLES_ANCHOR = "site-tables"
_NOT_PROSE = ("head", "script", "style", "svg", "math", "nav", "table", "form", "select", "button", "pre")
# A heading carries its own id, unless the theme wraps it in a section.
_SECTION_STARTS = ("section", "h1", "h2", "h3", "details")
_INLINE = ("a", "span", "em", "strong", "code", "sub", "sup")


def with_navigation(page: str, links: Mapping[str, str], language: Language = ENGLISH) -> str:
    """Add a bar of `links`, which maps each text to its address."""
    style = (templates_dir() / "site" / "navigation.css").read_text(encoding="utf-8")
    anchors = "".join(
        f'<a href="{html.escape(href)}">{html.escape(text)}</a>' for text, href in links.items()
    )
    label = html.escape(language.pgettext("the bar of links to the rest of the website", "Site"))
    bar = f'<nav class="site-bar" aria-label="{label}">{anchors}</nav>'
    return _BODY.sub(lambda body: f"<style>{style}</style>{body[0]}{bar}", page, count=1)


def tables_heading(language: Language) -> str:
    return language.pgettext("CSV files to download", "Tables")


def with_tables(page: str, files: Collection[str], language: Language = ENGLISH) -> str:
    """End the report with links to these files of its folder, and point to them from its contents."""
    body, end, rest = page.rpartition("</main>")
    if not files or not end:
        return page
    items = "".join(
        f'<li><a href="{quote(name)}" download>{html.escape(name.removeprefix("tables/"))}</a></li>'
        for name in files
    )
    link, heading = f'<a href="#{TABLES_ANCHOR}">', html.escape(tables_heading(language))
    body = _CONTENTS.sub(lambda contents: f"{contents[0]}<li>{link}{heading}</a></li>", body, count=1)
    before, start, appendix = body.partition(_APPENDIX)
    body = before + start + appendix.replace(_FOLDER, f"{link}{_FOLDER}</a>", 1)
    return f'{body}<h2 id="{TABLES_ANCHOR}">{heading}</h2><ul class="site-tables">{items}</ul>{end}{rest}'


def with_fold_anchors(page: str) -> str:
    """So that a search hit in the appendix can lead to its own fold, which the page's script then opens."""
    numbers = count(1)
    return _FOLD.sub(lambda fold: f'{fold[0]} id="site-fold-{next(numbers)}"', page)


def without_links_to(page: str, withheld: Collection[str], language: Language = ENGLISH) -> str:
    unlinked = html.escape(language.pgettext("in place of a link to a file", "%(file)s (not published)"))

    def unlink(link: re.Match[str]) -> str:
        target = unquote(html.unescape(link[1])).removeprefix("./")
        return unlinked % {"file": link[2]} if target in withheld else link[0]

    return _LINK.sub(unlink, page)


@dataclass
class Passage:
    anchor: str
    heading: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


def passages(page: str) -> list[tuple[str, str, str]]:
    """Each section's anchor, heading and prose. Tables and figures, which hold rows, are left out."""
    reader = _Reader()
    reader.feed(page)
    found = [(passage.anchor, _joined(passage.heading), _joined(passage.text)) for passage in reader.passages]
    return [passage for passage in found if passage[2]]


def _joined(pieces: list[str]) -> str:
    return " ".join(re.sub("[\u200b\u2060]", "", "".join(pieces)).split())


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.passages = [Passage("")]
        self.into = self.passages[-1].text
        self.skipping = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _NOT_PROSE:
            self.skipping += 1
        elif tag in _SECTION_STARTS and not self.skipping and (anchor := dict(attrs).get("id")):
            self.passages.append(Passage(anchor))
            self.into = self.passages[-1].heading

    def handle_endtag(self, tag: str) -> None:
        if tag in _NOT_PROSE:
            self.skipping -= 1
        elif tag not in _INLINE:
            self.into = self.passages[-1].text
            self.into.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.skipping:
            self.into.append(data)
