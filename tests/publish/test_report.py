import json
import shutil
import sys
import zipfile

import pandas as pd
import pytest
from pypdf import PdfReader

import pcareport

SHORT = ["--sections", "summary"]


def test_the_folder_has_every_output_and_no_path_of_this_machine(example_reports, examples):
    folder = example_reports / "iris"
    assert "setosa" in (folder / "report.html").read_text()
    assert "setosa" in PdfReader(folder / "report.pdf").pages[0].extract_text()
    with zipfile.ZipFile(folder / "report.docx") as word:
        assert any(name.endswith(".png") for name in word.namelist())
        contents = [word.read(name) for name in word.namelist()]
    assert {"report.qmd", "results.json", "model.json", "figures", "tables"} < {
        p.name for p in folder.iterdir()
    }
    contents += [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    for path in (examples, example_reports, sys.prefix, "/tmp/"):
        assert not any(str(path).encode() in content for content in contents), path


def test_the_source_renders_again_with_plain_quarto_inside_this_repositorys_project(cli, project, examples):
    shutil.copy(examples.parent.parent / "_quarto.yml", project)
    source = project / "reports" / "iris" / "report.qmd"
    assert '\nparams:\n  data: "iris.csv"\n' in source.read_text()
    source.write_text(source.read_text() + "\n\nA remark of my own.\n")
    cli("quarto", "render", source, "--to", "html", cwd=project)
    assert "A remark of my own." in source.with_suffix(".html").read_text()


def test_new_content_at_the_same_path_replaces_the_report_and_its_stale_pdf(cli, project):
    folder = project / "reports" / "iris"
    (folder / "notes.txt").write_text("mine")
    pd.read_csv(project / "iris.csv").head(120).to_csv(project / "iris.csv", index=False)
    cli("render", "iris.csv", *SHORT, "--to", "html", cwd=project)
    assert json.loads((folder / "results.json").read_text())["rows"]["used"] == 120
    assert not (folder / "report.pdf").exists()
    assert (folder / "notes.txt").read_text() == "mine"


def test_adding_a_format_keeps_the_others_and_open_shows_it(cli, project):
    (project / "browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    (project / "browser").chmod(0o755)
    cli("render", "iris.csv", *SHORT, "--to", "docx", "--open", cwd=project, env={"BROWSER": "./browser"})
    folder = project / "reports" / "iris"
    assert {path.suffix for path in folder.glob("report.*")} == {".qmd", ".html", ".pdf", ".docx"}
    assert (project / "opened").read_text().strip() == (folder / "report.docx").as_uri()


def test_another_dataset_of_the_same_name_is_refused(cli, project, examples, snapshot):
    (project / "other").mkdir()
    shutil.copy(examples / "wine.csv", project / "other" / "iris.csv")
    before = snapshot(project)
    assert "a different dataset" in cli("render", "other/iris.csv", cwd=project, code=2).stderr
    assert snapshot(project) == before
    cli("render", "other/iris.csv", *SHORT, "--to", "html", "--force", cwd=project)
    assert "Barolo" in (project / "reports" / "iris" / "report.html").read_text()


def test_an_edited_source_is_never_lost(cli, project, snapshot):
    source = project / "reports" / "iris" / "report.qmd"
    source.write_text("My own words.")
    before = snapshot(project)
    assert "report.qmd has been edited" in cli("render", "iris.csv", cwd=project, code=2).stderr
    assert snapshot(project) == before
    cli("render", "iris.csv", *SHORT, "--to", "html", "--force", cwd=project)
    assert source.with_name("report.qmd.bak").read_text() == "My own words."


def test_a_frame_replaces_another_only_in_a_folder_that_was_named(quarto, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iris, short = pd.read_csv(examples / "iris.csv"), {"sections": "summary", "to": "html"}
    assert pcareport.render(iris, **short).paths["html"].samefile("reports/data/report.html")
    with pytest.raises(pcareport.InputError, match="a different dataset"):
        pcareport.render(iris.head(120), **short)
    pcareport.render(iris, out="named", **short)
    assert pcareport.render(iris.head(120), out="named", **short).results.analysis.table.rows_used == 120
