"""Sparse matrices, .npy, AnnData and columns of lists."""

import pickle
import sys

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import feather, parquet
from scipy import sparse

from pcareport import InputError
from pcareport.options import Options
from pcareport.plan.reader import open_table
from pcareport.plan.source import Chunk
from pcareport.read.formats.annotated import Annotated

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.gamma(2, 1, (60, 1)) * (0.3 + RNG.random(8))).astype(float)
GENES = ["ID1", "WT1", "LAT", "LON", "YEAR", "CD4", "SEX", "TOTAL"]
CELLS = [f"cell{at}" for at in range(60)]
KINDS = pd.Categorical.from_codes(np.arange(60) % 3, ["T", "B", "NK"])
OBS = pd.DataFrame({"kind": KINDS, "depth": RNG.normal(size=60)}, index=CELLS)


@pytest.fixture(autouse=True)
def many_chunks(chunk_cells):
    chunk_cells(150)


def opened(data, **options):
    with open_table(data, Options(**{"transform": ("none",)} | options)) as source:
        return source.table, Chunk.join(*source.chunks())


def roles(table):
    return {column.name: column.role for column in table.columns}


def write_h5ad(path, matrix):
    with h5py.File(path, "w") as file:
        if sparse.issparse(matrix):
            stored = file.create_group("X")
            stored.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
            stored.attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})
        else:
            file["X"] = matrix
        file.update({"var/_index": GENES, "obs/_index": CELLS, "obs/depth": OBS["depth"].to_numpy()})
        file.update({"obs/kind/codes": KINDS.codes, "obs/kind/categories": list(KINDS.categories)})
        file["obs/kind"].attrs["encoding-type"] = "categorical"
        file["obs"].attrs.update({"_index": "_index", "column-order": list(OBS)})
        file["var"].attrs["_index"] = "_index"
    return path


def assert_are_the_cells(data):
    table, rows = opened(data)
    assert_array_equal(rows.values, COUNTS)
    assert (list(table.recipe.variables), rows.names()) == (GENES, CELLS)
    assert (table.group, table.categories[0].levels) == ("kind", ("T", "B", "NK"))
    assert_array_equal(rows.numbers[:, table.numbers.index("depth")], OBS["depth"])


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.dok_array])
def test_a_sparse_matrix_reads_as_its_array(layout):
    assert_array_equal(opened(layout(COUNTS.astype(np.int16)))[1].values, COUNTS)


def test_a_sparse_matrix_is_dense_only_a_chunk_at_a_time(monkeypatch):
    sizes, toarray = [], sparse.csr_array.toarray

    def watched(matrix, **settings):
        sizes.append(np.prod(matrix.shape))
        return toarray(matrix, **settings)

    monkeypatch.setattr(sparse.csr_array, "toarray", watched)
    opened(sparse.coo_array(COUNTS))
    assert 0 < max(sizes) <= 150 < COUNTS.size


@pytest.mark.parametrize("array", [COUNTS, np.asfortranarray(COUNTS), COUNTS.astype(">i2")])
def test_npy(array, tmp_path):
    np.save(tmp_path / "a.npy", array)
    assert_array_equal(opened(tmp_path / "a.npy")[1].values, COUNTS)


def test_npy_with_fields(tmp_path):
    np.save(tmp_path / "a.npy", np.rec.fromarrays([CELLS, *COUNTS.T[:2]], names="name,p,q"))
    table, rows = opened(tmp_path / "a.npy")
    assert (table.recipe.variables, rows.names()) == (("p", "q"), CELLS)


def test_faulty_arrays_are_refused(tmp_path, save):
    np.save(path := tmp_path / "a.npy", COUNTS.astype(object))
    with pytest.raises(InputError, match="pickled Python objects"):
        opened(path)
    np.save(path, np.zeros((3, 3, 3)))
    with pytest.raises(InputError, match="3 dimensions"):
        opened(path)
    np.save(path, COUNTS)
    for content in (path.read_bytes()[:-9], pickle.dumps(COUNTS)):
        with pytest.raises(InputError, match=r"Cannot read 'b\.npy'"):
            opened(save(content, "b.npy"))
    with pytest.raises(InputError, match="real numbers"):
        opened(sparse.csr_array(COUNTS * 1j))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, sparse.csc_array])
