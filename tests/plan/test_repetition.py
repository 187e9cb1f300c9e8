import numpy as np
import pandas as pd
import pytest

from pcareport.plan import thresholds
from tests.tables import VARIABLES, read, survey

FRAME = survey(400)
PARTS = ["length", "depth", "span"]


def spectra():
    rng = np.random.default_rng(0)
    bands = np.exp(-((np.linspace(0, 1, 80) - [[0.2], [0.5], [0.8]]) ** 2) / 0.05)
    values = rng.lognormal(0, 0.3, (50, 3)) @ bands + rng.normal(0, 0.002, (50, 80))
    return pd.DataFrame(values.round(3)).add_prefix("nm")


def relations(frame, **options):
    return read(frame, **options).findings["linear_dependence"]["relations"]


@pytest.mark.parametrize("how", ["sum", "mean"])
def test_a_total_is_supplementary_unless_it_is_named(how):
    frame = FRAME.assign(overall=FRAME[PARTS].agg(how, axis=1).round(1))
    reading = read(frame)
    assert (reading.variables, reading.table.numbers) == (VARIABLES, ("overall",))
    total = {"column": "overall", "parts": PARTS, "count": 3, "is_mean": how == "mean"}
    assert reading.findings == {"totals_set_aside": {"columns": [total], "count": 1}}
    named = read(frame, columns=[*VARIABLES, "overall"])
    assert named.roles["overall"] == "active"
    assert list(named.findings) == ["summed_columns" if how == "sum" else "linear_dependence"]


def test_a_total_must_hold_in_every_row(chunk_cells):
    chunk_cells(300)
    frame = FRAME.assign(combined=FRAME[PARTS].sum(axis=1))
    frame.loc[399, "combined"] += 20
    reading = read(frame)
    assert (reading.roles["combined"], reading.findings) == ("active", {})


@pytest.mark.parametrize(("name", "level"), [("nm999", 90), ("protein", 0.5)], ids=["scale", "name"])
def test_a_response_beside_a_spectrum_is_supplementary(name, level):
    frame = spectra().assign(**{name: np.random.default_rng(1).normal(level, 0.2, 50)})
    assert read(frame).findings == {"responses_set_aside": {"columns": [name], "count": 1, "curve": 80}}
    assert read(frame).table.numbers == (name,)
    assert read(frame, columns=list(frame)).roles[name] == "active"


def test_the_noisy_end_of_a_spectrum_stays():
    assert read(spectra().assign(nm79=np.random.default_rng(1).normal(0, 0.2, 50))).findings == {}


def test_two_parts_of_a_day_are_named_despite_gaps():
    frame = FRAME.assign(awake=24 - FRAME["depth"])
    frame.loc[::3, "span"] = frame.loc[::7, "awake"] = np.nan
    (found,) = relations(frame)
    assert (found["column"], found["others"], found["total"]) == ("depth", ["awake"], 24)


def test_parts_of_a_whole_are_told_from_the_column_beside_them():
    rng = np.random.default_rng(0)
    parts = 100 * rng.dirichlet([40, 9, 9, 5], 100) + rng.normal(0, 0.05, (100, 4))
    frame = pd.DataFrame(parts, columns=list("abcd")).assign(refraction=rng.normal(1.5, 0.003, 100))
    assert list(read(frame).findings) == ["linear_dependence"]
    (found,) = relations(frame)
    assert ([found["column"], *found["others"]], found["total"]) == (list("abcd"), 100)


def test_a_product_that_was_asked_for_is_pointed_out_only_on_logarithms():
    frame = FRAME.assign(ratio=FRAME["mass"] / FRAME["length"] ** 3)
    assert read(frame, columns=[*VARIABLES, "ratio"]).findings == {}
    (found,) = relations(frame, columns=[*VARIABLES, "ratio"], transform="log")
    assert (found["column"], found["others"]) == ("ratio", ["length", "mass"])


def test_one_huge_row_makes_no_relation():
    frame = FRAME.copy()
    frame.loc[5, ["length", "depth"]] = 1e5
    assert read(frame).findings == {}


def test_duplicate_rows_are_found_across_chunks(chunk_cells):
    chunk_cells(300)
    frame = pd.concat([FRAME, FRAME[6:7]], ignore_index=True)
    found = {"count": 1, "rows": [{"row": 401, "copy_of": 7}], "searched": None}
    assert read(frame).findings == {"duplicate_rows": found}
    assert read(frame, anonymous=True).findings["duplicate_rows"] == found | {"rows": []}


@pytest.mark.parametrize(("bound", "most"), [("DUPLICATE_ROWS", 450), ("DUPLICATE_CELLS", 450 * 4)])
def test_the_search_for_duplicates_is_bounded(chunk_cells, monkeypatch, bound, most):
    chunk_cells(300)
    monkeypatch.setattr(thresholds, bound, most)
    reading = read(pd.concat([FRAME, FRAME], ignore_index=True))
    found = reading.findings["duplicate_rows"]
    assert (found["count"], found["searched"], len(reading.values)) == (50, 450, 800)


def test_ratings_agree_by_chance():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (500, 5))).add_prefix("q")
    assert frame.duplicated().any()
    assert read(frame).findings == {}
