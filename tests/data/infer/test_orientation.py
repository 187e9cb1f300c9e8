import numpy as np
import pandas as pd
import pytest

from pcareport.errors import InputError
from tests.data.tables import VARIABLES, as_text, grid, read, survey

RNG = np.random.default_rng(4)
SAMPLES = [f"S{at}" for at in range(1, 7)]
GENES = pd.DataFrame((RNG.normal(8, 2, (200, 1)) + RNG.normal(0, 0.4, (200, 6))).round(3), columns=SAMPLES)
NAMES = [f"Abc{at}" for at in range(200)]
ARMS = {"S4": "drug", "S1": "control", "S6": "drug", "S2": "control", "S5": "drug", "S3": "control"}


@pytest.fixture
def genes(save):
    return save(GENES.set_axis(NAMES).to_csv(index_label="gene"), "genes.csv")


@pytest.mark.parametrize("label", ["gene", "Ensembl ID", "", "name"])
def test_features_in_rows_are_suspected(save, label):
    assert "suspected_transposed" in read(save(GENES.set_axis(NAMES).to_csv(index_label=label))).findings


def test_a_small_table_on_its_side_is_suspected(save):
    frame = survey()[list(VARIABLES)].set_axis([f"b{at}" for at in range(30)])
    assert "suspected_transposed" in read(save(frame.T.to_csv())).findings


def test_ordinary_tables_are_not_suspected():
    ratings = pd.DataFrame(RNG.integers(1, 6, (200, 6))).add_prefix("q").assign(name=NAMES)
    spectra = (
        pd.DataFrame(np.outer(RNG.uniform(1, 2, 20), np.hanning(100) + 0.1))
        .add_prefix("w")
        .assign(name=NAMES[:20])
    )
    for frame in (ratings, spectra, survey(200).assign(name=NAMES), GENES):
        assert "suspected_transposed" not in read(frame).findings


@pytest.mark.parametrize("cells", [100, 2_000_000])
def test_transposing(genes, chunk_cells, cells):
    chunk_cells(cells)
    for data in (genes, GENES.set_axis(NAMES)):
        reading = read(data, transpose=True)
        assert reading.variables == tuple(NAMES)
        assert reading.chunk.ids.to_pylist() == SAMPLES
        np.testing.assert_array_equal(reading.values, GENES.T)
        assert reading.findings == {}


def test_transposing_leaves_out_annotations_and_excluded_samples():
    frame = GENES.assign(gene=NAMES, biotype="coding", Length=range(1000, 1200))
    reading = read(frame, transpose=True, exclude=["S2", "Abc0"])
    assert reading.values.shape == (5, 199)
    assert reading.findings["annotations_left_out"]["columns"] == ["biotype", "Length"]


def test_a_row_of_labels_becomes_the_group(save):
    frame = survey()
    frame.insert(0, "bird", [f"b{at}" for at in range(30)])
    first = frame[["bird", "site", *VARIABLES]]
    read(save(as_text(zip(*grid(first), strict=True))), transpose=True).assert_is(frame)
    path = save(as_text(zip(*grid(frame), strict=True)))
    read(path, transpose=True).assert_is(frame)
    with pytest.raises(InputError, match="--transpose"):
        read(path)


@pytest.mark.parametrize(
    ("label", "stem", "suspected"), [("name", "week", False), ("Patient", "T", False), ("name", "S", True)]
)
def test_repeated_measures_are_not_taken_for_samples(label, stem, suspected):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(70, 12, (300, 1)) + rng.normal(0, 2, (300, 6))).add_prefix(stem)
    frame.insert(0, label, [f"A{at}" for at in range(300)])
    assert ("suspected_transposed" in read(frame).findings) == suspected


def test_wavelengths_name_the_variables(save):
    reading = read(save(GENES.set_axis(range(400, 800, 2)).to_csv(index_label="nm")), transpose=True)
    assert reading.variables[:2] == ("400", "402")
    assert reading.table.rows_used == 6


def test_metadata_is_joined_by_id(genes, save):
    rows = [["age", "arm", "name"], *([40 + int(id_[1]), arm, f" {id_}"] for id_, arm in ARMS.items())]
    reading = read(genes, transpose=True, metadata=save(as_text(rows), "samples.csv"))
    assert reading.labels("arm") == [ARMS[sample] for sample in SAMPLES]
    assert (reading.table.group, reading.table.numbers) == ("arm", ("age",))
    assert reading.chunk.numbers[:, 0].tolist() == [41, 42, 43, 44, 45, 46]


def test_unmatched_and_repeated_ids_are_named(genes, save):
    rows = [["sample", "arm"], *list(ARMS.items())[1:], ["S1", "control"], ["S9", "drug"]]
    reading = read(genes, transpose=True, metadata=save(as_text(rows), "samples.csv"))
    assert reading.labels("arm")[3] is None
    named = [reading.findings[f"metadata_{code}"]["ids"] for code in ("unmatched", "unused", "repeated")]
    assert named == [["S4"], ["S9"], ["S1"]]


def test_conflicting_metadata_is_refused(genes, save):
    with pytest.raises(InputError, match=r"duplicate ids.*'S1'"):
        read(
            genes,
            transpose=True,
            metadata=save(as_text([["sample", "arm"], *ARMS.items(), ["S1", "drug"]]), "m.csv"),
        )


def test_numeric_ids_join(save):
    frame = survey().drop(columns="site").assign(id=range(100, 130))
    sites = survey().assign(id=range(100, 130))[["id", "site"]][::-1]
    read(frame, metadata=save(sites.to_csv(index=False), "m.csv")).assert_is(survey())


def test_row_numbers_never_join(save):
    with pytest.raises(InputError, match="never joined by position"):
        read(
            save(survey().drop(columns="site").to_csv()), metadata=save(survey()[["site"]].to_csv(), "m.csv")
        )
