"""Tables whose rows have no order."""

import numpy as np
import pandas as pd

from tests.claims.tables import choice, factors, frame, graded, items, named, table


@table(12)
def cross_section(rng):
    """Factors of unequal sizes and mixed signs, in unequal units, with groups along any direction."""
    rows, width, count = rng.choice([30, 90, 250]), rng.choice([4, 7, 12]), rng.integers(1, 4)
    pattern = rng.choice([1, 1, 1, -1, 0], (count, width)) * rng.uniform(0.6, 1, (count, width))
    hidden = rng.normal(size=(rows, count))
    group = rng.integers(rng.integers(2, 6), size=rows)
    values = hidden * [2, 1.1, 0.7][:count] @ pattern + 0.5 * rng.normal(size=(rows, width))
    values += rng.normal(scale=rng.choice([0.1, 0.8, 2]), size=(5, width))[group]
    data = frame((values + 20) * rng.uniform(1, 9, width))
    data = data.mask(rng.random(data.shape) < rng.choice([0, 0, 0.06]))
    return data.assign(
        model=named(rows),
        maker=np.array(["Arno", "Bell", "Cato", "Dune", "Esk"])[group],
        sold=np.where(hidden[:, 0] + rng.normal(size=rows) > 0, "yes", "no"),
        rating=(hidden[:, -1] + rng.normal(size=rows)).round(2),
    ), {"supplementary": ["rating", "sold"]}


@table()
def a_small_group_between_tied_ones(rng):
    sizes = {"Arno": 60, "Bell": 60, "Cato": 60, "Dune": 3}
    maker = pd.Series(np.repeat(list(sizes), list(sizes.values())))
    data = factors(rng, 183, [4])
    data -= data.groupby(maker).transform("mean")
    return data.add(maker.map({"Arno": 50, "Dune": 50.2, "Bell": 50.4, "Cato": 70}), axis=0).assign(
        maker=maker
    )


@table(2)
def skewed(rng):
    size = rng.normal(size=(150, 1))
    amounts = np.exp(7 + 1.2 * size + 0.35 * rng.normal(size=(150, 4))).round()
    data = frame(amounts, ["people", "shops", "cars", "jobs"]).join(factors(rng, 150, [2]))
    return data.assign(town=named(150)), {"transform": "none"} if size[0] > 0.2 else {}


@table()
def bodies(rng):
    """Large species are slender, though within each one depth rises with length."""
    species, size = rng.integers(3, size=180), rng.normal(size=(180, 1))
    values = 30 + species[:, None] * [6, 6, 6, -4] + size + 0.6 * rng.normal(size=(180, 4))
    return frame(values, ["length", "span", "mass", "depth"]).assign(species=np.array(list("ABC"))[species])


@table()
def unrelated_within_groups(rng):
    kind = rng.integers(3, size=150)
    return frame(30 + 3 * kind[:, None] + rng.normal(size=(150, 4))).assign(kind=np.array(list("ABC"))[kind])


@table()
def shells(rng):
    values = 30 + 4 * rng.normal(size=(100, 1)) + 0.5 * rng.normal(size=(100, 4))
    return frame(values, ["length", "width", "height", "weight"])


@table()
def batches(rng):
    plate = rng.integers(3, size=120)
    values = 20 + 1.5 * plate[:, None] + rng.normal(size=(120, 5))
    data = frame(values).assign(arm=choice(rng, "drug placebo", 120), batch=np.array(list("PQR"))[plate])
    return data, {"group": "arm"}


@table()
def groups_on_a_sliver(rng):
    data, kind = factors(rng, 200, [6], 0.95), rng.integers(2, size=200)
    data[["price", "speed"]] += np.outer(kind, [4, -4])
    return data.assign(kind=np.array(["old", "new"])[kind])


@table()
def groups_cut_from_a_variable(rng):
    data = factors(rng, 240)
    return data.assign(band=pd.qcut(data.price, 3, ["cheap", "middling", "dear"]))


@table(3)
def weighted(rng):
    data = factors(rng, 150)
    kind = np.where(data.price + rng.normal(0, 6, 150) > 50, "town", "village")
    weights = rng.lognormal(0, rng.choice([0.4, 0.4, 1.8]), 150).round(3) + 0.01
    return data.assign(kind=kind, pw=weights * (np.arange(150) > 2)), {"weights": "pw"}


@table()
def a_few_heavy_weights(rng):
    return factors(rng, 200).assign(pw=np.where(np.arange(200) < 25, 50.5, 0.5)), {"weights": "pw"}


@table(4)
def faint(rng):
    return factors(rng, 80, [6], rng.choice([0, 0.3, 0.35]))


@table()
def real_but_slight(rng):
    return factors(rng, 5000, [4, 4], np.repeat([0.8, 0.25], 4)), {"components": 2}


@table(2)
def loose(rng):
    return factors(rng, 200, [3, 1, 1, 1, 1, 1], 0.7)


@table()
def one_variable_apart(rng):
    return factors(rng, 100, [3, 1], 0.9)


