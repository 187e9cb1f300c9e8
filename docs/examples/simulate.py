"""Writes the simulated tables of docs/recipes.md, beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd


def questionnaire(rng, people=400):
    """Three related attitudes, five items each. The last item of each is worded the other way round."""
    attitudes = rng.multivariate_normal(np.zeros(3), 0.35 + 0.65 * np.eye(3), people)
    loadings = np.tile([0.8, 0.75, 0.7, 0.6, -0.65], 3)
    answers = attitudes.repeat(5, axis=1) * loadings + rng.normal(size=(people, 15)) * np.sqrt(
        1 - loadings**2
    )
    names = [f"{topic}{number}" for topic in ("trust", "ease", "value") for number in range(1, 6)]
    table = pd.DataFrame((3 + 1.1 * answers).round().clip(1, 5).astype(int), columns=names)
    age = (45 + 12 * rng.normal(size=people) + 5 * attitudes[:, 0]).round().clip(18, 90).astype(int)
    weight = np.select([age < 35, age < 60], [1.9, 0.9], 0.55) * rng.uniform(0.8, 1.2, people)
    return table.assign(age=age, sampling_weight=weight.round(3))


def spectra(rng, samples=48):
    """Three constituents, seen through scatter and an offset."""
    wavelengths = np.arange(1100, 1700, 5)
    bands = np.exp(-(((wavelengths - np.array([[1210], [1450], [1560]])) / [[35], [55], [45]]) ** 2))
    amounts = rng.normal([0.5, 0.8, 0.4], [0.05, 0.05, 0.025], (samples, 3))
    pure = 0.3 + (wavelengths - 1100) / 2000 + amounts @ bands
    seen = pure * rng.normal(1, 0.08, (samples, 1)) + rng.normal(0, 0.08, (samples, 1))
    table = pd.DataFrame(
        (seen + rng.normal(0, 0.001, seen.shape)).round(4), columns=[f"{nm} nm" for nm in wavelengths]
    )
    table.insert(0, "sample", [f"meal{at:02}" for at in range(1, samples + 1)])
    return table.assign(fat=(20 * amounts[:, 0] + rng.normal(0, 0.15, samples)).round(1))


def meadow(rng, plots=36, species=24):
    """Each species has its best moisture and acidity. Slope has no effect."""
    place, best = rng.uniform(-1, 1, (plots, 2)), rng.uniform(-1.3, 1.3, (species, 2))
    distances = (((place[:, None] - best) / [0.7, 1.0]) ** 2).sum(axis=2)
    counts = rng.poisson(rng.lognormal(2.2, 0.6, species) * np.exp(-distances))
    index = pd.Index([f"plot{at:02}" for at in range(1, plots + 1)], name="plot")
    sites = {
        "moisture": (40 + 15 * place[:, 0] + rng.normal(0, 2, plots)).round(1),
        "pH": (6 + place[:, 1] + rng.normal(0, 0.2, plots)).round(2),
        "slope": rng.uniform(0, 12, plots).round(1),
    }
    names = [f"sp{at:02}" for at in range(1, species + 1)]
    return pd.DataFrame(counts, index, names).reset_index(), pd.DataFrame(sites, index).reset_index()


def reads(rng, genes=400, samples=12):
    """A treatment changes one gene in five, and the depth of sequencing varies far more."""
    treated = np.arange(samples) % 2
    effects = rng.normal(0, 1, (genes, 1)) * (rng.random((genes, 1)) < 0.2)
    means = rng.lognormal(5, 1.3, (genes, 1)) * np.exp(effects * treated) * rng.lognormal(0, 0.7, samples)
    names = [f"lib{at:02}" for at in range(1, samples + 1)]
    counts = pd.DataFrame(rng.poisson(means * rng.gamma(30, 1 / 30, means.shape)), columns=names)
    counts.insert(0, "gene", [f"gene{at:03}" for at in range(1, genes + 1)])
    return counts, pd.DataFrame({"sample": names, "treatment": np.where(treated, "treated", "control")})


def process(rng, hours=324):
    """Two things drive six sensors. On the last day, one reading of pressure breaks away."""
    drivers = np.array([[1, 0.9, 0.8, 0, 0, 0.4], [0, 0.1, 0, 1, 0.9, 0.5]])
    values = rng.normal(size=(hours, 2)) @ drivers + 0.3 * rng.normal(size=(hours, 6))
    values[-9, 2] += 4
    names = ["inlet_temp", "outlet_temp", "pressure", "flow", "level", "valve"]
    table = pd.DataFrame(
        (values * [2, 3, 0.1, 10, 1, 5] + [180, 165, 2, 300, 40, 60]).round(2), columns=names
    )
    table.insert(
        0, "time", pd.date_range("2026-03-01 12:00", periods=hours, freq="h").strftime("%Y-%m-%d %H:%M")
    )
    return table[:-24], table[-24:]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    names = ["survey", "spectra", "species", "plots", "counts", "samples", "reference", "today"]
    tables = questionnaire(rng), spectra(rng), *meadow(rng), *reads(rng), *process(rng)
    for name, table in zip(names, tables, strict=True):
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")
