import unicodedata

import numpy as np
import pandas as pd
import pytest

import pcareport
from pcareport.errors import InputError
from tests.tables import VARIABLES, read, survey

FRAME = survey()
NUMBERS = FRAME[list(VARIABLES)]
RNG = np.random.default_rng(3)
DISTINCT = RNG.choice(np.arange(1000, 9000), 30, replace=False)
DAYS = pd.date_range("2024-01-01", periods=30)


def cycle(*values):
    return np.resize(values, 30)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Id", range(1, 31), "id"),
        ("x", range(30), "id"),
        ("", np.sort(DISTINCT), "id"),
        ("Unnamed: 0", DISTINCT, "id"),
        ("PatientID", DISTINCT, "id"),
        ("sample_no", DISTINCT, "id"),
        ("Subject", DISTINCT, "id"),
        ("Roll No", DISTINCT, "id"),
        ("mouseid", DISTINCT, "id"),
        ("Kundennummer", DISTINCT, "id"),
        ("Patient ID (anonymised)", DISTINCT, "id"),
        ("S/N", range(1, 31), "id"),
        ("tree", np.delete(np.arange(1, 34), [3, 8, 20]), "id"),
        ("fish", cycle(*range(1, 16)), "ignored"),
        ("taken", DAYS[:10].repeat(3).strftime("%Y%m%d").astype(int), "ignored"),
        ("Sex (0/1)", cycle(0, 1, 1), "group"),
        ("Race/Ethnicity", cycle(1, 2, 4, 4), "group"),
        ("cells/plate", cycle(2, 5, 3, 9), "active"),
        ("rain (mm/yr)", cycle(1320, 1990, 1650, 2010), "active"),
        ("Pipe ID (mm)", DISTINCT, "active"),
        ("paid", DISTINCT, "active"),
        ("N", DISTINCT, "active"),
        ("ring", [f"A{at}" for at in DISTINCT], "id"),
        ("well", [f"{at}A" for at in DISTINCT], "id"),
        ("visited", DAYS, "id"),
        ("visited", DAYS[:10].repeat(3).strftime("%d/%m/%Y"), "ignored"),
        ("date", DAYS[:10].repeat(3).strftime("%Y%m%d").astype(int), "ignored"),
        ("Year", cycle(2007, 2008, 2009), "supplementary"),
        ("year_built", RNG.integers(1900, 2020, 30), "ignored"),
        ("Month", cycle(5, 6, 7, 8, 9), "group"),
        ("batch", cycle(1, 2, 3), "group"),
        ("batch", cycle(101, 205, 307), "group"),
        ("sex", RNG.integers(0, 2, 30), "group"),
        ("subject_id", np.repeat(range(10), 3), "group"),
        ("terroir", RNG.integers(1, 4, 30), "active"),
        ("tray", np.repeat(range(1, 7), 5), "group"),
        ("chamber", np.repeat(range(1, 5), [11, 9, 4, 6]), "group"),
        ("School", np.sort(DISTINCT), "id"),
        ("school", RNG.integers(6, 20, 30), "active"),
        ("Make", cycle(*range(1, 10)), "group"),
        ("gtype", cycle(1, 2, 2, 5), "group"),
        ("state", np.repeat([1, 3, 4, 5, 7, 8, 9, 10, 11, 13, 14, 15, 16, 17, 21], 2), "group"),
        ("Yr", np.sort(RNG.integers(14, 85, 30)), "ignored"),
        ("dosage", cycle("10 mg", "20 mg"), "group"),
        ("flag", cycle(True, False), "group"),
        ("level", pd.Categorical(cycle(10, 20, 50)), "group"),
        ("gain", 2.5, "ignored"),
        ("ph", [7.1, 6.9, 7.4] + [np.nan] * 27, "ignored"),
        ("", RNG.normal(12, 1, 30), "id"),
        ("height", np.sort(DISTINCT), "active"),
        ("elevation", RNG.integers(1950, 2020, 30), "active"),
        ("age", range(20, 50), "active"),
        ("dose", range(1, 31), "active"),
        ("years_employed", RNG.integers(0, 30, 30), "active"),
        ("lipid", DISTINCT, "active"),
        ("NO", DISTINCT, "active"),
        ("ID", RNG.normal(12, 1, 30), "active"),
        ("body_mass_index", RNG.integers(18, 40, 30), "active"),
        ("cell number", DISTINCT, "active"),
        ("reaction_time", DISTINCT, "active"),
        ("satisfaction", np.sort(RNG.integers(1, 6, 30)), "active"),
        ("enjoyment", RNG.integers(1, 6, 30), "active"),
        ("eggs", RNG.integers(1, 4, 30), "active"),
        ("children", RNG.integers(0, 4, 30), "active"),
        ("species_count", RNG.integers(1, 4, 30), "active"),
        ("site1", RNG.integers(0, 7, 30), "active"),
    ],
)
def test_the_role_of_a_first_column(name, values, role):
    frame = NUMBERS.copy()
    frame.insert(0, name, values)
    columns = read(frame).table.columns
    assert [column.role for column in columns] == [role, *["active"] * 4]


