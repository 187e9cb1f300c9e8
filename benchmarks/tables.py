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
