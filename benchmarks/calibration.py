"""Measures the error rate of each verdict on simulated tables, and prints docs/error-rates.md.

    uv run python benchmarks/calibration.py [--seed N] [--scale FACTOR] [WORD ...]

Words choose the trials whose names contain one. The exit code is 1 if a rate is outside its target.
"""

import argparse
import os
import sys
import tempfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from simulation import (
    LOADING,
    analyze,
    blocks,
    classes,
    cut,
    dates,
    half_cut,
    labels,
    noise,
    persistent,
    with_blocks_of_gaps,
    with_gaps,
)

import pcareport
from pcareport import rules
from pcareport.findings.reading import named_terms
from pcareport.options import Options
from pcareport.plan.reader import open_table, open_with_recipe
from pcareport.stats.batch import place_batch
from pcareport.stats.summary import summarise

TRIALS = {}
PAGE = """# Error rates

Each line simulates tables with a known answer. It gives how often the [rule](methods.md) reached that
verdict, or how often an interval covered the truth. The tables are seeded and mostly normal, so real data can
do worse. With 100 tables, a rate of 5% has a standard error of two points. This command writes the page:

```sh
uv run python benchmarks/calibration.py --seed {seed} --scale {scale:g} > docs/error-rates.md
```

| Trial | Tables | Rate | Target |
|---|--:|--:|---|"""


def trial(name, repeats, low=0.0, high=1.0):
    def register(function):
        TRIALS[name] = (function, repeats, low, high)
        return function

    return register


def has(results, code):
    return results.finding(code) is not None


def flagged(results):
    return {outlier.row for outlier in results.analysis.rows.scored.outliers}


# How many components.

trial("Structure found in noise", 400, high=0.08)(lambda rng: analyze(noise(rng)).retained > 0)


@trial("Structure found in noise of unequal units, unscaled", 400, high=0.09)
def _(rng):
    values = noise(rng)
    return analyze(values * rng.lognormal(0, 1.5, values.shape[1]), scale=False).retained > 0


@trial("Structure found in noise with 25% gaps", 300, high=0.08)
def _(rng):
    return analyze(with_gaps(rng, noise(rng), 0.25)).retained > 0


@trial("Structure found in noise with gaps in blocks", 300, high=0.08)
def _(rng):
    return analyze(with_blocks_of_gaps(rng, noise(rng))).retained > 0


@trial("Structure found in independent parts of a whole, raw or after clr", 300, high=0.08)
def _(rng):
    parts = rng.lognormal(0, 0.5, (rng.choice([40, 300]), rng.choice([4, 8, 30])))
    parts *= rng.lognormal(size=parts.shape[1])
    transform = [None, "clr"][rng.integers(2)]
    return analyze(parts / parts.sum(axis=1, keepdims=True), transform=transform).retained > 0


@trial("Structure found in one spectrum plus noise, after snv", 150, high=0.1)
def _(rng):
    rows, variables = rng.choice([40, 200]), rng.choice([8, 30, 200])
    spectra = np.sin(np.linspace(0, 5, variables)) + rng.normal(0, 0.05, (rows, variables))
    return analyze(spectra * rng.lognormal(0, 0.3, (rows, 1)), transform="snv").retained > 0


@trial("Number of components right", 200, low=0.93)
def _(rng):
    sizes = [[5], [7, 3], [6, 5, 4], [9, 7, 5, 3], [25, 4]][rng.integers(5)]
    return analyze(blocks(rng, rng.choice([120, 500]), sizes)).retained == len(sizes)


@trial("Number of components right, 15% gaps", 100, low=0.9)
def _(rng):
    return analyze(with_gaps(rng, blocks(rng, 200, [6, 5, 4]), 0.15)).retained == 3


@trial("Number of components right, lognormal data", 100, low=0.85)
def _(rng):
    return analyze(np.exp(blocks(rng, 300, [6, 5, 4]))).retained == 3


def size_and_shape(rng, rows=200):
    variables = rng.choice([8, 12, 20])
    size, shape = rng.normal(size=(2, rows, 1))
    return size + 0.22 * shape * np.resize([1, -1], variables) + 0.2 * rng.normal(size=(rows, variables))


trial("Shape found behind size", 100, low=0.9)(lambda rng: analyze(size_and_shape(rng)).retained == 2)
trial("Shape found behind size, 15% gaps", 100, low=0.8)(
    lambda rng: analyze(with_gaps(rng, size_and_shape(rng), 0.15)).retained == 2
)


@trial("Number of components right, factors that correlate at 0.7", 100, low=0.85)
def _(rng):
    count = rng.integers(2, 5)
    factors = np.sqrt(0.7) * rng.normal(size=(400, 1)) + np.sqrt(0.3) * rng.normal(size=(400, count))
    return (
        analyze(0.75 * factors.repeat(4, axis=1) + 0.66 * rng.normal(size=(400, 4 * count))).retained == count
    )


@trial("A second component found behind one factor with uneven, heavy-tailed error", 200, high=0.1)
def _(rng):
    rows, variables = rng.choice([60, 400]), rng.choice([6, 12, 30])
    loadings = rng.uniform(0.4, 0.97, variables)
    common, own = (rng.standard_t(5, size=(rows, width)) for width in (1, variables))
    return analyze(common * loadings + own * np.sqrt(1 - loadings**2)).retained > 1


