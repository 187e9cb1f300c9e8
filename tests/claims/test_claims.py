"""Every claim in the body of a report, checked against the table that it is about."""

import re
from contextlib import suppress
from dataclasses import is_dataclass, replace
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
from jinja2 import UndefinedError

from pcareport.document.compose import fragment
from pcareport.document.context import Context
from pcareport.document.outline import Outline
from pcareport.findings import account, changes, components, meaning, story
from pcareport.support.reasons import Reason
from tests.claims.case import Case, plain
from tests.claims.checks import CHECKS
from tests.claims.checks.components import scores_are_the_pca
from tests.claims.checks.reasons import REASONS
from tests.claims.tables import TABLES, written
from tests.pseudo import pseudo_catalogue

BODY_TYPES = {
    *story.TYPES,
    *account.CHOICES,
    *account.FAULTS,
    components.ComponentsRetained,
    components.LargeButNotAboveNoise,
    components.CloseCall,
    meaning.VariablesApart,
    changes.Drifted,
    changes.NoDrift,
    changes.RowsBeyondLimits,
    changes.RowsWithinLimits,
}

# What the sections say by themselves: the scope of the analysis, pointers to figures, and a batch's verdict.
FRAME = re.compile(
    r"The analysis covers .*|The rows (follow each|are a series in) .*|Each .* has several rows\."
    r"|The (numeric )?values went through .*|The method is .*|The variables were (not )?standardised, so .*"
    r"|The report is anonymous, .*|Compared with the components afterwards, .*|Not used: .*"
    r"|Gaps, faults and oddities in the data:|(No component is interpreted, so )?@fig-\w+ .*"
    r"|A search found \w+ clusters .*|Check (one row|some rows)\.|No row is further out than chance allows\."
    r"|(No drift|Drift) was detected\.|The batch as a whole has not drifted\."
)

LATIN = re.compile("[A-Za-z]{2,}")
# Symbols, programs and authors, and the labels that were made while the table was read in English.
UNTRANSLATED = set(
    LATIN.findall("""PC RC cos KMO mean pcareport Python NumPy pandas SciPy plotnine Jolliffe Cadima Greenacre
    Pagès Josse Husson Horn Achim Kaiser Efron Tibshirani Hubert Rousseeuw Vanden Branden Westfall Young
    och eller januari februari mars april maj juni juli augusti september oktober november december
    Masked Other var coord""")
)


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    """case(name) analyses that table once."""

    @cache
    def build(name):
        file, options = written(name, tmp_path_factory.mktemp("claims"))
        return Case(file, **options)

    return build


def claims(t, kind=None):
    return [one for one in t.results.findings if type(one) in CHECKS and kind in (None, type(one))]


def reasons(t):
    """The columns for which the body gives one, with its code."""
    outline = Outline(t.results.content)
    names = [name for line in (*outline.compared, *outline.unused) if line.reason for name in line.names]
    return {name: Reason(t.results.columns.reason_code[name]) for name in names}


@cache
def rendered(t):
    """The body's text, and the findings whose sentences the templates asked for."""
    asked, say = [], Context.say

    def spy(context, finding):
        asked.append(
            (t.results.finding(finding) if isinstance(finding, str) else finding, say(context, finding))
        )
        return asked[-1][1]

    with patch.object(Context, "say", spy):
        markdown = fragment(t.results, [], "", "f").markdown
    return plain(markdown.partition("## Appendix")[0]), [(one, plain(text)) for one, text in asked if text]


@pytest.mark.parametrize("name", TABLES)
def test_every_claim_is_true_of_its_table(case, name):
    t = case(name)
    if not t.is_matrix:
        scores_are_the_pca(t)
    for claim in claims(t):
        try:
            CHECKS[type(claim)](t, claim)
        except AssertionError as error:
            error.add_note(t.says(claim))
            raise
    for column, reason in reasons(t).items():
        assert REASONS[reason](t, t.input[column]), f"{column}: {reason.text()}"


@pytest.mark.parametrize("name", TABLES)
def test_the_body_says_nothing_unchecked(case, name):
    body, asked = rendered(case(name))
    # Captions, questions and the comparison with a baseline are not made of claims.
    body = re.sub(r"(?ms)^:+ \{\.questions.*?^:+$|^## What changed.*?(?=^## )", "", body)
    body = re.sub(r"(?m)^(!\[|#|:::).*|^- ", "", body)
    for finding, text in sorted(asked, key=lambda pair: -len(pair[1])):
        if type(finding) in CHECKS:
            body = body.replace(text, "\n")
    sentences = filter(None, map(str.strip, re.split(r"\n|(?<=\.) (?=[A-Z@])", body)))
    assert [one for one in sentences if not FRAME.fullmatch(one)] == []