def test_rating_items_stay_active_whatever_they_are_called():
    names = ["staff", "location", "treatment", "price", "food", "condition"]
    frame = pd.DataFrame(RNG.integers(1, 6, (50, 6)), columns=names).assign(sex=RNG.integers(1, 3, 50))
    assert read(frame).variables == tuple(names)


def test_three_point_items_stay_active():
    assert len(read(pd.DataFrame(RNG.integers(1, 4, (50, 6)), columns=list("abcdef"))).variables) == 6


def test_penguins(examples):
    reading = read(examples / "penguins.csv")
    assert [category.name for category in reading.table.categories] == ["species", "island", "sex", "year"]
    assert reading.table.group == "species"
    assert reading.table.categories[2].levels == ("female", "male")
    assert reading.findings == {
        "rows_dropped": {"count": 2, "reason": "empty", "rows": [4, 272], "gaps": True, "zero_weights": False}
    }


def test_the_group_is_what_was_studied():
    frame = NUMBERS.assign(ok=cycle(True, False), batch=cycle(1, 2, 3), colour=cycle("red", "blue"))
    assert read(frame).table.group == "colour"
    assert read(frame.assign(treatment=cycle("a", "a", "b"))).table.group == "treatment"


def test_names_beat_row_numbers_as_the_id():
    frame = FRAME.assign(row=range(30), bird=[f"b{at}" for at in range(30)])
    reading = read(frame)
    assert (reading.roles["row"], reading.roles["bird"]) == ("ignored", "id")


def test_ids_are_kept_as_written(save):
    ids = [f"{at:05}" for at in range(29)] + ["123456789012345678901"]
    assert read(save(FRAME.assign(id=ids).to_csv(index=False))).chunk.ids.to_pylist() == ids


def test_duplicate_ids_are_named():
    frame = FRAME.assign(name=[f"b{at}" for at in range(29)] + ["b3"])
    assert read(frame).findings["duplicate_ids"] == {"column": "name", "ids": ["b3"], "count": 1, "all": True}


@pytest.mark.parametrize("label", ["NA", "None", "null"])
def test_a_group_with_the_name_of_a_gap(save, label):
    frame = FRAME.replace("north", label)
    frame.loc[0, "length"] = np.nan
    assert read(save(frame.to_csv(index=False, na_rep=label))).labels("site") == list(frame["site"])


def test_labels_that_differ_in_spaces_or_unicode_form_are_one():
    spellings = [
        "São Paulo",
        unicodedata.normalize("NFD", "São Paulo"),
        " São\u00a0 Paulo",
        "Rio",
        "Rio",
        "Ｒio",
    ]
    assert read(NUMBERS.assign(site=cycle(*spellings))).table.categories[0].levels == ("Rio", "São Paulo")


def test_labels_that_differ_in_case_are_pointed_out():
    reading = read(NUMBERS.assign(site=cycle("north", "North", "east"), genotype=cycle("AA", "Aa", "aa")))
    assert [f.evidence["labels"] for f in reading.table.findings] == [[["North", "north"]]]


def test_the_order_of_levels():
    frame = NUMBERS.assign(
        site=cycle("s10", "s2", "S1"),
        dose=cycle(10, -1, 2.5),
        size=pd.Categorical(cycle("high", "low"), ["low", "unused", "high"]),
    )
    levels = {category.name: category.levels for category in read(frame, group="dose").table.categories}
    assert levels == {"dose": ("-1", "2.5", "10"), "site": ("S1", "s2", "s10"), "size": ("low", "high")}


def test_many_labels_are_a_category_only_with_rows_to_fill_them():
    frame = survey(1200).assign(town=[f"t{at % 60}" for at in range(1200)], key=range(1200))
    assert read(frame).roles["town"] == "supplementary"
    assert read(frame[:200]).roles["town"] == "ignored"
    assert len(read(frame, group="town").table.categories[0].levels) == 60
    with pytest.raises(InputError, match="1,000"):
        read(frame, group="key")


def test_measurements_that_are_mostly_unreadable_are_pointed_out():
    reading = read(FRAME.assign(lead=["<0.5"] * 20 + [f"{at}.5" for at in range(10)]))
    assert reading.findings == {"unreadable_columns": {"columns": ["lead"], "count": 1}}