@trial("Two later components of one size both counted", 100, low=0.85)
def _(rng):
    return analyze(blocks(rng, 150, [10, 3, 3], 0.7)).retained == 3


@trial("A component counted behind two factors, in wide data (60 × 300)", 100, high=0.1)
def _(rng):
    return analyze(blocks(rng, 60, [200, 100], 0.6)).retained > 2


@trial("A large component that is one variable's own advised for the picture", 100, low=0.9)
def _(rng):
    large = analyze(np.c_[blocks(rng, 150, [3], 0.9), rng.normal(size=150)]).finding(
        "large_but_not_above_noise"
    )
    return large is not None and large.worth_keeping and large.variable == "v3"


# Stability.

trial("Equal components reported as tied", 200, low=0.9)(
    lambda rng: has(analyze(blocks(rng, 300, [4, 4])), "components_tied")
)
trial("Unequal components reported as tied", 200, high=0.05)(
    lambda rng: has(analyze(blocks(rng, 300, [8, 4])), "components_tied")
)


def coverage(results):
    low, high = np.sort(np.abs(results.analysis.structure.stability.correlation_intervals[:9, 0]), axis=1).T
    truth = np.sqrt((1 + 8 * LOADING**2) / 9)
    return np.mean((low <= truth) & (truth <= high))


trial("Correlation intervals cover the truth", 150, 0.91, 0.98)(
    lambda rng: coverage(analyze(blocks(rng, 150, [9, 3])))
)
trial("Correlation intervals cover the truth, 20% gaps", 150, 0.9, 0.99)(
    lambda rng: coverage(analyze(with_gaps(rng, blocks(rng, 150, [9, 3]), 0.2)))
)
trial("Correlation intervals cover the truth, 30,000 rows", 40, 0.9, 0.99)(
    lambda rng: coverage(analyze(blocks(rng, 30_000, [9, 3])))
)


@trial("Share intervals cover the truth", 300, 0.9, 0.98)
def _(rng):
    low, high = analyze(blocks(rng, 150, [9, 3])).analysis.structure.stability.proportion_intervals[0]
    return low <= (1 + 8 * LOADING**2) / 12 <= high


@trial("An unrelated variable named in PC1", 150, high=0.05)
def _(rng):
    rows = rng.choice([30, 100])
    results = analyze(np.hstack([blocks(rng, rows, [8]), rng.normal(size=(rows, 6))]))
    reading = results.finding("component_read")
    return (named_terms(results.analysis, 0) >= 8).sum() / 6 if reading else 0


@trial("Error in PC1's variance from 15% gaps, relative to filling with means", 100, high=0.4)
def _(rng):
    values = blocks(rng, 200, [7, 4])
    gappy = with_gaps(rng, values, 0.15)
    mean_filled = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)
    truth, naive = (np.linalg.eigvalsh(np.corrcoef(table.T))[-1] for table in (values, mean_filled))
    return abs(analyze(gappy).axes.variances[0] - truth) / abs(naive - truth)


# Outliers.


@trial("A clean table has any row flagged", 300, high=0.1)
def _(rng):
    return bool(flagged(analyze(blocks(rng, rng.choice([40, 100, 300, 2000]), [6, 4]))))


@trial("A clean table of 12 to 25 rows has any row flagged", 300, high=0.1)
def _(rng):
    sizes = [[2], [2, 2], [6, 4], [20, 10, 5]][rng.integers(4)]
    return bool(flagged(analyze(blocks(rng, rng.integers(12, 26), sizes))))


@trial("A clean wide table (40 × 300) has any row flagged", 100, high=0.1)
def _(rng):
    return bool(flagged(analyze(blocks(rng, 40, [200, 100]))))


@trial("Rows flagged in lognormal data", 150, high=0.005)
def _(rng):
    rows = rng.choice([60, 300, 2000])
    return len(flagged(analyze(np.exp(blocks(rng, rows, [6, 4]))))) / rows


@trial("Rows flagged in sparse counts and yes/no columns", 100, high=0.005)
def _(rng):
    latent = blocks(rng, 300, [6, 4])
    values = np.hstack([rng.poisson(np.exp(latent[:, :6] - 0.5)), latent[:, 6:] > 1.5]).astype(float)
    return len(flagged(analyze(values))) / 300


@trial("A cluster of outliers (10% to 20% of rows) found", 100, low=0.95)
def _(rng):
    values, count = blocks(rng, 200, [6, 4]), rng.integers(20, 41)
    values[:count] += 3 * rng.choice([-1, 1], 10)
    return len(flagged(analyze(values)) & set(range(1, count + 1))) / count


@trial("One value off by 6 SD found, and its variable named first", 100, low=0.95)
def _(rng):
    values, variable = blocks(rng, 200, [6, 4]), rng.integers(10)
    values[0, variable] += 6
    return any(
        row.row == 1 and row.variables[0] == variable for row in analyze(values).analysis.rows.scored.outliers
    )


@trial("One value off by 6 SD found among 30 rows", 100, low=0.8)
def _(rng):
    values = blocks(rng, 30, [6, 4])
    values[0, rng.integers(10)] += 6
    return 1 in flagged(analyze(values))


def with_tight_relation(rng, rows):
    values = blocks(rng, rows, [6, 4])
    values[:, 0] = 0.7 * (values[:, 1] + values[:, 6]) + rng.normal(0, 0.1, rows)
    return values


