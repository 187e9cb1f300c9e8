"""What a report folder and the site keep when a report turns anonymous."""

import json

import pytest

from pcareport.publish.folder import files_under
from pcareport.publish.report import PER_ROW_TABLES

ANONYMOUS = ["render", "iris.csv", "--sections", "summary", "--to", "html", "--anonymous"]


def test_turning_anonymous_clears_the_folder_and_the_site_and_loses_no_edit(cli, project):
    folder, published = project / "reports" / "iris", project / "_site" / "reports" / "iris"
    (folder / "report.pdf").write_text("edited")
    (folder / "report.html.bak").write_text("earlier")
    cli("site", "--row-tables", cwd=project)
    assert (published / "report.pdf").read_text() == "edited"
    (published / "tables" / "scores.csv").write_text("edited on the site")

    assert "may not be anonymous" in cli(*ANONYMOUS, cwd=project, code=2).stderr
    cli(*ANONYMOUS, "--force", cwd=project)
    assert sorted(path.name for path in folder.glob("report.*")) == ["report.html", "report.qmd"]
    assert files_under(folder.with_suffix(".bak")) == ["report.html.bak", "report.pdf"]

    assert "may not be anonymous" in cli("site", cwd=project, code=2).stderr
    assert "is anonymous" in cli("site", "--row-tables", "--force", cwd=project).stderr
    names = {name.rpartition("/")[2] for name in files_under(published)}
    assert {"report.html", "variance.csv"} <= names
    assert not names & {*PER_ROW_TABLES, "results.json", "model.json", "report.pdf", "scores.csv.bak"}
    assert files_under(project / "_site.bak") == ["reports/iris/tables/scores.csv"]


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_folder_of_the_first_release_is_published_unless_anonymous(cli, project, anonymous):
    if anonymous:  # Then the site must lose its earlier copy.
        cli("site", cwd=project)
    manifest, results = (project / "reports" / "iris" / name for name in (".pcareport.json", "results.json"))
    record, numbers = json.loads(manifest.read_text()), json.loads(results.read_text())
    del record["about"]["anonymous"], record["about"]["baselines"]
    numbers["options"]["anonymous"] = anonymous
    manifest.write_text(json.dumps(record))
    results.write_text(json.dumps(numbers))
    assert ("Render it again" in cli("site", "--row-tables", cwd=project).stderr) == anonymous
    assert (project / "_site" / "reports" / "iris").exists() != anonymous
    cli("project", "reports/iris", "iris.csv", cwd=project)
