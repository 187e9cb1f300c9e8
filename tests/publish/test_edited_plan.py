import json

import pandas as pd
import pytest

MINE = '# mine\n[column."Sepal.Width"]\nrole = "ignored"\n'
SHORT = ("--sections", "summary", "--to", "html")


def variables(project):
    return json.loads((project / "reports/iris/results.json").read_text())["pca"]["variables"]


def test_an_edited_plan_is_used_for_new_data_and_is_never_replaced_or_published(project, cli):
    (plan := project / "reports/iris/plan.toml").write_text(MINE)
    pd.read_csv(project / "iris.csv")[:120].eval("stalk = index * 7 % 11 / 3").to_csv(
        project / "iris.csv", index=False
    )
    cli("render", "iris.csv", *SHORT, "--anonymous", "--force", cwd=project)
    assert variables(project) == ["Sepal.Length", "Petal.Length", "Petal.Width", "stalk"]
    assert plan.read_text() == MINE
    cli("site", "--row-tables", cwd=project)
    assert not list((project / "_site").rglob("*.toml"))


def test_an_edit_makes_a_current_report_stale(project):
    from pcareport.options import Options
    from pcareport.publish.about import unchanged
    from pcareport.publish.edited_plan import with_edited_plan

    folder, options = project / "reports/iris", Options.from_mapping({"sections": "summary"})
    assert unchanged(project / "iris.csv", with_edited_plan(options, folder), folder)
    (folder / "plan.toml").write_text(MINE)
    assert not unchanged(project / "iris.csv", with_edited_plan(options, folder), folder)


@pytest.mark.parametrize("force", [False, True])
def test_the_plan_command_loses_no_edit(cli, examples, tmp_path, force):
    (plan := tmp_path / "plan.toml").write_text(MINE)
    cli("plan", examples / "iris.csv", "-o", plan, *["--force"] * force, code=0 if force else 2)
    assert (tmp_path / "plan.toml.bak" if force else plan).read_text() == MINE
    assert ("[column.Species]" in plan.read_text()) == force