@trial("A row that breaks a tight relation by 1 SD flagged", 100, low=0.9)
def _(rng):
    values = with_tight_relation(rng, 200)
    values[0, 0] += 1
    return 1 in flagged(analyze(values))


@trial("A clean table with a tight relation and 5% gaps has any row flagged", 100, high=0.1)
def _(rng):
    return bool(flagged(analyze(with_gaps(rng, with_tight_relation(rng, rng.choice([60, 300])), 0.05))))


@trial("A component that two rows make said to be those rows", 100, low=0.9)
def _(rng):
    values = np.hstack([blocks(rng, 200, [6, 4]), rng.normal(size=(200, 2))])
    values[:2, -2:] += 20
    return has(analyze(values), "component_from_few_rows")


@trial("A sound component blamed on a few rows, 15 to 200 rows", 200, high=0.05)
def _(rng):
    return has(analyze(blocks(rng, rng.choice([15, 40, 200]), [6, 4, 3])), "component_from_few_rows")


@trial("A single row with a quarter of a sound component pointed out, 15 to 200 rows", 200, high=0.1)
def _(rng):
    return has(analyze(blocks(rng, rng.choice([15, 40, 200]), [6, 4])), "component_leans_on_rows")


def concentrated(rng, site):
    values = blocks(rng, 400, [6, 4])
    values[:15] += rng.normal(0, 5, (15, 10))
    return analyze(values, {"site": site}).finding("outliers_found").mostly is not None


trial("Outliers that are all in one of ten levels said to be", 100, low=0.9)(
    lambda rng: concentrated(rng, np.repeat(list("abcdefghij"), 40))
)
trial("Outliers in random levels said to be in a few", 100, high=0.02)(
    lambda rng: concentrated(rng, rng.choice(list("abcdefghij"), 400))
)


# Readings and refits.


def reading(results):
    return results.finding("component_read")


trial("Variables that share one factor said to go together", 100, low=0.95)(
    lambda rng: reading(analyze(blocks(rng, rng.choice([60, 300]), [5], 0.7))).coherent
)


def refit_holds(values, kind):
    refit = analyze(values).finding("refits_compared").of(kind)
    return refit is None or min(refit.agreement[:2]) >= rules.LEAST_AGREEMENT


trial("Refits: ranks said to change a sound pattern with one long tail", 100, high=0.1)(
    lambda rng: not refit_holds(np.c_[blocks(rng, 300, [7, 4]), rng.lognormal(0, 1.3, 300)], "ranks")
)
trial("Refits: complete rows said to change a sound pattern with 3% gaps", 100, high=0.1)(
    lambda rng: not refit_holds(with_gaps(rng, blocks(rng, 300, [7, 4]), 0.03), "complete_rows")
)


# Defects of the table.


def reports(values, *codes):
    with open_table(pd.DataFrame(values).add_prefix("v"), Options()) as source:
        return any(finding.code in codes for finding in source.table.findings)


def measurements(rng):
    return (50 + 8 * blocks(rng, rng.choice([60, 300]), [4, 3])).round(1)


def coarse_table(rng):
    """Ratings, counts or yes/no answers, in which rows and columns agree by chance."""
    sizes = [[3], [4, 2], [6, 4], [12, 8]][rng.integers(4)]
    latent = blocks(rng, rng.choice([30, 200, 2000]), sizes, rng.choice([0.5, 0.9]))
    kinds = [
        np.clip(np.round(latent + 3.4), 1, 5),
        rng.poisson(np.exp(latent - 1)),
        latent > 0.5,
        latent.round(1),
    ]
    return kinds[rng.integers(4)].astype(float)


def spectra(rng):
    bands = np.exp(-((np.linspace(0, 1, 100) - rng.random((4, 1))) ** 2) / 0.05)
    edges = np.where(np.abs(np.arange(100) - 49.5) > 46, rng.choice([1, 30]), 1)
    amounts = rng.lognormal(0, 0.3, (50, 4))
    return (amounts @ bands + edges * rng.normal(0, 0.003, (50, 100))).round(3), amounts


@trial("Defects: zeros in 2% to 8% of a measurement taken as gaps, or asked about", 100, low=0.9)
def _(rng):
    values = measurements(rng)
    values[: max(2, int(rng.uniform(0.02, 0.08) * len(values))), 0] = 0
    return reports(values, "suspected_missing_code", "possible_missing_code")


@trial("Defects: zeros of counts or zero-inflated amounts taken as gaps", 300, high=0.01)
def _(rng):
    latent = blocks(rng, rng.choice([30, 300]), [4, 3])
    amounts = rng.lognormal(3, rng.uniform(0.4, 1.5), latent.shape) * (latent > rng.uniform(-2, 0.5))
    counts = rng.poisson(rng.choice([2, 8, 40]) * np.exp(rng.uniform(0.2, 1) * latent))
    return reports([amounts.round(1), counts][rng.integers(2)], "suspected_missing_code")


@trial("Defects: a rounded total or mean set aside", 100, low=0.95)
def _(rng):
    values = measurements(rng)
    total = values[:, : rng.integers(3, 8)]
    return reports(
        np.c_[values, [total.sum(axis=1), total.mean(axis=1)][rng.integers(2)].round(1)], "totals_set_aside"
    )


@trial("Defects: a rounded logarithm or change of unit left out", 100, low=0.95)
def _(rng):
    values = measurements(rng)
    copy = [np.log(values[:, 0]), values[:, 0] / 2.54][rng.integers(2)]
    return reports(np.c_[values, copy.round(4)], "copies_set_aside")


