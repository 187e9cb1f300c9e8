"""Whether the groups separate, what else relates to the components, and whether there are clusters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pcareport import rules
from pcareport.findings.evidence import MOST_NAMED, basis, found, named
from pcareport.stats.analysis import Analysis
from pcareport.stats.diagnostics.association import Association
from pcareport.stats.diagnostics.overlap import Overlap
from pcareport.support.finding import Finding


def judge_groups(analysis: Analysis) -> Iterator[Finding]:
    if len(analysis.levels) > 1:
        yield _separation(analysis)
    if others := ranked(analysis, analysis.rows.associations[bool(analysis.table.group) :]):
        yield _supplementary(analysis, others)
    if analysis.rows.clusters:
        yield _clusters(analysis)


def overlap_grade(overlap: Overlap) -> str:
    """apart, little, partly, mixed, or uncertain when so few rows could look that separate by chance."""
    grade = rules.grade(overlap.share, rules.OVERLAP_GRADES)
    return grade if overlap.beyond_chance or grade == "mixed" else "uncertain"


def explained_share(analysis: Analysis, association: Association) -> float:
    """Of the variance of the components shown."""
    variances = analysis.axes.variances[: analysis.shown]
    return float(association.explained[: analysis.shown] @ variances / (variances.sum() or 1))


def ranked(analysis: Analysis, associations: tuple[Association, ...]) -> list[Association]:
    return sorted(associations, key=lambda association: -explained_share(analysis, association))


def _relation(analysis: Analysis, association: Association, components: list[int]) -> dict[str, Any] | None:
    """The strongest of the given components' relations with a column."""
    if not components:
        return None
    component = max(components, key=lambda component: association.explained[component])
    relation = {
        "name": association.name,
        "categorical": association.categorical,
        "component": component + 1,
        "strength": association.strength[component],
        "rising": association.strength[component] > 0,
        "grade": rules.grade(association.explained[component], rules.EFFECT_GRADES),
        "p_value": association.p_values[component],
        "p_at_floor": association.p_values[component] * (association.permutations + 1) < 1.5,
    }
    if association.categorical:
        levels = next(
            category.levels for category in analysis.table.categories if category.name == association.name
        )
        counts = association.counts
        sizeable = np.flatnonzero(counts >= min(rules.FEWEST_ROWS_FOR_OVERLAP, np.sort(counts)[-2]))
        order = sizeable[np.argsort(association.means[sizeable, component], kind="stable")]
        relation |= {
            "lowest": levels[order[0]],
            "highest": levels[order[-1]],
            "of_all": len(order) == len(levels),
        }
    return relation


def _relations(analysis: Analysis, association: Association) -> tuple[list[int], dict[str, Any] | None]:
    """The shown components that a column relates to, and a later one if it shows the column better."""
    shown = [component for component in association.real if component < analysis.shown]
    best = association.explained[shown].max(initial=rules.LATER_EFFECT)
    later = [component for component in association.real if association.explained[component] > best]
    return shown, _relation(analysis, association, later)


def _telling_variable(analysis: Analysis, association: Association) -> dict[str, Any] | None:
    """A variable that shows the groups far better than any component shown."""
    assert analysis.rows.variable_effects is not None
    effects, p_values = analysis.rows.variable_effects
    at = int(effects.argmax())
    better = effects[at] >= association.explained[: analysis.shown].max() + rules.LATER_EFFECT
    certain = p_values[at] * len(effects) <= rules.SINGLE_VARIABLE_LEVEL
    return {"name": analysis.variables[at], "eta2": effects[at]} if better and certain else None


def _separation(analysis: Analysis) -> Finding:
    association, levels = analysis.rows.associations[0], analysis.levels
    shown, later = _relations(analysis, association)
    sizeable = analysis.rows.group_sizes >= rules.FEWEST_ROWS_FOR_OVERLAP
    pairs = sorted(analysis.rows.overlaps, key=lambda overlap: -overlap.share)
    grades = {overlap.groups: overlap_grade(overlap) for overlap in pairs}
    measured = sorted({group for pair in grades for group in pair})
    apart = [
        group
        for group in measured
        if all(grade == "apart" for pair, grade in grades.items() if group in pair)
    ]
    if not shown and not any(overlap.beyond_chance for overlap in pairs):
        verdict = "alike" if pairs else "too_small"
    elif not pairs or all(grade == "uncertain" for grade in grades.values()):
        verdict = "means_differ"
    elif len(apart) == len(measured):
        verdict = "all_apart"
    elif all(grade in ("mixed", "uncertain") for grade in grades.values()):
        verdict = "shifted"
    else:
        verdict = "some_overlap"
    return found(
        "groups_compared",
        group=association.name,
        verdict=verdict,
        components=analysis.shown,
        strongest=_relation(analysis, association, shown),
        also=[_relation(analysis, association, [component]) for component in shown],
        later=later,
        variable=_telling_variable(analysis, association),
        apart=[levels[group] for group in apart],
        too_small=[levels[code] for code in np.flatnonzero(~sizeable if pairs else np.ones_like(sizeable))],
        compared=len(measured),
        not_compared=int(sizeable.sum()) - len(measured) if pairs else 0,
        grade_counts={grade: list(grades.values()).count(grade) for grade in dict.fromkeys(grades.values())},
        pairs=[
            {
                "groups": [levels[group] for group in overlap.groups],
                "overlap": overlap.share,
                "grade": grades[overlap.groups],
                "rows": overlap.rows,
                "sampled": overlap.rows < analysis.rows.group_sizes[list(overlap.groups)].sum(),
            }
            for overlap in pairs
        ],
    )


def _supplementary(analysis: Analysis, others: list[Association]) -> Finding:
    related, only_later, unrelated = [], [], []
    for association in others:
        shown, _ = _relations(analysis, association)
        if relation := _relation(analysis, association, shown):
            related.append(relation)
        elif later := _relation(analysis, association, association.real):
            only_later.append(later)
        else:
            unrelated.append(association.name)
    # A category that explains more than the group does is what a batch effect looks like.
    floor = explained_share(analysis, analysis.rows.associations[0]) if analysis.table.group else 1
    stronger = {
        other.name for other in others if other.categorical and explained_share(analysis, other) > floor
    }
    rival = next((relation for relation in related if relation["name"] in stronger), None)
    return found(
        "supplementary_compared",
        "warning" if rival else "info",
        related=related,
        only_later=only_later,
        unrelated=unrelated,
        outranks_group=rival,
    )


def _clusters(analysis: Analysis) -> Finding:
    clusters = analysis.rows.clusters
    assert clusters is not None
    if not clusters.count:
        sample = (
            clusters.rows
            if clusters.rows < analysis.table.rows_used - analysis.rows.scored.outlier_count
            else None
        )
        return found("no_clusters", sample=sample)
    described = []
    for number, (share, profile) in enumerate(zip(clusters.shares, clusters.profiles, strict=True), start=1):
        traits = np.argsort(-np.abs(profile), kind="stable")
        # The largest cluster holds the overall mean near itself, so judge each against the other rows.
        marked = traits[np.abs(profile[traits]) / (1 - share) >= rules.CLUSTER_TRAIT]
        high, low = marked[profile[marked] > 0], marked[profile[marked] < 0]
        described.append(
            {
                "number": number,
                "share": share,
                "high": named(analysis, high[:MOST_NAMED]),
                "high_count": len(high),
                "low": named(analysis, low[:MOST_NAMED]),
                "low_count": len(low),
            }
        )
    return found("clusters_found", sample=basis(analysis, analysis.rows.sample_rows), clusters=described)
