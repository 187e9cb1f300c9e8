"""What a column of text holds, and what numbers are unless something shows otherwise."""

import re
from collections.abc import Iterator

from pcareport.plan import thresholds as th
from pcareport.plan.draft import Proposal, holding
from pcareport.plan.evidence import Evidence
from pcareport.read import limits
from pcareport.read.cells.spelling import DATE
from pcareport.read.profile import positions
from pcareport.read.thresholds import DISTINCT_SHARE, KIND_LABELS
from pcareport.support.reasons import Reason

_NUMBER_LIKE = re.compile(r"[<>≤≥~]=? ?[-+]?\d|[-+$€£]?\d+([.,]\d+| [^\W\d]+$)|[-+]?\d*[.,]\d")
_BAND = re.compile(r"\D{0,3}\d[\d.,]* ?(-|–|to|bis) ?\D{0,3}\d[\d.,]*\D*")
_LIMIT = re.compile(r"([<≤] ?)?[\d.,]+")
_LABELLING = ("id", "index", "entity", "group", "category", "design")


def texts(evidence: Evidence) -> Iterator[Proposal]:
    """Also the numbers that the file itself declares to be categories."""
    orders = evidence.request.raw.orders
    declared = [at for at in orders if len(evidence.labels(at)) <= limits.INFERRED_LEVELS]
    for at in sorted({*positions(~evidence.profile.is_numeric), *declared} - evidence.cleaned.scored):
        yield holding([at], _of_text(evidence, at))


def _of_text(evidence: Evidence, at: int) -> Reason:
    profile, raw, hint, labels = (
        evidence.profile,
        evidence.request.raw,
        evidence.hints[at],
        evidence.labels(at),
    )
    if not (counted := sum(labels.values())):
        return Reason.NESTED if at in raw.nested else Reason.EMPTY
    if 2 * max(counted, profile.words[at] + profile.numbers[at]) < profile.rows:
        return Reason.SPARSE
    some = list(labels)[:: len(labels) // KIND_LABELS + 1]

    def share(pattern: re.Pattern[str], whole: bool) -> float:
        return sum(bool((pattern.fullmatch if whole else pattern.match)(label)) for label in some) / len(some)

    repeats = len(labels) <= min(limits.INFERRED_LEVELS, th.CATEGORY_DISTINCT_SHARE * counted)
    if at not in raw.row_labels and share(DATE, True) >= th.DATE_SHARE:
        return Reason.DATES
    if len(labels) == 1 and profile.rows > 1:
        return Reason.CONSTANT
    if at in raw.row_labels and not repeats:
        return Reason.NAMES
    is_label = hint in _LABELLING or at in raw.orders or share(_BAND, True) > 0.5
    has_decimals = profile.numbers[at] > 0 and not profile.whole[at]
    # Classes such as "<18" and "<65" would have an upper one too.
    are_limits = share(_LIMIT, True) == 1 and not profile.is_numeric[at] and 2 * profile.words[at] > counted
    if not is_label and (are_limits or (share(_NUMBER_LIKE, False) > 0.5 and (has_decimals or not repeats))):
        return Reason.UNREADABLE
    if hint == "notes" or sum(map(len, some)) > th.NOTE_CHARACTERS * len(some):
        return Reason.NOTES
    if repeats:
        return Reason.CATEGORY
    if len(labels) >= DISTINCT_SHARE * counted or (2 * len(labels) > counted and (at == 0 or is_label)):
        return Reason.NAMES
    return Reason.IDENTIFIERS if hint in ("id", "entity") else Reason.MANY_LABELS


def without_information(evidence: Evidence) -> Iterator[Proposal]:
    profile = evidence.profile
    yield holding(positions(2 * profile.numbers < profile.rows), Reason.SPARSE)
    yield holding(evidence.cleaned.scored, Reason.ANSWERS)
    yield holding(positions(profile.is_constant), Reason.CONSTANT)


def measurements(evidence: Evidence) -> Iterator[Proposal]:
    yield holding(range(len(evidence.names)), Reason.MEASUREMENT)
