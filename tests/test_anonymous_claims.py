"""What an anonymous report may say is decided by each finding's type."""

import re

import numpy as np
import pytest

from pcareport import analyze, pipeline
from pcareport.document.compose import fragment
from pcareport.document.messages import reading_sentences
from pcareport.errors import InputError
from pcareport.findings import comparisons, course, influence, profiles, ranks
from pcareport.findings.anonymity import REDACTED, SAFE, anonymised
from pcareport.findings.common import AboutComponent
from pcareport.plan import findings as planned
from pcareport.plan import questions
from pcareport.read import findings as reader
from pcareport.support.finding import Caution, Finding
from tests.simulated import blocks, evidence
from tests.test_anonymous import written

BASES = (Caution, reader.AboutColumns, questions.Question, AboutComponent, influence.MadeByRows)
DOCTORS = ["Dr Alder", "Dr Birch", "Dr Cedar"]


def kinds(parent=Finding):
    for kind in parent.__subclasses__():
        if kind.__module__.startswith("pcareport.") and kind not in BASES and kind.__name__[0] != "_":
            yield kind
        yield from kinds(kind)


def saved(results, folder):
    (path := folder / "baseline.json").write_text(results.model.to_json(), encoding="utf-8")
    return path


def test_every_type_has_been_judged():
    """A type that is meant to be withheld whole belongs on the right."""
    assert set(kinds()) - SAFE - REDACTED.keys() == {
        questions.RowDwarfsTheRest,
        # These point at rows or units.
        comparisons.UnitsAtEnds,
        course.LargestChanges,
        profiles.RowsAtEnds,
        ranks.RowsRanked,
        # A median is one row's value.
        comparisons.GroupsInUnits,
        course.AbruptShift,
        profiles.EndsInUnits,
    }
    assert not SAFE & REDACTED.keys()


def test_a_new_type_is_withheld_though_its_parent_is_safe(monkeypatch):
    class TopEarner(reader.TitleRows):
        pay: float

    judge = pipeline.judge
    monkeypatch.setattr(pipeline, "judge", lambda *given: (*judge(*given), TopEarner(1, 99000)))
    assert analyze(blocks(60, [4])).finding("top_earner")
    assert not analyze(blocks(60, [4]), anonymous=True).finding("top_earner")


@pytest.mark.parametrize(
    ("value", "code", "told"),
    [
        (99000, "possible_missing_code", "analysed as it is"),
        (-9999, "suspected_missing_code", "taken as codes for a missing one"),
    ],
)
def test_a_value_that_looks_like_a_code_is_told_of_but_not_quoted(tmp_path, value, code, told):
    frame = blocks(120, [4]).round(2).assign(income=np.random.default_rng(0).normal(3200, 500, 120).round())
    frame.loc[:1, "income"] = value
    assert analyze(frame).finding(code).example == str(value)
    results = analyze(frame, anonymous=True)
    text = written(results, tmp_path)
    # The model needs its codes, and is never published.
    assert not re.search(
        rf"(?<![\d.]){abs(value)}\b", text.replace((tmp_path / "model.json").read_text(), "")
    )
    assert f"{told}: a withheld value in income (2 cells)" in reading_sentences(results.finding(code))


@pytest.mark.parametrize(
    "finding",
    [
        planned.PossibleTotalsRow(1, [77], ["Secret"]),
        planned.PossibleTotalsRow(2, [77, 78], []),
        planned.TotalsRows(1, [77], ["Secret"]),
        reader.AnnotationsLeftOut(["Secret"], 1),
        planned.FlaggedValues(["lead"], 1, 1, ["Secret"]),
        planned.ConstantRowSum(100, "clr:0.07"),
    ],
)
def test_the_readers_sentences_stay_whole_without_their_examples(finding):
    (safe,) = anonymised([finding], None)
    assert re.fullmatch(r"[A-Z0-9].*[^ ]\.", text := reading_sentences(safe))
    assert not re.search(r"7|Secret|None|\(\)|  ", text)


def test_drift_is_reported_without_the_value_of_a_few_rows(tmp_path):
    baseline = saved(analyze(blocks(1000, [4]).assign(dose=20.0)), tmp_path)
    batch = blocks(20, [4]).assign(dose=[73.25] * 4 + [20.0] * 16)
    assert "73.25" in fragment(analyze(batch, baseline=baseline), [], "", "f").markdown
    results = analyze(batch, baseline=baseline, anonymous=True)
    assert results.drifted
    assert "dose" in evidence(results, "drift")["variables"]
    assert "73.25" not in fragment(results, [], "", "f").markdown + results.to_json()
    assert "Many more rows" not in fragment(results, [], "", "f").markdown


def test_scoring_and_options_quote_no_value(caplog):
    frame = blocks(120, [4]).round(2)
    frame.loc[:1, "v0"] = -9999
    assert "-9999" not in analyze(frame, anonymous=True, keep_value=["-9999"]).to_json()
    model = analyze(frame).model
    with caplog.at_level("INFO", "pcareport"):
        model.project(frame.assign(v1=[*frame["v1"][:-1].astype(str), "0.5*"]), anonymous=True)
    assert "has a flag, and" in caplog.text


def consultations(doctors):
    return blocks(len(doctors), [4]).assign(doctor=doctors)


def test_a_baselines_levels_are_shown_only_if_their_column_is_named(tmp_path):
    frame = consultations(np.resize(DOCTORS, 150))
    baseline = saved(analyze(frame, mixed=True), tmp_path)
    for batch in (frame, frame[:3]):
        with pytest.raises(InputError, match="name its categories with --columns") as refusal:
            analyze(batch, baseline=baseline, anonymous=True)
        assert "Dr" not in str(refusal.value)
        named = analyze(batch, baseline=baseline, anonymous=True, columns=["v*", "doctor"])
        assert named.analysis.table.recipe.categories[0].levels == tuple(DOCTORS)


def test_a_rare_level_of_a_baseline_or_of_its_batch_is_refused(tmp_path):
    common, rare = (consultations(np.repeat(DOCTORS, [60, 60, last])) for last in (60, 2))
    options = {"anonymous": True, "columns": ["v*", "doctor"]}
    with pytest.raises(InputError, match="In this batch, a level of 'doctor' has fewer than 5 rows"):
        analyze(rare, baseline=saved(analyze(common, mixed=True), tmp_path), **options)
    with pytest.raises(InputError, match="The baseline has a level of fewer than 5 rows"):
        analyze(common, baseline=saved(analyze(rare, mixed=True), tmp_path), **options)