@trial("Defects: a shifted logarithm pointed out", 100, low=0.9)
def _(rng):
    values = measurements(rng)
    copy = np.log(values[:, 0] - values[:, 0].min() + 2)
    return has(analyze(np.c_[values, copy.round(4)]), "variables_in_same_order")


@trial("Defects: a copy claimed among variables that correlate at 0.99", 200, high=0.01)
def _(rng):
    return reports(blocks(rng, rng.choice([15, 30, 200]), [6], 0.995).round(2), "copies_set_aside")


@trial("Defects: a rounded weighted score set aside", 100, low=0.95)
def _(rng):
    values = measurements(rng)
    return reports(np.c_[values, (values[:, :4] @ rng.uniform(1, 3, 4)).round()], "formulas_set_aside")


@trial("Defects: a response beside a spectrum set aside", 100, low=0.9)
def _(rng):
    values, amounts = spectra(rng)
    return reports(np.c_[80 + 5 * amounts[:, 0], values], "responses_set_aside")


@trial("Defects: a total, response or relation claimed in coarse tables or spectra", 300, high=0.01)
def _(rng):
    values = spectra(rng)[0] if rng.random() < 0.3 else coarse_table(rng)
    return reports(
        values, "totals_set_aside", "formulas_set_aside", "responses_set_aside", "linear_dependence"
    )


@trial("Defects: one duplicate row of measurements reported", 100, low=0.95)
def _(rng):
    values = measurements(rng)
    return reports(np.r_[values, values[:1]], "duplicate_rows")


trial("Defects: duplicate rows reported in coarse tables", 300, high=0.03)(
    lambda rng: reports(coarse_table(rng), "duplicate_rows")
)


def amounts(rng, factors):
    """Two amounts that are zero in the same rows, beside other variables."""
    return np.c_[np.exp(0.4 * factors) * (rng.random((300, 1)) < 0.6), blocks(rng, 300, [4])]


trial("Defects: shared zeros said to make the correlation of unrelated amounts", 100, low=0.9)(
    lambda rng: has(analyze(amounts(rng, rng.normal(size=(300, 2)))), "shared_zeros")
)
trial("Defects: shared zeros said to make the correlation of related amounts", 100, high=0.05)(
    lambda rng: has(analyze(amounts(rng, blocks(rng, 300, [2]))), "shared_zeros")
)


@trial("Defects: the same order claimed in coarse tables", 200, high=0.02)
def _(rng):
    values = coarse_table(rng)
    return has(analyze(values[:, np.ptp(values, axis=0) > 0]), "variables_in_same_order")


trial("Defects: a rating or a count taken for a counter of visits", 300, high=0.01)(
    lambda rng: reports(
        np.c_[blocks(rng, rows := rng.choice([32, 60]), [2]), rng.integers(0, 3, (rows, 3))],
        "coded_columns",
        "numbers_set_aside",
    )
)


def gaps_called_uneven(rng, share):
    values, group = with_gaps(rng, blocks(rng, 200, [6]), 0.05), labels(rng, 200, 6)
    values[(group == "a") & (rng.random(200) < share), 0] = np.nan
    return analyze(values, {"g": group}).finding("values_imputed").uneven is not None


trial("Defects: random gaps said to crowd into a level", 200, high=0.05)(
    lambda rng: gaps_called_uneven(rng, 0)
)
trial("Defects: gaps in half of a level's rows pointed out", 100, low=0.9)(
    lambda rng: gaps_called_uneven(rng, 0.5)
)


def score_set_aside(values, score):
    with open_table(pd.DataFrame(values).add_prefix("v").assign(score=score), Options()) as source:
        return "score" not in source.table.recipe.variables


trial("Defects: a score of weighted parts set aside", 100, low=0.9)(
    lambda rng: score_set_aside(values := measurements(rng), (values @ rng.uniform(1, 3, 7)).round())
)
trial("Defects: a score that is one more measurement set aside", 100, high=0.01)(
    lambda rng: score_set_aside((values := blocks(rng, 30, [7], 0.97))[:, 1:], values[:, 0])
)


# Groups and clusters.


def said_to_differ(results):
    codes = ("groups_differ", "outcome_rate", "groups_in_units", "groups_on_small_component", "groups_apart")
    return any(has(results, code) for code in codes)


@trial("A random group said to differ", 300, high=0.08)
def _(rng):
    rows = rng.choice([24, 100, 400])
    results = analyze(blocks(rng, rows, [6, 4]), {"g": labels(rng, rows, rng.choice([2, 3, 4]))}, group="g")
    return said_to_differ(results)


@trial("Overlap of like groups of unequal size, on average", 100, low=0.44, high=0.5)
def _(rng):
    group = rng.permutation(np.repeat(["a", "b"], [50, 50 * rng.integers(2, 7)]))
    results = analyze(blocks(rng, len(group), [3, 3]), {"g": group}, group="g")
    return results.analysis.rows.overlaps[0].share


@trial("Groups of 5 to 25 rows, 1.5 SD apart, said to overlap almost entirely", 200, high=0.05)
def _(rng):
    group = np.repeat(["a", "b"], rng.integers(5, 26, 2))
    factors = rng.normal(size=(len(group), 2)) + np.outer(group == "a", [1.5, 0])
    results = analyze(blocks(rng, len(group), [6, 4], 0.95, factors), {"g": group}, group="g")
    return any(pair.grade == "mixed" for pair in results.finding("groups_compared").pairs)