@pytest.mark.parametrize("name", TABLES)
def test_the_body_is_short_and_plain(case, name):
    t = case(name)
    summary, body = t.results.summary, rendered(t)[0]
    assert len(summary.split()) <= 250
    read = [one for one in claims(t, meaning.ComponentRead) if t.says(one) in summary]
    assert len(read) <= max(3, t.options.get("components", 0))
    assert not re.search(r"(?<![\w-])--[a-z]|\w(=|!=|<=?|>=?)[\w.]", re.sub(r"\{.*\}", "", body))
    prose = re.sub(r"(?m)^!\[.*", "", body)
    assert [one for one in re.split(r"(?<=\.)\s+", summary) if len(one) > 60 and prose.count(one) > 1] == []
    if not t.is_matrix:
        rows, width = re.search(r"covers (?:all )?([\d,]+) .*?, and (\d+) variables", body).groups()
        assert (int(rows.replace(",", "")), int(width)) == (len(t.values), len(t.variables))


@pytest.fixture(scope="session")
def pseudo(tmp_path_factory):
    return pseudo_catalogue(tmp_path_factory.mktemp("pseudo"))


@pytest.mark.parametrize("name", TABLES)
def test_no_word_bypasses_the_catalogue(case, pseudo, name):
    t = case(name)
    results = t.results.presented(replace(t.results.analysis.options, **pseudo))
    text = plain(fragment(results, [], "", "f").markdown)
    text = re.sub(
        r"(?s)```\{=html\}|```\npcareport .*?```|```|</?\w+[^<>]*>|`[^`\n]*`|\]\(f/\S*|@[\w-]+", " ", text
    )
    text = re.sub(r"(?m)^:::.*|\{[#.].*\}|\b[0-9a-f]{16}\b|\[\]|\.inline-svg fig-alt=", " ", text)
    files = [t.path, *(t.options[key] for key in ("plan", "metadata", "baseline") if key in t.options)]
    own = " ".join(f"{file.name} {file.read_text('utf-8')}" for file in files if file.name != "model.json")
    assert set(LATIN.findall(text)) - set(LATIN.findall(own)) - UNTRANSLATED == set()
    assert re.findall(r"(?<![\w.])\d+\.\d+(?![.\d])", re.sub(r"“.*?”", "", text)) == []


@pytest.mark.parametrize("name", TABLES)
def test_every_language_makes_the_same_claims_with_the_same_numbers(case, name):
    results, said = case(name).results, []
    for lang in ("en", "de", "fr", "es"):
        own = results.presented(replace(results.analysis.options, lang=lang))
        assert "%(" not in fragment(own, [], "", "f").markdown
        shares = re.findall(r"(\d+)[.,]?(\d*)\s?%", own.summary)
        said.append((Context(own).summary.findings, sorted(shares)))
    assert said[1:] == said[:1] * 3


def test_every_type_in_the_body_has_a_check():
    assert set(CHECKS) == BODY_TYPES


def test_every_check_is_run(case):
    cases = list(map(case, TABLES))
    assert set(CHECKS) - {type(claim) for t in cases for claim in claims(t)} == set()
    assert set(REASONS) - {reason for t in cases for reason in reasons(t).values()} == set()


def falsified(t, value):
    """Copies that each differ from it in one place."""
    if isinstance(value, str):
        yield from (name for name in t.variables[:8] if name != value)
    elif isinstance(value, bool | np.bool_):
        yield not value
    elif isinstance(value, int | float | np.number):
        yield from (value + 1, 2 * value + 2)
    elif isinstance(value, list) and value:
        yield from ([one, *value[1:]] for one in falsified(t, value[0]))
    elif is_dataclass(value):
        for key, own in vars(value).items():
            yield from (replace(value, **{key: one}) for one in falsified(t, own))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", CHECKS, ids=lambda kind: kind.code)
def test_a_check_can_fail(case, kind):
    changed = (
        (t, one) for t in map(case, TABLES) for claim in claims(t, kind) for one in falsified(t, claim)
    )
    with pytest.raises(AssertionError):
        for t, wrong in changed:
            # A changed claim may name what the table lacks, which proves nothing of the check.
            with suppress(LookupError, TypeError, ValueError, AttributeError, UndefinedError):
                CHECKS[kind](t, wrong)
