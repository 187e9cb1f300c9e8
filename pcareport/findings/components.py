"""How many components carry structure."""

from collections.abc import Iterator

import numpy as np

from pcareport import rules
from pcareport.findings.evidence import basis, found, numbered
from pcareport.stats.analysis import Analysis
from pcareport.stats.model.axes import Axes
from pcareport.support.finding import Finding


def judge_components(analysis: Analysis) -> Iterator[Finding]:
    axes, noise, retained = analysis.axes, analysis.structure.noise, analysis.retained
    sample = basis(analysis, noise.rows)
    if not noise.count:
        standardised = 0 if axes.scaled else analysis.rows.refits[-1].above_noise
        yield found(
            "structure_hidden_by_units" if standardised else "no_structure",
            "warning",
            sample=sample,
            share=axes.proportion[0],
            noise_share=noise.high[0] / (axes.variances.sum() or 1),
            when_standardised=standardised,
        )
    others = rules_of_thumb(axes)
    yield found(
        "components_retained",
        sample=sample,
        count=retained,
        chosen_by_user=analysis.options.components is not None,
        above_noise=noise.count,
        share=axes.proportion[:retained].sum(),
        beyond_noise=numbered(range(noise.count, retained)),
        left_out=numbered(range(retained, noise.count)),
        carried=numbered(np.flatnonzero(~noise.above[: noise.count])),
        rules=others,
        rules_with_more=[rule for rule, count in others.items() if count > noise.count],
        rules_with_fewer=[rule for rule, count in others.items() if count < noise.count],
    )
    following = max(noise.count, retained)
    if noise.count and following < len(noise.high) and not noise.above[following]:
        share = axes.proportion[following]
        if followers := _close_followers(analysis, following):
            yield found("component_overshadowed", component=following + 1, share=share, followers=followers)
        elif share >= rules.LARGE_SHARE:
            noise_share = noise.high[following] / axes.variances.sum()
            yield found(
                "large_but_not_above_noise", component=following + 1, share=share, noise_share=noise_share
            )
    low, high = rules.CLOSE_CALL
    for component in (noise.count - 1, noise.count):
        if 0 <= component < len(noise.high) and low <= noise.p_values[component] <= high:
            p_value, above = noise.p_values[component], noise.above[component]
            yield found("close_call", sample=sample, component=component + 1, p_value=p_value, above=above)
            break
    if analysis.structure.stability and noise.count:
        for plane in analysis.structure.stability.planes:
            shares = axes.proportion[list(plane.components)]
            yield found(
                "components_tied", sample=sample, components=numbered(plane.components), shares=shares
            )
    if adequacy := analysis.structure.adequacy:
        yield found(
            "adequacy",
            sample=basis(analysis, adequacy.rows),
            kmo=adequacy.kmo,
            grade=rules.grade(adequacy.kmo, rules.KMO_GRADES),
            p_value=adequacy.p_value,
            correlated=adequacy.p_value <= rules.TEST_LEVEL,
        )


def _close_followers(analysis: Analysis, component: int) -> int:
    """Shuffling spreads a dominant component's variance over all the others, and so can drown a real one."""
    axes, rows = analysis.axes, analysis.table.rows_used
    if component >= axes.count or rows < rules.FEWEST_ROWS_TO_RESAMPLE:
        return 0
    floor = max(rules.FOLLOWS_CLOSELY, analysis.structure.relationships.by_chance)
    followers = int((np.abs(axes.correlations[:, component]) >= floor).sum())
    return followers if followers > 1 else 0


def rules_of_thumb(axes: Axes) -> dict[str, int]:
    shares = np.sort(axes.proportion)[::-1]
    stick = np.cumsum(1 / np.arange(len(shares), 0, -1))[::-1] / len(shares)
    return {
        # In a wide table the mean is over all the variables, most of whose eigenvalues are zero.
        "kaiser": int((shares * len(axes.sd) > rules.KAISER_EIGENVALUE + 1e-12).sum()),
        "broken_stick": int(np.cumprod(shares > stick).sum()),
        "cumulative": min(int((np.cumsum(shares) < rules.CUMULATIVE_SHARE).sum()) + 1, len(shares)),
    }
