"""Each comparative sentence of a report, checked against figures computed here from the table itself."""

import html
import re
from functools import cache

import numpy as np
import pytest

from pcareport.document.compose import fragment
from pcareport.presentation.numerals import in_words
from tests.simulated import analyze, noise, table, with_gaps

CLAIMS = {}
NUMBERS = {in_words(count): count for count in range(1, 10)}


@cache
def report(seed):
    """Factors of unequal sizes and mixed signs, in unequal units, with groups along any direction."""
    rng = np.random.default_rng(seed)
    rows, variables, factors = rng.choice([40, 150, 400]), rng.choice([4, 7, 12]), rng.integers(1, 4)
    signs = rng.choice([1, 1, 1, 1, -1, 0], size=(factors, variables)) * rng.uniform(
        0.6, 1, (factors, variables)
    )
    values = rng.normal(size=(rows, factors)) * [2, 0.9, 0.5][:factors] @ signs + 0.4 * noise(
        rows, variables, seed
    )
    group = rng.integers(rng.integers(2, 6), size=rows)
    values += rng.normal(scale=rng.choice([0.2, 0.8]), size=(5, variables))[group]
    frame = table(values.to_numpy() * rng.uniform(1, 9, variables))
    frame = (with_gaps(frame, 0.1, seed) if seed % 4 == 3 else frame).assign(g=[f"G{at}" for at in group])
    results = analyze(frame, group="g")
    written = html.unescape(fragment(results, [], "", "f").markdown).replace("*", "").replace("−", "-")
    return frame, results, re.sub(r"(?m)^!\[.*", "", written)


def claim(pattern):
    return lambda check: CLAIMS.setdefault(check.__name__, (pattern, check))


def eta2(frame, scores):
    means = scores.groupby(frame.g.to_numpy()).transform("mean")
    return means.var() / scores.var()


def correlations(results, component):
    return results.correlations[f"PC{component}"]


@claim(r"groups differ most along PC(\d+), where they account for ([\d.]+)%")
def the_groups_differ_most(frame, results, component, share):
    drawn = [f"PC{at + 1}" for at in results.display.components]
    assert eta2(frame, results.scores[drawn]).idxmax() == f"PC{component}"
    assert 100 * eta2(frame, results.scores[f"PC{component}"]) == pytest.approx(float(share), abs=0.06)


@claim(r"differ most along PC(\d+).*?On average (G\d) scores highest and (G\d) lowest")
def the_highest_group(frame, results, component, highest, lowest):
    means = results.scores[f"PC{component}"].groupby(frame.g.to_numpy()).mean()
    assert (means.idxmax(), means.idxmin()) == (highest, lowest)


@claim(r"Of the groups, (G\d) lies furthest to the left on average and (G\d) furthest")
def the_leftmost_group(frame, results, left, right):
    means = results.scores["PC1"].groupby(frame.g.to_numpy()).mean()
    assert (means.idxmin(), means.idxmax()) == (left, right)


@claim(r"PC(\d+) \([\d.]+%\) is [^.]*\. g accounts for (\d+)% of it")
def a_component_shows_the_groups(frame, results, component, share):
    assert 100 * eta2(frame, results.scores[f"PC{component}"]) == pytest.approx(int(share), abs=0.51)


@claim(r"PC(\d+) \([\d.]+%\) is a contrast of ([^.]*?) against ([^.]*)\.")
def the_sides_of_a_contrast_are_opposed(frame, results, component, one, other):
    signs = [
        set(np.sign(correlations(results, component)[re.findall(r"v\d+", side)])) for side in (one, other)
    ]
    assert signs in ([{1}, {-1}], [{-1}, {1}])


@claim(r"(?m)^PC(\d+) is (?:the overall level|what)[^\n]*?\. (v\d+) \(r = [^\n]*? runs? the other way")
def what_merely_runs_the_other_way_is_weak(frame, results, component, name):
    strength = correlations(results, component).abs()
    assert strength[name] < min(0.7, strength.max())


@claim(r"(?m)^PC(\d+) is the overall level of (?:the variables|every variable but ([^.]*))[.,]")
def an_overall_level_has_one_sign(frame, results, component, left_out):
    assert np.sign(correlations(results, component).drop(re.findall(r"v\d+", left_out))).nunique() == 1


@claim(
    r"closest pair[^.]* is (v\d+) and (v\d+), with a \w+ (positive|negative) correlation \(r = (-?[\d.]+)\)"
)
def the_closest_pair(frame, results, first, second, sign, written):
    matrix = frame.drop(columns="g").corr()
    slack = 0.1 if frame.isna().any(axis=None) else 0.0051
    assert matrix.loc[first, second] == pytest.approx(float(written), abs=slack)
    assert np.abs(np.triu(matrix, 1)).max() <= abs(float(written)) + slack
    assert (float(written) > 0) == (sign == "positive")


@claim(r"run from [\d.]+ for (v\d+) to [\d.]+ for (v\d+)")
def the_range_of_spreads(frame, results, least, most):
    spreads = frame.drop(columns="g").std()
    assert (spreads.idxmin(), spreads.idxmax()) == (least, most)


@claim(r"safest for (v\d+), which has >?(\d+)% of its variation")
def the_safest_arrow(frame, results, name, share):
    held = (results.correlations[["PC1", "PC2"]] ** 2).sum(axis=1)
    assert held.idxmax() == name
    assert 100 * held.max() == pytest.approx(int(share), abs=1)


@claim(r"(\w+) components (?:matter|stand out)\. They hold ([\d.]+)%")
def the_share_held(frame, results, count, share):
    held = sum(results.to_dict()["pca"]["proportion"][: NUMBERS[count.lower()]])
    assert 100 * held == pytest.approx(float(share), abs=0.051)


@claim(r"(G\d) and (G\d) (stand apart|overlap a little|partly overlap|overlap almost entirely)")
def the_overlap_of_a_pair(frame, results, first, second, words):
    pairs = {tuple(pair["groups"]): pair["overlap"] for pair in results.to_dict()["separation"]["pairs"]}
    low, high = {"s": (0, 0.02), "p": (0.15, 0.35)}.get(
        words[0], (0.02, 0.15) if "little" in words else (0.35, 0.5)
    )
    assert low <= pairs[first, second] <= high


@pytest.mark.parametrize("name", CLAIMS)
def test_a_claim_agrees_with_the_table(name):
    pattern, check = CLAIMS[name]
    made = [
        (frame, results, *found.groups(""))
        for frame, results, written in map(report, range(32))
        for found in re.finditer(pattern, written)
    ]
    assert made, "No report makes this claim, so nothing was checked."
    for arguments in made:
        check(*arguments)


def test_no_sentence_of_the_summary_comes_again():
    for _, _, written in map(report, range(32)):
        summary, rest = written.split("## The data", 1)
        sentences = [one for one in re.split(r"(?<=\.)\s+|\n+-? ?", summary) if len(one) > 60]
        assert [one for one in sentences if one in rest] == []


def test_chance_is_judged_by_the_rows_that_a_pair_has():
    frame = noise(40, 6)
    complete = analyze(frame).finding("strongest_pair")
    rare = next(name for name in frame if name not in complete.variables)
    gappy = analyze(frame.assign(**{rare: frame[rare][:22]})).finding("strongest_pair")
    assert gappy.variables == complete.variables
    assert gappy.by_chance == pytest.approx(complete.by_chance, abs=0.06)
