"""Seeded tables for the speed benchmark."""

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

BATCH_ROWS = 100_000
STRENGTHS = (2.0, 1.6, 1.3, 1.0, 0.8)


def table_file(folder, rows, columns, suffix):
    """Five components, noise and a group of three. Written once, a batch at a time, and kept."""
    path = folder / f"{rows}x{columns}.{suffix}"
    if not path.exists():
        batches = _batches(rows, columns)
        first, unfinished = next(batches), path.with_suffix(".part")
        with {"csv": csv.CSVWriter, "parquet": parquet.ParquetWriter}[suffix](
            unfinished, first.schema
        ) as writer:
            writer.write_table(first)
            for batch in batches:
                writer.write_table(batch)
        unfinished.rename(path)
    return path


def census_file(folder, areas=936, columns=457):
    """Blocks of counts that grow with the population, each with its total and a median that has gaps."""
    rng, table = np.random.default_rng(1), {"area": [f"Area {at}" for at in range(areas)]}
    people, factors = rng.lognormal(10, 1.2, (areas, 1)), rng.normal(size=(areas, 6))
    while (block := len(table)) <= columns:
        size = rng.integers(3, 12)
        odds = np.exp(rng.normal(factors @ rng.normal(0, 0.35, (6, size)) + rng.normal(0, 1.3, size), 0.3))
        counts = rng.poisson(odds / odds.sum(axis=1, keepdims=True) * people * rng.uniform(0.02, 1))
        medians = rng.lognormal(10 + 0.3 * factors[:, 0], 0.2).round()
        table |= {f"B{block}_{at}": column for at, column in enumerate(counts.T)}
        table[f"B{block}_total"] = counts.sum(axis=1)
        table[f"B{block}_median"] = pa.array(medians, mask=rng.random(areas) < 0.04)
    csv.write_csv(pa.table(table).select(range(columns + 1)), path := folder / "census.csv")
    return path


def spectra_file(folder, samples=300, bands=1000):
    """Twelve peaks, with a baseline and a scatter for each sample."""
    rng = np.random.default_rng(1)
    centres, widths = rng.random((12, 1)), rng.uniform(0.02, 0.2, (12, 1))
    peaks = np.exp(-(((np.linspace(0, 1, bands) - centres) / widths) ** 2))
    curves = rng.lognormal(0, 0.3, (samples, 12)) @ peaks * rng.lognormal(0, 0.1, (samples, 1))
    curves = rng.normal(curves + rng.normal(0, 0.1, (samples, 1)), 0.002).round(5)
    names = [str(900 + 2 * band) for band in range(bands)]
    csv.write_csv(pa.table(list(curves.T), names), path := folder / "spectra.csv")
    return path


def counts_file(folder, cells, genes):
    """Sparse counts of four types of cell, with about 6% above zero, in AnnData's layout."""
    import h5py
    from scipy import sparse

    path = folder / f"{cells}x{genes}.h5ad"
    if path.exists():
        return path
    rng = np.random.default_rng(1)
    levels, loadings = rng.normal(-3.9, 1.4, genes), rng.normal(scale=0.35, size=(6, genes))
    factors = rng.normal(size=(4, 6))[rng.integers(0, 4, cells)] + rng.normal(scale=0.5, size=(cells, 6))
    batches = (rng.poisson(np.exp(levels + some @ loadings)) for some in np.array_split(factors, 100))
    counts = sparse.vstack([sparse.csr_array(batch, dtype=np.float32) for batch in batches])

    def encoded(element, kind, version, **more):
        element.attrs.update({"encoding-type": kind, "encoding-version": version, **more})
        return element

    with h5py.File(unfinished := path.with_suffix(".part"), "w") as file:
        matrix = encoded(
            encoded(file, "anndata", "0.1.0").create_group("X"), "csr_matrix", "0.1.0", shape=counts.shape
        )
        matrix.update(data=counts.data, indices=counts.indices, indptr=counts.indptr)
        for name, prefix, size in (("obs", "cell", cells), ("var", "gene", genes)):
            frame = encoded(
                file.create_group(name), "dataframe", "0.2.0", _index="_index", **{"column-order": []}
            )
            frame["_index"] = [f"{prefix}{at}" for at in range(size)]
            encoded(frame["_index"], "string-array", "0.2.0")
    return unfinished.rename(path)


def _batches(rows, columns):
    rng = np.random.default_rng(1)
    loadings = rng.normal(scale=STRENGTHS, size=(columns, len(STRENGTHS)))
    for done in range(0, rows, BATCH_ROWS):
        groups = rng.integers(-1, 2, min(BATCH_ROWS, rows - done))
        factors = rng.normal(size=(len(STRENGTHS), len(groups)))
        factors[0] += 1.5 * groups
        variables = np.round(rng.normal(loadings @ factors), 4)
        labels = np.array(["low", "middle", "high"])[groups + 1]
        yield pa.table([*variables, labels], [*(f"v{index}" for index in range(columns)), "group"])