def test_options_override():
    frame = FRAME.assign(batch=cycle(1, 2, 3), Id=range(30), done=cycle("yes", "no"))
    reading = read(frame, columns=["Id", "batch", "length", "done"], supplementary=["mass"])
    assert reading.variables == ("length", "batch", "Id", "done")
    assert (reading.roles["depth"], reading.table.group, reading.table.numbers) == (
        "ignored",
        "site",
        ("mass",),
    )
    np.testing.assert_array_equal(reading.chunk.numbers[:, 0], FRAME["mass"])
    assert read(frame, columns=["length,depth"], exclude=["site"], id="span").roles["site"] == "ignored"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "Site"}, "Did you mean 'site'"),
        ({"columns": ["length", "site"], "scale": False}, "Categories have no units"),
        ({"columns": ["length"]}, "two numeric columns"),
        ({"group": "site", "exclude": ["site"]}, "Both --group and --exclude"),
        ({"keep_value": ["many"]}, "takes a number"),
    ],
)
def test_options_that_cannot_hold(options, message):
    with pytest.raises(InputError, match=message):
        read(FRAME, **options)


def test_dropping_rows_comes_after_empty_columns_and_before_constants_and_levels():
    frame = FRAME.assign(ph=[7.0, 7.2] + [np.nan] * 28, rare=[0.0] * 29 + [0.5])
    frame.loc[29, ["depth", "site"]] = [np.nan, "west"]
    reading = read(frame, missing="drop")
    assert reading.variables == VARIABLES
    assert reading.chunk.rows.tolist() == list(range(1, 30))
    assert reading.table.categories[0].levels == ("east", "north", "south")
    assert reading.findings["rows_dropped"] == {
        "count": 1,
        "reason": "incomplete",
        "rows": [30],
        "gaps": True,
        "zero_weights": False,
    }
    assert read(frame).table.rows_used == 30


def test_a_named_group_with_one_label_is_reported():
    reading = read(NUMBERS.assign(site="north"), group="site")
    assert reading.table.group is None
    assert "single_group" in reading.findings


def test_anonymous_findings_quote_nothing():
    frame = FRAME.astype({"depth": object}).assign(name=[f"secret{at}" for at in range(29)] + ["secret3"])
    frame.loc[3, ["depth", "site"]] = ["secret", "North"]
    reading = read(frame, anonymous=True)
    masked = ("labels_masked", "rare_levels_hidden")
    assert reading.chunk.ids is None
    assert set(reading.findings) == {"unparsed_cells", "similar_labels", "duplicate_ids", *masked}
    assert "secret" not in repr(reading.table)


def test_an_ignored_column_is_never_quoted():
    frame = FRAME.assign(salary=["secret", -999, *range(100, 128)])
    reading = read(frame, exclude=["salary"])
    assert reading.findings == {}
    assert "secret" not in repr(reading.table)


@pytest.mark.parametrize("names", [("XCOO", "YCOO"), ("east", "north")])
def test_a_place_is_supplementary_in_every_projection(names):
    x, y = RNG.uniform(1e5, 9e5, (2, 30))
    frame = NUMBERS.assign(**dict(zip(names, (x, y), strict=True)), across=x / 1609 + RNG.normal(size=30))
    assert read(frame).variables == VARIABLES


def test_sales_by_region_are_no_place():
    frame = pd.DataFrame(RNG.normal(50, 5, (30, 4)), columns=["north", "south", "east", "west"])
    assert len(read(frame).variables) == 4


def test_na_beside_yes_and_no_is_a_gap_however_often_it_comes(save):
    frame = NUMBERS.assign(obese=cycle("yes", "no", None), gappy=cycle(1.5, 2.5, 7.1, 3.3, np.nan))
    assert read(save(frame.to_csv(index=False, na_rep="NA"))).table.categories[0].levels == ("no", "yes")


def test_a_numbered_label_is_no_number_with_a_unit():
    frame = NUMBERS.assign(
        race=cycle("1. White", "1. White", "2. Black"), insured=cycle(*["1 Yes"] * 4, "2 No")
    )
    assert [len(one.levels) for one in read(frame).table.categories] == [2, 2]


