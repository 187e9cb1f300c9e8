"""Answers in words on a known ordered scale, such as "Strongly agree", and the scores that they get."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from pcareport.read.cells.spelling import is_missing

_FEWEST_POINTS = 3
_ANCHOR = re.compile(
    r"(-?\d\d?)(?: ?[-–=:.)] ?(?:[^\W\d_][ '’])?| \(?)[^\W\d_]{2}\D*|[^\W\d_]\D*?[ (=:]+(-?\d\d?)\)?"
)
_NO_ANSWER = re.compile(
    r"(i )?(do not|don t|dont|can t|cannot) (know|say|choose)|not (applicable|sure)|does not apply|no "
    r"(answer|opinion)|"
    r"prefer not to (say|answer)|refused|unsure|n a"
)


def answer_key(text: str) -> str:
    """Without letter case, punctuation, or a number that the form put before or after the words."""
    return " ".join(re.findall(r"[^\W\d_]+", text.casefold()))


def exact_key(text: str) -> str:
    """For answers that may differ only in their digits or marks, as "1-2 times" and "3-4 times" do."""
    return " ".join(text.casefold().split())


def anchor_of(text: str) -> float | None:
    """The point of a scale that is written with its words: "1 - Strongly disagree", or "Always (5)"."""
    match = _ANCHOR.fullmatch(text)
    return float(match[1] or match[2]) if match else None


def is_no_answer(text: str) -> bool:
    return is_missing(text) or bool(_NO_ANSWER.fullmatch(answer_key(text)))


@dataclass(frozen=True)
class Ladder:
    """All the points that scales of one kind may have, rising, each with its synonyms. A scale uses some."""

    points: tuple[tuple[str, ...], ...]
    bipolar: bool = False

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: at for at, words in enumerate(self.points) for word in words}

    def completed(self, used: Collection[int]) -> frozenset[int]:
        """With the points that a form must have offered, though nobody chose them."""
        return frozenset([*used, *((len(self.points) - 1 - at for at in used) if self.bipolar else [0])])


def _bipolar(low: str, high: str, strong: str) -> Ladder:
    def said(adverbs: str, words: str) -> tuple[str, ...]:
        pairs = [(adverb, word) for adverb in adverbs.split("|") for word in words.split("|")]
        return tuple(" ".join(pair[::way]).strip() for pair in pairs for way in (1, -1))

    degrees = (strong, "|moderately|mostly", "somewhat|slightly|mildly|fairly|rather|partly|tend to|a little")
    between = [f"neither {high} {word} {one}" for one in low.split("|") for word in ("nor", "or")]
    between += [f"neither {one} nor {high}" for one in low.split("|")]
    middle = ("neutral", "neither", "undecided", *between)
    return Ladder(
        (*(said(one, low) for one in degrees), middle, *(said(one, high) for one in degrees[::-1])), True
    )


def _unipolar(text: str, word: str = "") -> Ladder:
    return Ladder(
        tuple(tuple(f"{one} {word}".strip() for one in point.split("|")) for point in text.split(", "))
    )


_DEGREES = (
    "not at all|not, not very|not so, slightly|a little, somewhat, moderately|fairly, |quite, very, extremely"
)
_LADDERS = (
    _bipolar("disagree", "agree", "strongly|completely|totally|fully"),
    _bipolar("dissatisfied|unsatisfied", "satisfied", "very|extremely|completely|highly"),
    _bipolar("unlikely", "likely", "very|extremely|highly"),
    _bipolar("unimportant", "important", "very|extremely"),
    *(_unipolar(_DEGREES, word) for word in ("satisfied", "likely", "important")),
    _unipolar(
        "never|none of the time, almost never|hardly ever|very rarely, rarely|seldom|a little of the time, "
        "occasionally, sometimes|some of the time, about half the time, fairly often, often|frequently, "
        "very often|very frequently, usually|most of the time, almost always, always|all the time|all of "
        "the time"
    ),
    _unipolar("not at all, several days, more than half the days, nearly every day"),
)


@dataclass(frozen=True)
class Scale:
    ladder: Ladder
    points: frozenset[int]

    @property
    def scores(self) -> dict[str, float]:
        """By `answer_key`, for every synonym, so that a later batch may use another."""
        rising = enumerate(sorted(self.points), 1)
        return {word: float(score) for score, at in rising for word in self.ladder.points[at]}


def find_anchors(labels: Collection[str], top: float) -> dict[str, float]:
    """By `answer_key`, the points of labels that stand among plain numbers. Empty unless all are points.

    Two labels of a known scale, without numbers, are its ends: 1, and one above the `top` of the numbers.
    """
    answers = [label for label in labels if not is_no_answer(label)]
    points = {answer_key(label): point for label in answers if (point := anchor_of(label)) is not None}
    if len(points) == len(answers):
        return points
    keys = set(map(answer_key, answers))
    for ladder in (ladder for ladder in _LADDERS if len(keys) == 2 and keys <= ladder.places.keys()):
        return dict(zip(sorted(keys, key=ladder.places.__getitem__), (1.0, top + 1), strict=True))
    return {}


def find_scales(labels: Mapping[int, Collection[str]]) -> dict[int, Scale]:
    """The columns whose labels are all points of one ladder. Items that were asked alike are scored alike."""
    keys = {at: {answer_key(one) for one in own if not is_no_answer(one)} for at, own in labels.items()}
    found: dict[int, Scale] = {}
    for ladder in _LADDERS:
        used = {
            at: {ladder.places[key] for key in own}
            for at, own in keys.items()
            if at not in found and own and own <= ladder.places.keys()
        }
        # Two labels on one point are steps that the ladder does not know.
        used = {at: points for at, points in used.items() if len(points) == len(keys[at])}
        if len(set().union(*used.values())) < _FEWEST_POINTS:
            continue
        own_points = {at: ladder.completed(points) for at, points in used.items()}
        every, sharing = frozenset[int]().union(*own_points.values()), Counter(own_points.values())
        for at, points in own_points.items():
            # One item may skip a step by chance. Several that skip the same one had a shorter scale.
            skips = any(min(points) < point < max(points) for point in every - points)
            found[at] = Scale(ladder, points if skips and sharing[points] > 1 else every)
    return found
