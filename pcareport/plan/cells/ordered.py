"""Scores for answers in any language: by the order that a plan gives them, or by their own numbers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pcareport.errors import InputError
from pcareport.plan import findings
from pcareport.plan import thresholds as th
from pcareport.plan.cells.cleaned import Cleaned, Outcome
from pcareport.plan.request import Request
from pcareport.read.cells.answers import anchor_of, exact_key, find_scales, is_no_answer
from pcareport.read.cells.spelling import clean, is_missing, read_number
from pcareport.read.findings import SHOWN
from pcareport.read.profile import positions
from pcareport.support.finding import Finding

_FEWEST_POINTS = 3
_FEWEST_ITEMS = 3

Points = dict[str, int]


def score_in_order(request: Request, state: Cleaned) -> Outcome[Cleaned]:
    """A model's columns already have the scores that it gave."""
    stated = [] if request.recipe else request.readable(sorted(request.stated.entries))
    orders = {at: order for at in stated if (order := request.stated.entry(at).order)}
    after, found = _scored(
        request, state, {at: _points(request.names[at], own) for at, own in orders.items()}
    )
    for at in (at for at in orders if after.profile.words[at]):
        unknown = [label for label in after.profile.tally.of(at) if not read_number(label)]
        listed = ", ".join(map(repr, request.examples(unknown))) or "some of its answers"
        raise InputError(
            f"The order of [column.{request.names[at]}] lacks {listed}. Add each to order, or to gaps."
        )
    return after, found


def _points(name: str, order: Sequence[str]) -> Points:
    """From 1, unless some answers are numbers, which keep their values."""
    numbers = {
        at: one.value for at, label in enumerate(order) if (one := read_number(label)) and not one.unit
    }
    first, *others = {value - at for at, value in numbers.items()} or {1.0}
    if others or first % 1:
        raise InputError(
            f"The order of [column.{name}] scores in steps of 1, and its plain numbers, which keep their "
            "values, do not fit those steps. Give them words in the data."
        )
    return {clean(label): score for score, label in enumerate(order, round(first))}


def score_numbered(request: Request, state: Cleaned) -> Outcome[Cleaned]:
    """Labels such as "2 - A little". In a column or two they may be mere codes, unless asked for."""
    profile = state.profile
    worded = (
        [] if request.recipe else request.readable(positions((profile.words > 0) & (profile.numbers == 0)))
    )
    kept = {*request.stated.having("supplementary"), *request.raw.joined} - request.measured
    labels = {
        at: own for at in worded if at not in kept and len(own := profile.tally.of(at)) <= th.ANSWER_LABELS
    }
    numbered = {at: points for at, own in labels.items() if (points := _numbers_of(own))}
    scored: dict[int, Points] = {}
    for points, items in _batteries(numbered):
        if len(find_scales({at: labels[at] for at in items})) == len(items):
            continue  # A known wording says which end is high.
        steps = set(points.values())
        is_battery = (
            len(items) >= _FEWEST_ITEMS and len(steps) >= _FEWEST_POINTS and not request.options.mixed
        )
        if max(steps) - min(steps) + 1 == len(steps):
            scored |= {at: points for at in items if is_battery or at in request.measured}
    return _scored(request, state, scored)


def _numbers_of(labels: Collection[str]) -> Points:
    numbers = {label: anchor_of(label) for label in labels if not is_no_answer(label)}
    points = {label: round(number) for label, number in numbers.items() if number is not None}
    return points if len(set(points.values())) == len(numbers) else {}


def _batteries(numbered: dict[int, Points]) -> list[tuple[Points, list[int]]]:
    """Columns that share a label, and call no point by different ones. An item may lack some."""
    found: list[tuple[Points, list[int]]] = []
    for at in sorted(numbered, key=lambda at: -len(numbered[at])):
        for points, items in found:
            both = points | numbered[at]
            if points.keys() & numbered[at].keys() and len(set(both.values())) == len(both):
                points.update(both)
                items.append(at)
                break
        else:
            found.append((dict(numbered[at]), [at]))
    return found


def _scored(request: Request, state: Cleaned, scored: dict[int, Points]) -> Outcome[Cleaned]:
    if not scored:
        return state, []
    words = {
        at: {exact_key(label): float(score) for label, score in own.items()} for at, own in scored.items()
    }
    alike: dict[frozenset[tuple[str, int]], list[int]] = {}
    for at in sorted(scored):
        if not request.stated.only or at in request.measured:
            alike.setdefault(frozenset(scored[at].items()), []).append(at)
    found: list[Finding] = []
    for points, items in alike.items():
        labels = dict.fromkeys(label for at in items for label in state.profile.tally.of(at))
        others = [label for label in labels if exact_key(label) not in words[items[0]]]
        found.append(
            findings.AnswersScored(
                [request.names[at] for at in items[:SHOWN]],
                len(items),
                [findings.ScalePoint(*point) for point in sorted(points, key=lambda point: point[1])],
                [label for label in others if is_no_answer(label) and not is_missing(label)],
            )
        )
    decoder = state.blocks.decoder
    state = state.reread(decoder=replace(decoder, words=decoder.words | words))
    return replace(state, scored=state.scored.union(scored)), found