def taken_for_ranges(values, group):
    return analyze(values, {"g": np.where(group, "a", "b")}, group="g").analysis.associations[0].split


@trial("Groups cut from a variable taken for its ranges", 100, low=0.85)
def _(rng):
    values = blocks(rng, 200, [5])
    return taken_for_ranges(values, values[:, 0] > rng.uniform(-0.7, 0.7))


@trial("Groups 4 to 7 SD apart taken for ranges of a variable", 200, high=0.03)
def _(rng):
    values, group = blocks(rng, 200, [5]), rng.random(200) < 0.5
    values[:, 0] += rng.uniform(4, 7) * group
    return taken_for_ranges(values, group)


@trial("Any of six random columns said to relate", 200, high=0.08)
def _(rng):
    columns = {f"c{count}": labels(rng, 100, count) for count in (2, 3, 5)}
    columns |= {f"n{index}": rng.lognormal(size=100) for index in range(3)}
    results = analyze(np.exp(blocks(rng, 100, [6, 4])), columns, supplementary=list(columns))
    return any(association.real for association in results.analysis.associations)


@trial("A group one SD apart on a factor said to differ", 100, low=0.9)
def _(rng):
    group = labels(rng, 100, 2)
    factors = rng.normal(size=(100, 2)) + np.outer(group == "a", [1, 0])
    results = analyze(blocks(rng, 100, [6, 4], factors=factors), {"g": group}, group="g")
    return said_to_differ(results)


def clusters_in(draw):
    def run(rng):
        rows, sizes = rng.choice([40, 150, 600]), [[6], [6, 4], [6, 5, 4]][rng.integers(3)]
        return has(analyze(draw(rng, rows, sizes)), "clusters_found")

    return run


trial("Clusters found in one normal cloud", 200, high=0.05)(clusters_in(blocks))
trial("Clusters found in one lognormal cloud", 200, high=0.05)(
    clusters_in(lambda *shape: np.exp(blocks(*shape)))
)
trial("Clusters found in one flat cloud", 200, high=0.08)(
    clusters_in(lambda rng, n, sizes: blocks(rng, n, sizes, 0.95, rng.uniform(-1.7, 1.7, (n, len(sizes)))))
)
trial("Clusters found in one cloud of 1 to 5 ratings", 200, high=0.05)(
    clusters_in(lambda *shape: np.clip(np.round(blocks(*shape) + 3.4), 1, 5))
)


@trial("Three clusters 5 SD apart found", 100, low=0.9)
def _(rng):
    centres = np.array([[0, 0], [5, 0], [2.5, 4.33]])[rng.integers(3, size=200)]
    values = np.repeat(centres + rng.normal(size=(200, 2)), [6, 4], axis=1) + rng.normal(size=(200, 10))
    return analyze(values).analysis.rows.clusters.count == 3


@trial("Two elongated clusters, side by side, found", 100, low=0.9)
def _(rng):
    length, side = rng.normal(size=200), rng.choice([-0.3, 0.3], 200) + rng.normal(0, 0.1, 200)
    factors = np.column_stack([length + side, length - side])
    return has(analyze(blocks(rng, 200, [5, 5], 0.995, factors), components=2), "clusters_found")


trial("Clusters found in one cloud, on eight components", 100, high=0.05)(
    lambda rng: has(
        analyze(np.exp(rng.uniform(0.05, 1) * blocks(rng, rng.choice([90, 400]), [6, 4])), components=8),
        "clusters_found",
    )
)


@trial("Groups that lie on a small component said to stand apart", 100, low=0.9)
def _(rng):
    values, kind = blocks(rng, 200, [6, 4], 0.97), labels(rng, 200, 2)
    values[:, :6] += 0.35 * np.outer(np.where(kind == "a", 1, -1), np.resize([1, -1], 6))
    return analyze(values, {"kind": kind}, group="kind").analysis.rows.overlaps[0].share <= 0.02


@trial("Random groups of 5 to 50 rows said to separate, or drawn on a later component", 300, high=0.05)
def _(rng):
    count = rng.integers(2, 5)
    rows = count * rng.choice([5, 10, 50])
    results = analyze(blocks(rng, rows, [6, 4]), {"kind": labels(rng, rows, count)}, group="kind")
    return results.display.plane != (0, 1) or any(one.beyond_chance for one in results.analysis.rows.overlaps)


# Drift.


