import re
import shutil

import pytest

from pcareport.options import Options
from pcareport.publish import stamp
from pcareport.publish.about import unchanged
from pcareport.publish.batch import render_all
from pcareport.publish.config import Job
from pcareport.quarto.program import Quarto

SHORT = {"sections": "summary"}


def results(done):
    table = done.stderr.partition("Dataset ")[2].splitlines()[1:]
    return [tuple(re.split(r"\s{2,}", line)[:2]) for line in table]


def test_one_bad_dataset_does_not_stop_the_rest(cli, project, examples):
    (project / "bad.csv").write_text("a,b\nx,y\n")
    (project / "again").mkdir()
    for copy in ("wine.csv", "again/wine.csv"):
        shutil.copy(examples / "wine.csv", project / copy)
    data = ["bad.csv", "iris.csv", "wine.csv", "again/wine.csv"]
    done = cli("render", *data, "--sections", "summary", "--to", "html", "--quiet", cwd=project, code=2)
    assert results(done) == list(zip(data, ["failed", "unchanged", "written", "failed"], strict=True))
    assert "already the folder of wine.csv" in done.stderr
    assert sorted(path.name for path in (project / "reports").iterdir()) == ["iris", "wine"]


def test_a_fixed_date_gives_the_same_bytes_alone_and_together(
    example_reports, examples, snapshot, monkeypatch
):
    runs, rendering = [], Quarto.rendering
    monkeypatch.setattr(Quarto, "rendering", lambda self, jobs: runs.append(jobs) or rendering(self, jobs))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    # As deep as the first, since a folder records the way to its data.
    folder = example_reports.parent.with_name("together") / "reports"
    formats = {"iris": "html,pdf,docx", "penguins": "html,pdf"}
    jobs = [
        Job(f"{examples}/{name}.csv", Options(to=to), folder / name, True) for name, to in formats.items()
    ]
    assert [outcome.error for outcome in render_all(jobs)] == [None, None]
    assert len(runs) == 1
    for name in formats:
        assert snapshot(folder / name) == snapshot(example_reports / name)


def test_a_report_that_quarto_cannot_typeset_fails_alone(quarto, examples, tmp_path):
    (tmp_path / "summary.md").write_text("{{< include absent.qmd >}}")
    options = {"bad": {"notes": tmp_path}, "good": {}}
    jobs = [
        Job(f"{examples}/iris.csv", Options(**SHORT, to="html", **own), tmp_path / name, True)
        for name, own in options.items()
    ]
    bad, good = render_all(jobs)
    assert "absent.qmd" in str(bad.error) and not (tmp_path / "bad").exists()
    assert good.report.paths["html"].is_file()


def test_the_documented_config_builds_once(cli, quarto, examples, tmp_path):
    page = (examples.parent.parent / "docs" / "publishing.md").read_text()
    (tmp_path / "pcareport.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    shutil.copy(examples / "iris.csv", tmp_path)
    for result in ("written", "unchanged"):
        assert results(cli("render", "--sections", "summary", cwd=tmp_path)) == [("iris.csv", result)] * 2
    assert "Irises, in centimetres" in (tmp_path / "reports" / "iris-unscaled" / "report.html").read_text()


def test_a_drift_fails_the_batch_even_when_skipped(cli, project):
    lines = (project / "iris.csv").read_text().splitlines(keepends=True)
    (project / "setosa.csv").write_text("".join(lines[:51]))
    (project / "pcareport.toml").write_text(
        '[[datasets]]\ndata = "setosa.csv"\nbaseline = "reports/iris/model.json"\nfail-on-drift = true\n'
    )
    for result in ("written", "unchanged"):
        done = cli("render", "--sections", "summary", "--to", "html", cwd=project, code=3)
        assert results(done) == [("setosa.csv", f"{result}, drifted")]


@pytest.mark.parametrize("change", ["data", "option", "format", "output", "templates"])
def test_any_change_means_a_new_render(project, monkeypatch, change):
    data, folder = project / "iris.csv", project / "reports" / "iris"
    assert unchanged(data, Options(**SHORT), folder)
    more = {"option": {"seed": 1}, "format": {"to": "docx"}}.get(change, {})
    if change == "data":
        data.write_text(data.read_text().replace("5.1", "5.2"))
    elif change == "output":
        (folder / "report.pdf").unlink()
    elif change == "templates":
        monkeypatch.setattr(stamp, "templates_dir", lambda: project)
    assert not unchanged(data, Options(**SHORT, **more), folder)


def test_the_stamp_follows_withheld_options_and_metadata_in_parts(tmp_path):
    hidden = [Options(anonymous=True, transpose=True, exclude=name) for name in ("Ann", "Bob")]
    stamps = {stamp.stamp("a.csv", "same", options) for options in hidden}
    for text in ("id\n1\n", "id\n2\n"):
        (tmp_path / "part.csv").write_text(text)
        stamps.add(stamp.stamp("a.csv", "same", Options(metadata=tmp_path / "*.csv")))
    assert len(stamps) == 4


@pytest.mark.parametrize("baseline", ["reports/iris", "reports/iris/model.json"])
def test_a_drifted_night_fails_again_on_the_folders_own_model(cli, project, baseline):
    model = project / "reports" / "iris" / "model.json"
    original = model.read_bytes()
    (project / "iris.csv").write_text("".join((project / "iris.csv").read_text().splitlines(True)[:51]))
    (project / "pcareport.toml").write_text(
        f'[[datasets]]\ndata = "iris.csv"\nbaseline = "{baseline}"\nfail-on-drift = true\n'
    )
    for result in ("written", "unchanged"):
        done = cli("render", "--sections", "summary", "--to", "html", cwd=project, code=3)
        assert results(done) == [("iris.csv", f"{result}, drifted")]
    assert model.read_bytes() == original


def test_the_stamp_follows_the_content_of_named_files(tmp_path):
    stamps = set()
    for text in ("One.", "Two."):
        (tmp_path / "summary.md").write_text(text)
        stamps.add(stamp.stamp("a.csv", "same", Options(notes=tmp_path)))
    assert len(stamps) == 2


def test_a_job_may_use_the_model_of_the_one_before_it(cli, quarto, examples, tmp_path):
    shutil.copy(examples / "iris.csv", tmp_path)
    (tmp_path / "pcareport.toml").write_text(
        '[[datasets]]\ndata = "iris.csv"\n'
        '[[datasets]]\ndata = "iris.csv"\nname = "again"\nbaseline = "reports/iris/model.json"\n'
    )
    done = cli("render", "--sections", "summary", "--to", "html", cwd=tmp_path)
    assert results(done) == [("iris.csv", "written")] * 2
