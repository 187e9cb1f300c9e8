"""What a run does with the user's own files: baselines, models, images and folders of parts."""

import pandas as pd
import pytest
from PIL import Image

import pcareport
from pcareport.publish.report import write_source
from tests.simulated import analyze, blocks, saved_model

QUICK = {"to": "html", "sections": "summary"}


def test_a_folders_own_baseline_stays_until_a_run_without_it(quarto, tmp_path):
    pcareport.render(blocks(80, [4]), out=tmp_path, **QUICK)
    model = tmp_path / "model.json"
    first = model.read_bytes()
    for shift in (0.01, 2, 2):
        report = pcareport.render(blocks(80, [4]) + shift, out=tmp_path, baseline=model, **QUICK)
        assert (report.results.drifted, model.read_bytes()) == (shift == 2, first)
    with pytest.raises(pcareport.InputError, match="copy it elsewhere"):
        pcareport.render(blocks(80, [4]), out=tmp_path, baseline=tmp_path / "batch-model.json", **QUICK)
    batch = (tmp_path / "batch-model.json").read_bytes()
    pcareport.render(blocks(80, [4]) + 2, out=tmp_path, **QUICK)
    assert model.read_bytes() != first and not (tmp_path / "batch-model.json").exists()
    assert batch != first
    with pytest.raises(pcareport.InputError, match="different dataset"):
        pcareport.render(blocks(80, [5]), out=tmp_path, **QUICK)


def test_a_report_among_the_parts_is_not_read_as_one(quarto, tmp_path):
    blocks(30, [3]).to_csv(tmp_path / "part.csv", index=False)
    pcareport.render(tmp_path, out=tmp_path, **QUICK)
    assert pcareport.analyze(tmp_path).analysis.table.rows_read == 30


def test_scores_never_replace_the_model_of_a_named_folder(cli, tmp_path):
    model = saved_model(blocks(30, [3]), tmp_path)
    blocks(5, [3]).to_csv(tmp_path / "new.csv", index=False)
    assert "is an input" in cli("project", tmp_path, tmp_path / "new.csv", "-o", model, code=2).stderr
    cli("project", tmp_path, tmp_path / "new.csv", "-o", tmp_path / "new.csv" / "scores.csv", code=2)


def test_projected_rows_keep_their_index(tmp_path):
    frame = blocks(30, [3])
    model = pcareport.load_model(saved_model(frame, tmp_path))
    assert model.project(frame.iloc[[20, 5]]).index.tolist() == [20, 5]


def test_images_are_copied_under_their_real_format_and_bad_ones_refused(tmp_path):
    out, logo = tmp_path / "out", tmp_path / "logo.png"
    out.mkdir()
    Image.new("RGB", (8, 8)).save(logo, "JPEG")
    (tmp_path / "summary.md").write_text("![Site](logo.png)")
    write_source(analyze(blocks(30, [3]), logo=logo, notes=tmp_path), out)
    assert (out / "theme" / "logo.jpg").is_file()
    assert "![Site](figures/note-summary-0.jpg)" in (out / "report.qmd").read_text(encoding="utf-8")
    assert (out / "figures" / "note-summary-0.jpg").is_file()
    logo.write_text("not an image")
    with pytest.raises(pcareport.InputError, match="not a readable"):
        write_source(analyze(blocks(30, [3]), logo=logo), out)


def test_sections_with_nothing_in_them_are_refused(tmp_path):
    with pytest.raises(pcareport.InputError, match="nothing for --sections changes"):
        write_source(analyze(blocks(30, [3]), sections="changes"), tmp_path)


def test_an_anonymous_report_holds_no_excluded_id_and_no_extreme_value(tmp_path):
    frame = blocks(30, [4]).round(3).set_axis([f"Patient{row}" for row in range(30)])
    frame.iloc[3, 1] = 19.87654
    pd.DataFrame(frame.T).to_csv(tmp_path / "wide.csv", index_label="gene")
    (out := tmp_path / "out").mkdir()
    write_source(
        pcareport.analyze(tmp_path / "wide.csv", transpose=True, anonymous=True, exclude="Patient7"), out
    )
    for file in [*out.glob("*.*"), *out.glob("tables/*")]:
        text = file.read_text(encoding="utf-8")
        assert "Patient" not in text, file.name
        assert "19.87654" not in text, file.name