def test_x_holds_the_variables_and_obs_the_metadata(layout, tmp_path):
    assert_are_the_cells(Annotated(layout(COUNTS), OBS, GENES))
    assert_are_the_cells(write_h5ad(tmp_path / "a.h5ad", layout(COUNTS)))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_few_of_many_genes_are_shares_of_all_and_keep_the_cells_totals(layout):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.lognormal(4, 1.5, 120), (60, 120)).astype(float)
    cells = Annotated(layout(counts), OBS, [f"gene{at}" for at in range(120)])
    with open_table(cells, Options(transform=("cpm", "log1p"), top_variable=5)) as source:
        rows = source.fold(lambda chunk: chunk, Chunk.join, "")
    expected = np.log1p(1e6 * counts / counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(rows.values, expected[:, np.sort(expected.var(axis=0).argsort()[-5:])])
    assert_array_equal(rows.totals, counts.sum(axis=1))
    assert rows.names() == CELLS


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_what_anndata_itself_makes(layout, tmp_path):
    anndata = pytest.importorskip("anndata")
    obs = OBS.assign(reads=pd.array([None, *RNG.integers(0, 900, 59)], "Int64"))
    cells = anndata.AnnData(layout(COUNTS), obs, pd.DataFrame(index=GENES))
    cells.write_h5ad(path := tmp_path / "a.h5ad", compression="gzip")
    for data in (cells, cells[:, :], path, anndata.read_h5ad(path, backed="r")):
        assert_are_the_cells(data)


def test_more_metadata_and_more_files_leave_obs_aside(tmp_path, save):
    for site in "ab":
        (tmp_path / f"parts/site={site}").mkdir(parents=True)
        path = write_h5ad(tmp_path / f"parts/site={site}/a.h5ad", COUNTS)
    more = save(pd.DataFrame({"id": CELLS, "dose": RNG.normal(size=60)}).to_csv(index=False))
    assert opened(path, metadata=more)[0].numbers == ("depth", "dose")
    table = opened(tmp_path / "parts")[0]
    assert (list(table.recipe.variables), table.numbers, table.rows_used) == (GENES, ("depth",), 120)


def test_faulty_h5ad_is_refused(tmp_path, monkeypatch):
    path = write_h5ad(tmp_path / "a.h5ad", sparse.csr_array(COUNTS))
    with pytest.raises(InputError, match="Leave out --transpose"):
        opened(path, transpose=True)
    with h5py.File(path, "a") as file:
        file["X/indices"][-1] = 10**6
    with pytest.raises(InputError, match=r"Cannot read 'a\.h5ad'"):
        opened(path)
    for part, message in (("X", "has no X"), ("obs", "not AnnData's")):
        with h5py.File(path, "a") as file:
            del file[part]
        with pytest.raises(InputError, match=message):
            opened(path)
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match=r"pcareport\[h5ad\]"):
        opened(path)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.int64()), pa.list_(pa.int8(), 8)])
def test_lists_become_columns(kind, tmp_path):
    listed = pa.array(COUNTS.astype(int).tolist(), kind)
    table = pa.table({"e": listed, "name": CELLS, "kind": pa.array(pd.Series(KINDS).cat.as_ordered())})
    parquet.write_table(table, tmp_path / "a.parquet", row_group_size=25)
    feather.write_feather(table, tmp_path / "a.feather")
    frames = table, table.to_pandas(), pl.from_arrow(table.drop_columns("kind"))
    for data in (*frames, *sorted(tmp_path.iterdir())):
        described, rows = opened(data)
        assert_array_equal(rows.values, COUNTS)
        assert (described.recipe.variables[::7], rows.names()) == (("e_1", "e_8"), CELLS)
    assert described.categories[0].levels == ("T", "B", "NK")


def test_missing_lists_are_gaps():
    listed, expected = COUNTS.tolist(), np.column_stack([COUNTS, OBS["depth"]])
    listed[0], listed[30], listed[40][2] = None, [], None
    expected[[0, 30], :8] = expected[40, 2] = np.nan
    assert_array_equal(opened(pa.table({"e": listed, "depth": OBS["depth"].to_numpy()}))[1].values, expected)


def test_lists_of_unequal_length_are_ignored_with_their_reason(tmp_path):
    frame = pd.DataFrame({"p": COUNTS[:, 0], "q": COUNTS[:, 1], "tags": [[1, 2]] * 59 + [[3]]})
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=10)
    table = opened(tmp_path / "a.parquet")[0]
    assert roles(table)["tags"] == "ignored" and "not all equally many" in table.columns[2].reason_text