def drifted(before, after):
    """The variables that the drift finding names."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        model.write_text(analyze(before).model.to_json(), encoding="utf-8")
        finding = analyze(after, baseline=model).finding("drift")
    return finding.evidence["variables"] if finding else []


def false_alarm(shape, rows=300):
    return lambda rng: bool(
        drifted(shape(rng, blocks(rng, 300, [6, 4])), shape(rng, blocks(rng, rows, [6, 4])))
    )


trial("Drift alarm between like batches", 300, high=0.05)(false_alarm(lambda _, values: values))
trial("Drift alarm between like lognormal batches", 300, high=0.05)(
    false_alarm(lambda _, values: np.exp(values))
)
trial("Drift alarm between like batches with 15% gaps", 150, high=0.05)(
    false_alarm(lambda rng, values: with_gaps(rng, values, 0.15))
)
trial("Drift alarm on a like batch of 20 lognormal rows", 200, high=0.08)(
    false_alarm(lambda _, values: np.exp(values), rows=20)
)


def shifted(rng, values, variable):
    values[:, variable] += 0.6 * values[:, variable].std()


def unlinked(rng, values, variable):
    values[:, variable] = rng.permutation(values[:, variable])


def detection(change, shape=lambda values: values, alone=False):
    def run(rng):
        after, variable = shape(blocks(rng, 300, [6, 4])), rng.integers(10)
        change(rng, after, variable)
        named = drifted(shape(blocks(rng, 300, [6, 4])), after)
        return named == [f"v{variable}"] if alone else f"v{variable}" in named

    return run


trial("Drift: a 0.6 SD shift detected", 200, low=0.9)(detection(shifted))
trial("Drift: a 0.6 SD shift detected, and no other variable named", 200, low=0.9)(
    detection(shifted, alone=True)
)
trial("Drift: a 0.6 SD shift detected in lognormal data", 200, low=0.9)(detection(shifted, np.exp))
trial("Drift: a lost correlation detected", 200, low=0.9)(detection(unlinked))
trial("Drift: a lost correlation detected, and no other variable named", 200, low=0.9)(
    detection(unlinked, alone=True)
)
trial("Drift: a lost correlation detected in lognormal data", 200, low=0.8)(detection(unlinked, np.exp))


@trial("Drift: two variables that change partners named, and no other", 200, low=0.9)
def _(rng):
    return drifted(blocks(rng, 300, [6, 4]), blocks(rng, 300, [4, 6])) == ["v4", "v5"]


# Categories.


def unrelated(rng):
    return rng.normal(size=(rng.choice([40, 150, 600]), rng.choice([3, 8, 20])))


def two_level(values):
    return np.where(values > 0.3, "y", "n").astype(object)


trial("Categories: structure found in noise", 300, high=0.08)(
    lambda rng: analyze(cut(rng, unrelated(rng))).retained > 0
)
trial("Categories: structure found in noise with 15% gaps", 200, high=0.09)(
    lambda rng: analyze(with_gaps(rng, cut(rng, unrelated(rng)), 0.15)).retained > 0
)
trial("Categories: structure found in mixed noise", 200, high=0.09)(
    lambda rng: analyze(half_cut(rng, unrelated(rng))).retained > 0
)
trial("Categories: two or three factors counted right in yes/no items", 100, low=0.9)(
    lambda rng: (
        analyze(two_level(blocks(rng, 400, sizes := [6, 5, 4][: rng.integers(2, 4)]))).retained == len(sizes)
    )
)


@trial("Categories: 2 to 4 latent classes give one component fewer", 100, low=0.9)
def _(rng):
    count = rng.integers(2, 5)
    return analyze(classes(rng, 300, count, 8)).retained == count - 1


@trial("Categories: the same with 15% gaps", 60, low=0.85)
def _(rng):
    count = rng.integers(2, 5)
    return analyze(with_gaps(rng, classes(rng, 300, count, 8), 0.15)).retained == count - 1


@trial("Categories: two factors in mixed data counted right, or with their arches", 100, low=0.9)
def _(rng):
    return 2 <= analyze(half_cut(rng, blocks(rng, 300, [6, 4]))).retained <= 4


@trial("Categories: the interval of a level's correlation covers it", 100, low=0.9, high=0.99)
def _(rng):
    truth = analyze(two_level(blocks(np.random.default_rng(0), 20_000, [6]))).axes.correlations[:, 0]
    results = analyze(two_level(blocks(rng, 200, [6])))
    low, high = results.analysis.structure.stability.correlation_intervals[:, 0].T
    truth = truth * np.sign(truth @ results.axes.correlations[:, 0])
    return np.mean((low <= truth) & (truth <= high))


trial("Categories: a clean table has any outlier", 200, high=0.1)(
    lambda rng: has(
        analyze([cut, half_cut][rng.integers(2)](rng, blocks(rng, rng.choice([60, 400]), [6, 4]))),
        "outliers_found",
    )
)


@trial("Categories: a number 7 SD out in mixed data flagged", 100, low=0.85)
def _(rng):
    values = blocks(rng, 200, [6, 4])
    values[0, 0] = 7
    return 1 in flagged(analyze(half_cut(rng, values)))


trial("Categories: clusters found in one cloud", 150, high=0.08)(
    lambda rng: has(
        analyze(
            [cut, half_cut][rng.integers(2)](rng, blocks(rng, 300, [[5], [6, 4], [12]][rng.integers(3)], 0.7))
        ),
        "clusters_found",
    )
)
trial("Categories: three latent classes found as clusters", 60, low=0.8)(
    lambda rng: has(analyze(classes(rng, 300, 3, 12, 0.65)), "clusters_found")
)
trial("Categories: drift alarm between like batches", 150, high=0.05)(
    lambda rng: bool(drifted(*np.split(cut(rng, blocks(rng, 600, [6, 4])), 2)))
)


@trial("Categories: a level that gains 20 points detected", 100, low=0.9)
def _(rng):
    before, after = np.split(two_level(blocks(rng, 600, [6, 4])), 2)
    after[rng.random(300) < 0.33, 0] = "y"
    return "v0" in drifted(before, after)


@trial("Matrix: structure found in the correlations of noise", 200, high=0.09)
def _(rng):
    values = pd.DataFrame(rng.normal(size=(rng.choice([40, 300]), rng.choice([4, 12])))).add_prefix("v")
    return pcareport.analyze(values.corr(), observations=len(values)).retained > 0


# Time.


def in_time(values, units=1, step="D", **others):
    return analyze(values, dates(len(values), units, step) | others, supplementary=list(others))


def walks(rng, rows=300, memory=1, units=1):
    return persistent(rng.normal(size=(rows, 6)), memory, units)


def seasons(rng):
    angles = np.arange(144)[:, None] * np.pi / 6 + rng.uniform(0, 2 * np.pi, 6)
    return in_time(2 * np.sin(angles) + walks(rng, 144, 0.5), step="MS")


def uneven(rng):
    kept = np.sort(rng.choice(3000, 300, replace=False))
    return analyze(walks(rng, 3000)[kept], {"date": dates(3000)["date"][kept]})


def panel(rng, units=None):
    units = units or rng.choice([10, 30, 100])
    return walks(rng, 300, 0.6, units) + rng.normal(size=(units, 6)).repeat(300 // units, axis=0), units


def related(results):
    return any(association.real for association in results.analysis.associations[:1])


for name, analysed in {
    "random walks": lambda rng: in_time(walks(rng)),
    "random walks of 30 rows": lambda rng: in_time(walks(rng, 30)),
    "random walks with 10% gaps": lambda rng: in_time(with_gaps(rng, walks(rng), 0.1)),
    "AR(1) series at 0.4 to 0.95": lambda rng: in_time(walks(rng, memory=rng.uniform(0.4, 0.95))),
    "random walks, 30 rows by 100": lambda rng: in_time(rng.normal(size=(30, 100)).cumsum(axis=0)),
    "random walks at uneven times": uneven,
    "panels of 3-step random walks": lambda rng: in_time(walks(rng, units=100), 100),
    "seasonal series": seasons,
    "panels": lambda rng: in_time(*panel(rng)),
}.items():
    trial(f"Time: structure found in unrelated {name}", 100, high=0.12)(
        lambda rng, analysed=analysed: analysed(rng).retained > 0
    )

trial("Time: dependence found in AR(1) series at 0.5", 100, low=0.95)(
    lambda rng: has(in_time(walks(rng, 100, 0.5)), "serial_dependence")
)
trial("Time: dependence found in dated independent rows", 200, high=0.05)(
    lambda rng: has(in_time(noise(rng)), "serial_dependence")
)
trial("Time: dependence found in a sorted file without dates", 20, high=0.001)(
    lambda rng: has(analyze(np.sort(blocks(rng, 300, [6]), axis=0)), "serial_dependence")
)
trial("Time: number of components right in related series", 100, low=0.85)(
    lambda rng: in_time(persistent(blocks(rng, 300, [6, 4]), rng.choice([0.6, 1]))).retained == 2
)
trial("Time: one component found in a persistent factor under independent noise", 100, low=0.85)(
    lambda rng: in_time(blocks(rng, 300, [6], factors=0.44 * walks(rng, 300, 0.9)[:, :1])).retained == 1
)
trial("Time: a pattern only between 30 units found", 100, low=0.85)(
    lambda rng: in_time(blocks(rng, 30, [6]).repeat(10, axis=0) + 0.5 * walks(rng, 300, 0), 30).retained == 1
)


@trial("Time: a pattern within units found beside traits that never change", 100, low=0.9)
def _(rng):
    changing = blocks(rng, 600, [3], 0.6) + rng.normal(size=(120, 3)).repeat(5, axis=0)
    found = in_time(np.c_[changing, rng.normal(30, 5, (120, 4)).repeat(5, axis=0)], 120).finding(
        "changes_related"
    )
    return found is not None and found.in_changes == 1


trial("Time: a pair of random walks said to correlate beyond chance", 100, high=0.1)(
    lambda rng: in_time(walks(rng)).finding("strongest_pair").stands_alone
)
trial("Time: eras of random walks said to differ", 100, high=0.1)(
    lambda rng: related(in_time(walks(rng), era=np.repeat(list("abc"), 100)))
)
trial("Time: a supplementary random walk said to relate", 100, high=0.1)(
    lambda rng: related(in_time(walks(rng), other=rng.normal(size=300).cumsum()))
)


def arms_differ(rng, shift):
    values, arm = panel(rng, 30)[0], labels(rng, 30, 2).repeat(10)
    results = in_time(values + shift * (arm == "a")[:, None], 30, arm=arm)
    return any(one.real for one in results.analysis.associations if one.name == "arm")


trial("Time: a random group of units said to differ", 100, high=0.1)(lambda rng: arms_differ(rng, 0))
trial("Time: a shifted group of units said to differ", 100, low=0.9)(lambda rng: arms_differ(rng, 1.5))


@trial("Time: a random treatment within pairs said to differ", 100, high=0.1)
def _(rng):
    values = blocks(rng, 60, [5]).repeat(2, axis=0) + 0.5 * blocks(rng, 120, [5])
    others = {"id": np.arange(120) // 2 + 1, "g": rng.permuted(np.tile(["a", "b"], (60, 1)), axis=1).ravel()}
    return related(analyze(values, others, group="g"))


@trial("Time: correlation intervals cover the truth, AR(1) at 0.8", 100, low=0.85, high=0.99)
def _(rng):
    stability = in_time(persistent(blocks(rng, 600, [8, 3]), 0.8)).analysis.structure.stability
    low, high = np.sort(np.abs(stability.correlation_intervals[:8, 0]), axis=1).T
    truth = np.sqrt((1 + 7 * LOADING**2) / 8)
    return np.mean((low <= truth) & (truth <= high))


# Weights, transforms and single rows.


def weighted(rng, values):
    weights = rng.lognormal(0, rng.choice([0.4, 1]), len(values))
    return analyze(values, {"w": weights}, weights="w")


trial("Weights: structure found in noise", 300, high=0.09)(lambda rng: weighted(rng, noise(rng)).retained > 0)
trial("Weights: number of components right", 100, low=0.9)(
    lambda rng: weighted(rng, blocks(rng, 400, [6, 5, 4])).retained == 3
)
trial("Weights: correlation intervals cover the truth", 150, low=0.88, high=0.99)(
    lambda rng: coverage(weighted(rng, blocks(rng, 300, [9, 3])))
)


@trial("Weights: a random group said to differ", 200, high=0.08)
def _(rng):
    others = {"w": rng.lognormal(0, 1, 300), "group": labels(rng, 300, 3)}
    return bool(analyze(blocks(rng, 300, [6, 4]), others, weights="w").analysis.associations[0].real)


@trial("Transforms: structure found in one spectrum plus noise, after a filter or msc", 150, high=0.1)
def _(rng):
    rows, variables = rng.choice([40, 200]), rng.choice([30, 120])
    spectra = np.sin(np.linspace(0, 5, variables)) + rng.normal(0, 0.05, (rows, variables))
    chain = [["savgol"], ["deriv1"], ["deriv2"], ["msc"], ["snv", "deriv1"]][rng.integers(5)]
    return analyze(spectra, transform=chain, scale=False).retained > 0


@trial("Transforms: structure found in independent counts, after hellinger", 200, high=0.1)
def _(rng):
    means = rng.lognormal(0.7, 0.7, rng.choice([12, 40]))
    counts = rng.poisson(means, (rng.choice([30, 150]), len(means)))
    return analyze(counts, transform="hellinger", scale=False).retained > 0


def new_rows_flagged(rng, rows, fault=0):
    values = blocks(rng, rows + 500, [6, 4])
    values[rows:, 0] += fault
    new = pd.DataFrame(values[rows:]).add_prefix("v")
    return analyze(values[:rows]).model.project(new)["outlier"].mean()


for rows in (20, 50, 300):
    trial(f"Monitoring: a normal new row flagged, baseline of {rows} rows", 100, high=0.01)(
        lambda rng, rows=rows: new_rows_flagged(rng, rows)
    )
    trial(f"Monitoring: a new row with one value 5 SD off flagged, baseline of {rows} rows", 100, low=0.5)(
        lambda rng, rows=rows: new_rows_flagged(rng, rows, 5)
    )


def fails(baseline, values):
    """As `has_outliers`, without the cost of the batch's own components."""
    options, frame = Options(), pd.DataFrame(values).add_prefix("v")
    with open_with_recipe(frame, baseline.recipe, options, every_row=False) as source:
        return place_batch(source, summarise(source, 0), baseline, options).drift.alarm.reason is not None


