import io
import shutil
from functools import partial

import pandas as pd
import pytest

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.publish.scores import write_scores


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


def test_redirected_input_is_never_the_output(cli, job):
    with (job / "iris.csv").open() as table:
        done = cli("project", "model.json", "-", "-o", "iris.csv", "--force", stdin=table, cwd=job, code=2)
    assert "is an input" in done.stderr


@pytest.mark.parametrize("kind", ["table", "workbook", "annotated"])
def test_a_file_of_the_users_is_replaced_only_by_force_and_kept(job, kind):
    out, run = job / "out", partial(write_scores, job / "model.json", str(job / "iris.csv"), Options())
    run(out)
    scores = pd.read_csv(out)
    if kind == "workbook":
        scores.to_excel(out, index=False, engine="openpyxl")
    else:
        (scores.assign(note="seen") if kind == "annotated" else scores[["PC1"]]).to_csv(out, index=False)
    mine = out.read_bytes()
    with pytest.raises(InputError, match="not an earlier output"):
        run(out)
    assert out.read_bytes() == mine
    run(out, force=True)
    assert (job / "out.bak").read_bytes() == mine
    assert pd.read_csv(out).equals(scores)


@pytest.mark.parametrize(
    "earlier", ["", '"a,b","PC1","PC2","score_distance","orthogonal_distance","outlier"\n']
)
def test_an_empty_file_or_another_models_scores_are_replaced_in_the_same_mode(job, earlier):
    (out := job / "scores.csv").write_text(earlier)
    out.chmod(0o600)
    for _ in range(2):
        write_scores(job / "model.json", str(job / "iris.csv"), Options(), out)
    assert (len(pd.read_csv(out)), out.stat().st_mode & 0o777) == (150, 0o600)


def test_a_failure_leaves_the_earlier_scores(cli, job):
    cli("project", "model.json", "iris.csv", "-o", "scores.csv", cwd=job)
    earlier = (job / "scores.csv").read_text()
    pd.read_csv(job / "iris.csv").drop(columns="Sepal.Width").to_csv(job / "short.csv", index=False)
    done = cli("project", "model.json", "short.csv", "-o", "scores.csv", cwd=job, code=2)
    assert "Sepal.Width" in done.stderr
    assert (job / "scores.csv").read_text() == earlier
    assert not list(job.glob(".*"))
