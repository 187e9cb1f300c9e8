"""A render that changes only words takes over the last analysis and figures, and gives the same files."""

import os
import pickle
import shutil
import time

import pytest

import pcareport
from pcareport import pipeline
from pcareport.document.compose import write_document
from pcareport.figures.export.process import DrawingProcess
from pcareport.options import Options
from pcareport.publish import reuse
from pcareport.publish.stamp import analysis_stamp, figure_stamp
from tests.conftest import EXAMPLES
from tests.simulated import blocks

SHORT = {"sections": "summary,components", "to": "html"}
BEFORE = """title = "Old"
about = "Old words."
limits = "An old limit."
[column.{0}]
label = "Old label"
unit = "old"
[column.{1}]
[component.PC2]
name = "Old name"
"""
AFTER = """about = "New words."
rows_are = "specimens"
[column.{0}]
[column.{1}]
label = "New label"
unit = "thousandths"
times = 1000
[component.PC1]
name = "New name"
"""


def planned(folder, text, **options):
    (folder / "plan.toml").write_text(text)
    return Options.from_mapping(options | {"plan": folder / "plan.toml"})


@pytest.mark.parametrize("case", ["plain", "anonymous", "mixed", "baseline", "small batch", "matrix"])
def test_an_analysis_in_new_words_is_the_one_that_they_would_give(case, tmp_path):
    frame, data = (
        blocks(80, [3, 3]).assign(site=["north", "south"] * 40, arm=list("abcd") * 20),
        tmp_path / "a.csv",
    )
    options = {"anonymous": case == "anonymous", "mixed": case == "mixed"}
    if case in ("baseline", "small batch"):
        (tmp_path / "model.json").write_text(pcareport.analyze(frame).model.to_json())
        options["baseline"] = tmp_path / "model.json"
    frame = {"small batch": frame[:4], "matrix": frame.corr(numeric_only=True).round(3)}.get(case, frame)
    frame.to_csv(data, index=case == "matrix")
    before = planned(tmp_path, BEFORE.format(*frame), **options)
    stamp, kept = analysis_stamp("a.csv", "", before), pickle.dumps(pipeline.compute(data, before))
    after = planned(tmp_path, AFTER.format(*frame), **options, title="New", author="The lab")
    assert analysis_stamp("a.csv", "", after) == stamp

    def written(results):
        write_document(results, tmp_path)
        model = results.analysis.row_side and results.model.to_json()
        return (tmp_path / "report.qmd").read_text(), results.to_json(), results.plan, model

    again = written(pipeline.interpret(pipeline.reworded(pickle.loads(kept), after)))
    assert again == written(pipeline.analyze(data, after))
    assert "New label" in again[1] and "Old" not in "".join(filter(None, again))


@pytest.mark.parametrize(
    ("text", "options", "same_analysis", "same_figures"),
    [
        ('about = "Flowers."\ntitle = "Irises"\n[column.a]', {"sections": "summary"}, True, True),
        ('[column.a]\nlabel = "Length"', {}, True, False),
        ('[column.a]\n[component.PC1]\nname = "Size"', {}, True, False),
        ('[column.a]\n[component.PC1]\nlow = "a"', {}, False, False),
        ('[column.a]\ntransform = "log"', {}, False, False),
        ('[column.a]\n[column.misspelt]\nlabel = "Length"', {}, False, False),
        ("about = 2024-01-01\nseed = 1\ncolumn = 2024-01-01", {}, False, False),
        ("[column.a]", {"lang": "de"}, False, False),
        ("[column.a]", {"anonymous": True}, False, False),
    ],
)
def test_only_words_leave_the_stamps_alone(text, options, same_analysis, same_figures, tmp_path):
    def stamps(options):
        return analysis_stamp("a.csv", "", options), figure_stamp("a.csv", "", options)

    before, after = stamps(planned(tmp_path, "[column.a]")), stamps(planned(tmp_path, text, **options))
    assert (before[0] == after[0], before[1] == after[1]) == (same_analysis, same_figures)


def test_a_new_title_redoes_no_analysis_and_no_figure(quarto, snapshot, tmp_path, monkeypatch):
    data, out = shutil.copy(EXAMPLES / "states.csv", tmp_path), tmp_path / "report"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    pcareport.render(data, out, title="New", **SHORT)
    fresh = snapshot(out)
    with monkeypatch.context() as patch:
        patch.delattr(pipeline, "compute")
        patch.delattr(DrawingProcess, "warm_up")
        pcareport.render(data, out, title="Other", **SHORT)
    assert "<title>Other</title>" in (out / "report.html").read_text()
    (out / "figures" / "scree.svg").unlink()
    pcareport.render(data, out, title="New", **SHORT)
    assert snapshot(out) == fresh


def test_what_is_kept_is_of_no_use_without_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("PCAREPORT_CACHE", str(tmp_path))
    analysis = pipeline.compute(blocks(30, [3]).assign(name=[f"Private {at}" for at in range(30)]), Options())
    assert b"Private" in pickle.dumps(analysis)
    (kept := reuse.KeptAnalysis(tmp_path, "right")).keep(analysis)
    (file,) = (tmp_path / "analyses").iterdir()
    assert b"Private" not in file.read_bytes()
    assert kept.load().retained == analysis.retained
    assert reuse.KeptAnalysis(tmp_path, "wrong").load() is None
    for content in (b"", file.read_bytes()[:-1], pickle.dumps(analysis)):
        file.write_bytes(content)
        assert kept.load() is None


def test_the_oldest_analyses_make_room(tmp_path, monkeypatch):
    monkeypatch.setenv("PCAREPORT_CACHE", str(tmp_path))
    monkeypatch.setattr(reuse, "_MOST_BYTES", 2500)
    for name in "abc":
        reuse.KeptAnalysis(tmp_path / name, "").keep(name * 1000)
        os.utime(reuse.KeptAnalysis(tmp_path / name, "")._path, (0, time.time() + ord(name) - 200))
    assert [bool(reuse.KeptAnalysis(tmp_path / name, "").load()) for name in "abc"] == [False, True, True]