def alarms(rng, kind, rows, batch, fault=0):
    """The share of five batches that fail --fail-on-outliers. The fault is in one value, in SD."""
    values = blocks(rng, rows + 5 * batch, [6, 4])
    if kind == "t(4)":
        values = rng.normal(size=(len(values), 1)) + rng.standard_t(4, values.shape)
    values = np.exp(values) if kind == "lognormal" else values
    values[rows::batch, 0] += fault * values[:, 0].std()
    baseline = analyze(values[:rows]).analysis.model
    return np.mean([fails(baseline, one) for one in np.split(values[rows:], 5)])


for kind in ("normal", "t(4)", "lognormal"):
    for rows, batch in ((50, 50), (300, 100), (3000, 150), (300, 1000)):
        trial(f"Outlier alarm: a like {kind} batch of {batch} rows, baseline of {rows}", 40, high=0.15)(
            lambda rng, case=(kind, rows, batch): alarms(rng, *case)
        )
    trial(f"Outlier alarm: one value 100 SD off in 1000 {kind} rows, baseline of 300", 20, low=0.8)(
        lambda rng, kind=kind: alarms(rng, kind, 300, 1000, 100)
    )
trial("Outlier alarm: one value 6 SD off in 100 normal rows, baseline of 300", 40, low=0.8)(
    lambda rng: alarms(rng, "normal", 300, 100, 6)
)


def run(name, seed, repeat):
    return float(TRIALS[name][0](np.random.default_rng([seed, zlib.crc32(name.encode()), repeat])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of repeats")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    missed = 0
    print(PAGE.format(seed=arguments.seed, scale=arguments.scale))
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for name, (_, repeats, low, high) in TRIALS.items():
            if arguments.words and not any(word.casefold() in name.casefold() for word in arguments.words):
                continue
            count = max(round(repeats * arguments.scale), 1)
            rate = np.mean(list(pool.map(run, [name] * count, [arguments.seed] * count, range(count))))
            target = (
                f"at most {high:.1%}"
                if not low
                else f"at least {low:.1%}"
                if high == 1
                else f"{low:.1%} to {high:.1%}"
            )
            verdict = "" if low <= rate <= high else " (missed)"
            missed += bool(verdict)
            print(f"| {name} | {count} | {rate:.1%} | {target.replace('.0%', '%')}{verdict} |", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
