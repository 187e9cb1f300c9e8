import io
import shutil

import pandas as pd
import pytest


@pytest.fixture
def job(example_reports, examples, tmp_path):
    shutil.copy(example_reports / "iris" / "model.json", tmp_path)
    shutil.copy(examples / "iris.csv", tmp_path)
    return tmp_path


def test_the_fitted_rows_get_the_reports_scores(cli, job, example_reports):
    cli("project", "model.json", "iris.csv", "-o", "new/scores.csv", cwd=job)
    reported = pd.read_csv(example_reports / "iris" / "tables" / "scores.csv")
    projected = pd.read_csv(job / "new" / "scores.csv")
    pd.testing.assert_frame_equal(projected[["PC1", "PC2"]], reported[["PC1", "PC2"]], atol=1e-10, rtol=0)
    assert [path.name for path in (job / "new").iterdir()] == ["scores.csv"]


def test_one_row_through_a_pipe_with_an_inert_id(cli, job):
    row = "tag;Petal.Width;Petal.Length;Sepal.Width;Sepal.Length\n=1+1;0,2;1,4;3,5;5,1\n"
    scores = pd.read_csv(
        io.StringIO(cli("project", "model.json", "-", "--id", "tag", input=row, cwd=job).stdout)
    )
    assert scores["PC1"].tolist() == pytest.approx([-2.2571], abs=1e-4)
    assert scores.iloc[0, 0] == "'=1+1"


@pytest.mark.parametrize("target", ["iris.csv", "./model.json", "link.csv"])
def test_an_input_is_never_the_output(cli, job, target):
    (job / "link.csv").symlink_to("iris.csv")
    before = (job / target).read_bytes()
    assert "is an input" in cli("project", "model.json", "iris.csv", "-o", target, cwd=job, code=2).stderr
    assert (job / target).read_bytes() == before


def test_a_failure_leaves_the_earlier_scores(cli, job):
    (job / "scores.csv").write_text("earlier")
    pd.read_csv(job / "iris.csv").drop(columns="Sepal.Width").to_csv(job / "short.csv", index=False)
    done = cli("project", "model.json", "short.csv", "-o", "scores.csv", cwd=job, code=2)
    assert "Sepal.Width" in done.stderr
    assert (job / "scores.csv").read_text() == "earlier"
    assert not list(job.glob(".*"))