def test_sorted_runs_are_units_if_another_column_keeps_to_them():
    runs = np.sort(RNG.choice(np.arange(4000, 9000), 20, replace=False)).repeat(6)
    frame = pd.DataFrame(RNG.normal(size=(120, 3)), columns=list("abc")).assign(pig=runs)
    assert "pig" in read(frame.assign(band=runs // 1000)).variables
    assert read(
        frame.assign(pig=np.arange(120) // 6 + 30, start=RNG.normal(size=20).repeat(6))
    ).variables == (*"abc", "start")
    litters = np.repeat([1, 2, 3, 4, 5], [6, 42, 12, 36, 24])
    assert read(frame.assign(weeks=np.arange(120) % 6 + 1, lt=litters)).variables == tuple("abc")


def test_each_number_once_is_an_id_in_any_order_unless_called_a_rank():
    frame = NUMBERS.assign(poly=RNG.permutation(30) + 1, final_rank=RNG.permutation(30) + 1)
    assert read(frame).variables == (*VARIABLES, "final_rank")


def test_numbered_items_on_one_scale_share_a_role():
    cells = pd.MultiIndex.from_product([[0, 1]] * 4, names=["y1", "y2", "y3", "y4"]).to_frame(index=False)
    frame = (
        cells.iloc[:, ::-1].set_axis(cells.columns, axis=1).loc[np.arange(16).repeat(RNG.integers(3, 9, 16))]
    )
    assert read(frame).variables == tuple(cells.columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"salary": (5.5e6, 1e6)},
        {"final_wt": (80, 7), "sample_weight": (12, 2)},
        {"lat_pulldown": (55, 9), "long_jump": (170, 20)},
        {"built_up_area": (1700, 90), "hours_worked_year": (1800, 90)},
        {"tickets_created": (36_000, 3000)},
    ],
)
def test_a_word_in_a_name_proves_nothing(columns):
    rng = np.random.default_rng(0)
    frame = survey(150).assign(**{name: rng.normal(*shape, 150).round() for name, shape in columns.items()})
    assert read(frame).variables == (*VARIABLES, *columns)


def test_leading_zeros_and_many_digits_mark_codes(save):
    rng = np.random.default_rng(0)
    codes = {
        "PLZ": [f"{at:05}" for at in rng.integers(1000, 30_000, 90)],
        "udise": rng.integers(10**13, 10**14, 90),
        "budget": (survey(90)["mass"] * 1e8 + rng.normal(0, 2e10, 90)).astype(int),
    }
    reading = read(save(survey(90).assign(**codes).to_csv(index=False)))
    assert reading.variables == (*VARIABLES, "budget")
    assert reading.chunk.ids.to_pylist() == codes["PLZ"]


@pytest.mark.parametrize("name", ["AÑO", "ejercicio"])
def test_years_that_repeat_for_every_unit_are_years_in_any_language(name):
    frame = NUMBERS.assign(**{name: RNG.permutation(cycle(1995, 2000, 2005))})
    assert read(frame).variables == VARIABLES


def test_bands_of_age_are_a_category():
    ages = cycle("18", "19", "20", "21", "22-23", "24-29", "22-23")
    assert read(NUMBERS.assign(band=ages)).labels("band") == list(ages)


def test_a_word_in_a_question_makes_no_group():
    answers = {
        f"Is it rude to {deed} on a train?": RNG.choice([*"abc"], 30)
        for deed in ("eat", "take the arm rest", "sing", "nap")
    }
    assert read(pd.DataFrame(answers)).variables == tuple(answers)


def test_what_differs_from_a_numbered_family_in_name_and_values_is_supplementary():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 24))).add_prefix("x")
    frame = frame.assign(ribs=rng.integers(12, 18, 60), tilt=rng.normal(size=60))
    assert read(frame).table.numbers == ("ribs",)


def test_counts_of_reads_are_no_spectrum_however_they_follow_the_depth():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(0, 1, (12, 1)) * rng.lognormal(6, 1, 300))
    assert read(pd.DataFrame(counts).add_prefix("gene")).table.sort == "reads"


def test_a_count_with_the_name_of_a_design_is_known_by_what_it_follows():
    hits = RNG.integers(0, 30, 200)
    frame = pd.DataFrame(
        {"RBI": 3 * hits + RNG.normal(0, 9, 200), "pay": RNG.normal(size=200), "HmRun": hits}
    )
    assert "HmRun" in read(frame).variables
    assert "HmRun" not in read(frame.assign(HmRun=RNG.permutation(hits))).variables


def test_the_dummies_of_a_category_are_supplementary_unless_categories_are_wanted():
    dummies = pd.get_dummies(RNG.permutation(cycle("ne", "mw", "so")), dtype=int)
    frame = NUMBERS.assign(urban=RNG.integers(0, 2, 30), part=RNG.integers(0, 2, 30)).join(dummies)
    assert read(frame).table.numbers == tuple(dummies)
    assert set(dummies) <= set(read(frame, mixed=True).variables)


@pytest.mark.parametrize("name", ["late", "group", "year", "id"])
@pytest.mark.parametrize(
    "values", [np.repeat([14, 15, 16], 300), np.arange(900), np.repeat(np.arange(100, 400), 3)]
)
def test_a_column_may_start_with_hundreds_of_gaps(name, values):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1300, 1)) + rng.normal(size=(1300, 3)), columns=list("abc"))
    frame[name] = np.concatenate([np.full(400, np.nan), values])
    assert {"a", "b", "c"} <= set(pcareport.analyze(frame).statistics.index)