@table()
def hidden_by_units(rng):
    return factors(rng, 200, [4, *[1] * 6]) * ([1] * 4 + [50] * 6), {"scale": False}


@table()
def one_wild_row(rng):
    data = factors(rng, 60, [5], 0)
    data.iloc[7] += 150
    return data


@table(2)
def wild_rows(rng):
    data = factors(rng, 100, [4, 1, 1, 1])
    data.iloc[[3, 9], 4:] += 120
    return data.assign(model=named(100))


@table()
def a_leaning_component(rng):
    data = factors(rng, 60, [5])
    data.iloc[3] += 90
    return data


@table()
def a_fragile_component(rng):
    data = factors(rng, 300, [4, 1, 1, 1, 1])
    data.iloc[:13, 4:] += rng.choice([-1, 1], (13, 1)) * 32
    return data, {"transform": "none"}


@table()
def seven_rows(rng):
    return factors(rng, 7, [5], 0.98)


@table(3)
def rotated(rng):
    data = factors(rng, 200, [4, 3, 1]) + 5 * rng.normal(size=(200, 1))
    return data, {
        "rotate": ["varimax", "oblimin", "promax"][rng.bit_generator.seed_seq.entropy % 3],
        "components": 3,
    }


@table()
def many_kept(rng):
    return factors(rng, 200, [3, 3, 2, 2, 2]), {"components": 5}


@table()
def anonymous(rng):
    data = factors(rng, 150)
    wards = choice(rng, "Okafor Lindqvist", 150)
    return data.add(10.0 * (wards == "Okafor"), axis=0).assign(name=named(150), doctor=wards), {
        "anonymous": True
    }


@table(2)
def matrix(rng):
    data = factors(rng, 200)
    return (data.cov() if data.price[0] > 50 else data.corr()).round(6).reset_index(), {"observations": 200}


@table()
def untested_matrix(rng):
    return factors(rng, 200).corr().round(6).reset_index()


# Fields with customs of their own.


@table(2)
def ratings(rng):
    data = items(rng)
    return data.assign(Q2=6 - data.Q2, age=rng.integers(18, 80, 200), sex=choice(rng, "female male", 200))


@table(2)
def categories(rng):
    data = graded(rng, 300, 5, ["ash", "elm", "fir", "oak", "yew"])
    data.loc[:3, "price"] = ["box", "box", "bay", "fig"]
    return data


@table(2)
def mixed(rng):
    data = factors(rng, 200, [4])
    for name, column in {"body": "price", "fuel": "speed", "maker": "power"}.items():
        data[name] = pd.qcut(data[column] + rng.normal(0, 5, 200), 3, [f"{name} {one}" for one in "xyz"])
    return data, {"mixed": True, "group": "maker"}


@table(3)
def spectra(rng):
    place, fat = np.linspace(0, 1, 60), rng.normal(20, 4, (70, 1))
    shape = 1 + np.exp(-(((place - 0.3) / 0.15) ** 2))
    artefact = [np.ones(60), 1 + 4 * place, shape][rng.bit_generator.seed_seq.entropy % 3]
    values = (
        shape + rng.normal(0, 0.1, (70, 1)) * artefact + fat / 150 * np.exp(-(((place - 0.7) / 0.06) ** 2))
    )
    data = frame(values + rng.normal(0, 0.001, values.shape), [f"nm{900 + 2 * at}" for at in range(60)])
    return data.assign(fat=(fat[:, 0] + rng.normal(size=70)).round(1)), {"scale": False}


def read_counts(rng, depth):
    kind = rng.integers(2, size=24)
    means = np.exp(
        rng.normal(5, 1.5, 60) + np.outer(kind, rng.normal(0, 0.5, 60)) + rng.normal(0, depth, (24, 1))
    )
    return frame(rng.poisson(means), [f"Gene{at}" for at in range(60)])


@table()
def reads(rng):
    return read_counts(rng, 0.8), {"transform": "none"}


@table()
def logged_reads(rng):
    return read_counts(rng, 0.8), {"transform": "log1p"}


@table()
def reads_of_one_depth(rng):
    counts = read_counts(rng, 0)
    return (counts.div(counts.sum(axis=1), axis=0) * rng.normal(2e4, 900, (24, 1))).round(), {
        "transform": "none"
    }


@table(2)
def abundances(rng):
    sites = rng.uniform(0, 1, (60, 1))
    counts = rng.poisson(12 * np.exp(-(((sites - np.linspace(0, 1, 12)) / 0.2) ** 2)))
    return frame(counts, named(12)), {"transform": "none" if sites[0] > 0.6 else "hellinger"}


@table(2)
def embeddings(rng):
    values = rng.normal(size=(150, 3)) @ rng.normal(size=(3, 48)) * rng.uniform(0.3, 2) + rng.normal(
        size=(150, 48)
    )
    return frame(values, [f"dim{at}" for at in range(48)])


@table(2)
def an_index(rng):
    return factors(rng, 70, [5], 0.7).assign(name=named(70)), {"ranks": True}
