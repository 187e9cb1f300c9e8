"""Answers that are scored by their own numbers, or by a plan's order."""

import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcareport
from pcareport.errors import InputError

ITEMS = pd.read_csv(Path(__file__).parents[2] / "docs/examples/survey.csv").iloc[:, :4]


def worded(words):
    return ITEMS.map(lambda score: words[score - 1])


def analysed(folder, data, order):
    data.to_csv(folder / "answers.csv", index=False)
    lines = (f"[column.{name}]\norder = {json.dumps(order)}\n" for name in ITEMS)
    (folder / "plan.toml").write_text("".join(lines))
    return pcareport.analyze(folder / "answers.csv", plan=folder / "plan.toml")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        (["nie", "selten", "manchmal", "oft", "immer"], 1),
        (["None", "1-2 times", "3-4 times", "5-9 times", "10 times"], 1),
        (["--", "-", "o", "+", "++"], 1),
        (["0", "1-2", "3-5", "6-9", "10+"], 0),
        (["कम", "काम", "कमी", "不知", "很多"], 1),
        (["no", "not sure", "maybe", "mostly", "yes"], 1),
    ],
)
def test_a_plans_order_scores_any_wording(tmp_path, words, first):
    results = analysed(tmp_path, worded(words), words)
    assert_allclose(results.statistics["mean"], ITEMS.mean() - 1 + first)
    assert_allclose(results.model.project(worded(words)).PC1, results.scores.PC1)
    (tmp_path / "again.toml").write_text(results.plan, encoding="utf-8")
    again = pcareport.analyze(tmp_path / "answers.csv", plan=tmp_path / "again.toml")
    assert_allclose(again.scores.PC1, results.scores.PC1)


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (["a", "b", "c", "d"], "lacks 'e'"),
        (["a", "A"], "two or more different"),
        (["1", "5", "a"], "do not fit those steps"),
    ],
)
def test_a_faulty_order_is_refused(tmp_path, order, words):
    with pytest.raises(InputError, match=words):
        analysed(tmp_path, worded("abcde"), order)


def test_numbered_labels_count_as_their_numbers():
    data = worded(["0 - Not at all", "1 - A little", "2 - Moderately", "3 - Quite a bit", "4 - Extremely"])
    data = data.assign(region=["1 - North", "2 - South", "3 - East", "4 - West"] * 100)
    results = pcareport.analyze(data)
    assert results.variables == tuple(ITEMS)
    assert_allclose(results.statistics["mean"], ITEMS.mean() - 1)
    assert_allclose(results.model.project(data).PC1, results.scores.PC1)
