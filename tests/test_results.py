import subprocess
import sys

import pandas as pd
import pytest
from plotnine import ggplot

import pcareport


@pytest.fixture(scope="module")
def penguins(examples):
    return pcareport.analyze(examples / "penguins.csv")


def test_a_frame_gives_what_its_file_gives(penguins, examples):
    from_frame = pcareport.analyze(pd.read_csv(examples / "penguins.csv")).to_dict()
    for key in ("rows", "pca", "supplementary", "outliers", "stability"):
        assert from_frame[key] == penguins.to_dict()[key]


def test_the_tables_are_data_frames_with_the_users_names(penguins):
    assert penguins.scores.loc[1, "species"] == "Adelie"
    assert 4 not in penguins.scores.index
    assert penguins.eigenvectors.index[0] == "bill_length_mm"
    assert penguins.columns.loc["species", "role"] == "group"
    assert penguins.variance["cumulative"].iloc[-1] == pytest.approx(1)
    assert set(penguins.supplementary.index) >= {"species", "island", "sex"}


def test_figures_are_plotnine_plots(penguins):
    assert isinstance(penguins.figure("biplot"), ggplot)
    with pytest.raises(pcareport.InputError, match="Did you mean 'scree'"):
        penguins.figure("scre")


def test_the_notebook_view_tells_the_result_and_escapes_names(examples):
    frame = pd.read_csv(examples / "iris.csv").rename(columns={"Sepal.Width": "<script>"})
    view = pcareport.analyze(frame)._repr_html_()
    assert "73.0%" in view
    assert "setosa stands apart" in view
    assert "&lt;script&gt;" in view
    assert "<script>" not in view


def test_analysing_loads_no_plotting_library(examples):
    code = f"import sys, pcareport; pcareport.analyze({str(examples / 'iris.csv')!r}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "pandas" in loaded
    assert not {"plotnine", "matplotlib"} & set(loaded)
