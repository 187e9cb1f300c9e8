"""The summary's sentences, cut to its length by dropping the lightest claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from pcareport import rules
from pcareport.document.escaping import Markdown
from pcareport.document.markup import plain_text
from pcareport.findings.common import AboutComponent
from pcareport.findings.meaning import ComponentRead
from pcareport.findings.story import ESSENTIAL, Claim, story
from pcareport.support.finding import Finding


@dataclass(frozen=True)
class Summary:
    opening: list[Markdown]
    """The paragraphs on a batch's changes, which come before all else."""
    told: list[tuple[Claim, Markdown]]

    @property
    def findings(self) -> list[Finding]:
        return [claim.finding for claim, _ in self.told]

    @property
    def paragraphs(self) -> list[Markdown]:
        runs = groupby(self.told, lambda pair: pair[0].paragraph)
        return [*self.opening, *(Markdown(" ".join(text for _, text in run)) for _, run in runs)]

    @property
    def lead(self) -> Markdown:
        return next((text for claim, text in self.told if claim.leads), Markdown())

    def reworded(self, opening: list[Markdown], say: Callable[[Finding], Markdown]) -> "Summary":
        return Summary(opening, [(claim, _worded(claim, say(claim.finding))) for claim, _ in self.told])


def summarise(
    findings: Sequence[Finding], opening: list[Markdown], say: Callable[[Finding], Markdown]
) -> Summary:
    told = [(claim, _worded(claim, say(claim.finding))) for claim in story(findings)]
    words = {id(claim): len(plain_text(text).split()) for claim, text in told}
    room, kept = rules.MOST_SUMMARY_WORDS - sum(len(plain_text(text).split()) for text in opening), set[int]()
    # Where the readings alone are too long, the last of them give way to the caveat.
    for claim, _ in sorted(told, key=lambda pair: (-pair[0].weight, _is_later_reading(pair[0]))):
        is_spare = claim.weight < ESSENTIAL and len(kept) >= rules.MOST_SUMMARY_CLAIMS
        if words[id(claim)] <= room and not is_spare and _has_context(claim, told, kept):
            room -= words[id(claim)]
            kept.add(id(claim))
    return Summary(opening, [pair for pair in told if id(pair[0]) in kept])


def _worded(claim: Claim, text: Markdown) -> Markdown:
    return Markdown(f"**{text}**") if claim.leads and "**" not in text else text


def _is_later_reading(claim: Claim) -> bool:
    return isinstance(claim.finding, ComponentRead) and not claim.leads


def _has_context(claim: Claim, told: list[tuple[Claim, Markdown]], kept: set[int]) -> bool:
    """Nothing is said of a component whose own reading found no room."""
    if not isinstance(claim.finding, AboutComponent):
        return True
    readings = (one for one, _ in told if isinstance(one.finding, ComponentRead) and one is not claim)
    return all(id(one) in kept for one in readings if one.paragraph == claim.paragraph)
