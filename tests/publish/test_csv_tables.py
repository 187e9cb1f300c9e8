"""The CSV files, as Excel and other programs meet them."""

import codecs
import stat
from pathlib import Path

import pandas as pd
import pytest

import pcareport
from pcareport.options import Options
from pcareport.publish.csv_files import save_csv
from pcareport.publish.csv_tables import write_tables
from pcareport.publish.folder import OutputFolder
from pcareport.publish.scores import write_scores
from pcareport.support import scratch


@pytest.fixture
def job(examples, tmp_path):
    """data.csv, whose last row alone has an accent, and its model."""
    table = pd.read_csv(examples / "iris.csv")
    table.insert(0, "name, full", [*(f"p{row}" for row in range(149)), "Zoë"])
    table.to_csv(tmp_path / "data.csv", index=False)
    model = pcareport.analyze(tmp_path / "data.csv", id="name, full").model
    (tmp_path / "model.json").write_text(model.to_json(), encoding="utf-8")
    return tmp_path


def project(job, out):
    write_scores(job / "model.json", str(job / "data.csv"), Options(), out)


def test_only_a_table_beyond_ascii_has_a_byte_order_mark(job):
    write_tables(pcareport.analyze(job / "data.csv", id="name, full"), job / "tables")
    assert (job / "tables" / "scores.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert (job / "tables" / "variance.csv").read_bytes().isascii()


def test_marked_scores_are_read_back_and_known_as_ours(job):
    for _ in range(2):
        project(job, job / "scores.csv")
    assert (job / "scores.csv").read_bytes().count(codecs.BOM_UTF8) == 1
    assert pd.read_csv(job / "scores.csv")["name, full"].iloc[-1] == "Zoë"
    assert pcareport.analyze(job / "scores.csv", id="name, full", columns=["PC1", "PC2"]).variables


def test_standard_output_has_no_mark(job, capfdbinary):
    project(job, None)
    assert capfdbinary.readouterr().out.startswith(b'"name, full"')


def test_gaps_stay_empty(tmp_path):
    save_csv([pd.DataFrame({"id": ["a", None], "x": [1, 2]})], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == ['"a",1', ",2"]


def test_rows_without_an_id_are_not_called_none(examples):
    results = pcareport.analyze(examples / "iris.csv")
    assert results.analysis.rows.scored.points["id"].isna().all()


@pytest.mark.parametrize("windows", [False, True])
def test_drafts_are_private_except_where_they_would_stay_so(job, monkeypatch, windows):
    """On Windows, a file from a folder of mode 700 keeps that folder's ACL."""
    monkeypatch.setattr(scratch, "_WINDOWS", windows)
    (job / "built").mkdir()
    (job / "built" / "report.html").touch()
    modes, rename = [], Path.replace

    def spy(draft, target):
        modes.append(stat.S_IMODE(draft.parent.stat().st_mode))
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", spy)
    project(job, job / "scores.csv")
    OutputFolder(job / "report", ".pcareport.json").replace(job / "built", {})
    assert len(modes) > 1
    assert set(modes) == {stat.S_IMODE((job / "built").stat().st_mode) if windows else 0o700}
