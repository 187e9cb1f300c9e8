"""Which language a site is in, and what it adds to each report's page."""

import logging
from collections.abc import Iterable
from pathlib import Path

from pcareport.language import ENGLISH, Language, has_language, load_language

logger = logging.getLogger(__name__)


def report_languages(codes: set[str], templates: Path | None) -> dict[str, Language]:
    """English stands in for a language whose catalogue was the author's own, and is not at hand."""
    known = {code for code in codes if has_language(code, templates)}
    for code in sorted(codes - known):
        logger.warning(
            "There is no catalogue for %r, so the links in its reports are in English. "
            "Give the site the --templates that they were rendered with.",
            code,
        )
    return {code: load_language(code, templates) if code in known else ENGLISH for code in codes}


def shared_language(languages: Iterable[Language], templates: Path | None) -> Language:
    """The reports' own if they have one, whatever their regions, or else English."""
    codes = {language.code for language in languages}
    if len(codes) > 1:
        codes = {code.partition("-")[0].lower() for code in codes}
    is_shared = len(codes) == 1 and has_language(min(codes), templates)
    return load_language(min(codes) if is_shared else "en", templates)
