"""Seeded tables of any size for the speed benchmark: five components, noise and a group of three."""

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

BATCH_ROWS = 100_000
STRENGTHS = (2.0, 1.6, 1.3, 1.0, 0.8)


def table_file(folder, rows, columns, suffix):
    """Written once, a batch at a time, and kept for later runs."""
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
