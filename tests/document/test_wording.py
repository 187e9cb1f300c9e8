"""The sentences, without Quarto."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import nodes

import pcareport
from pcareport.document.compose import fragment
from pcareport.document.context import Context
from pcareport.document.environment import environment
from pcareport.document.markup import plain_text
from pcareport.document.messages import headline, terminal_lines
from pcareport.language import ENGLISH
from pcareport.options import SECTIONS
from tests.conftest import ROOT
from tests.simulated import analyze, blocks, noise, saved_model, table, with_gaps

numerals = ENGLISH.numerals


def text(results, *sections):
    return html.unescape(fragment(results, sections, "", "figures").markdown).replace("*", "")


def number(written):
    return float(written.replace("−", "-"))


@pytest.fixture(scope="module")
def iris(examples):
    return pcareport.analyze(examples / "iris.csv")


def test_iris_reads_as_a_teacher_would_tell_it(iris):
    written = text(iris)
    for sentence in (
        "High values of Petal.Length, Petal.Width and Sepal.Length go with low values of Sepal.Width.",
        "PC2 (23%) is mainly Sepal.Width",
        "setosa hardly overlaps with any other group.",
        "| Component | Eigenvalue |",
        "| PC1 | 2.9185 | 1.7084 | 73.0% |",
        "| PC1 | 1.7084 | 73.0% | 2.0563 | 92.5% |",
    ):
        assert sentence in written


def test_the_numbers_in_the_prose_are_those_in_results_json(examples):
    saved = json.loads(pcareport.analyze(examples / "wine.csv").to_json())
    pca, paragraphs = saved["pca"], saved["summary"].split("\n\n")
    for at, paragraph in enumerate(paragraphs[:3]):
        assert f"{pca['proportion'][at]:.0%}" in paragraph
        quoted = re.findall(r"(\w+) (?:most closely )?\((?:r = )?(−?[01]\.\d\d)\)", paragraph)
        assert quoted
        for name, correlation in quoted:
            assert number(correlation) == round(pca["correlations"][pca["variables"].index(name)][at], 2)
    assert f"hold {sum(pca['proportion'][:3]):.0%} of" in paragraphs[3]


def test_the_worked_row_adds_up(iris):
    rows = [
        line.split(" | ") for line in text(iris, "scores").splitlines() if re.match(r"\| (Sepal|Petal)", line)
    ]
    for _, x, mean, sd, z, weight, product, *_ in rows:
        assert (number(x) - number(mean)) / number(sd) == pytest.approx(number(z), abs=0.01)
        assert number(z) * number(weight) == pytest.approx(number(product), abs=0.01)
    assert sum(number(row[6]) for row in rows) == pytest.approx(iris.scores["PC1"].iloc[0], abs=0.02)


def test_noise_gets_no_story():
    written = text(analyze(noise(100, 8)))
    assert "no component stands out from noise" in written
    assert not re.search(
        r"PC\d (\(\d+%\) )?(is|rises|falls) |go together|contrast|highest scores|Cluster", written
    )


def test_drift_leads_the_summary(tmp_path):
    shifted = blocks(300, [5], seed=1).assign(v2=lambda frame: frame.v2 - 1)
    results = pcareport.analyze(shifted, baseline=saved_model(blocks(300, [5]), tmp_path))
    assert text(results).split("\n\n")[1].startswith("Drift was detected.")
    assert "The mean of v2 fell by" in text(results, "summary")
    assert "## What changed" in text(results)
    assert headline(results) == "The data has drifted from the baseline in v2."


def test_a_fragile_result_is_said_before_the_figure():
    frame = noise(40, 6)
    frame.iloc[0] = 12.5
    summary = text(analyze(frame), "summary")
    assert summary.index("The only pattern comes from one unusual row.") < summary.index("![")


def test_labels_and_units_replace_names(examples, tmp_path):
    (tmp_path / "labels.csv").write_text('name;label;unit\nSepal.Width;"Width, sepal";cm\n')
    written = text(pcareport.analyze(examples / "iris.csv", labels=tmp_path / "labels.csv"))
    assert "Width, sepal (cm)" in written
    assert "Sepal.Width" not in written


def test_every_finding_has_sentences(examples, tmp_path):
    wild = noise(40, 5)
    wild.iloc[0] += 30
    tables = [
        (examples / "iris.csv", {}),
        (examples / "wine.csv", {"rotate": "varimax"}),
        (blocks(200, [3] * 8), {}),
        (blocks(300, [4, 4]), {}),
        (blocks(40, [2], loading=0.55), {}),
        (wild, {}),
    ]
    (tmp_path / "verdicts.j2").write_text("<% macro no_outliers(e) %>All is well.<% endmacro %>")
    said = {}
    for data, options in tables:
        results = pcareport.analyze(data, templates=tmp_path, **options)
        context = Context(results)
        said |= {found.code: plain_text(context.say(found.code)) for found in results.findings}
    assert said["no_outliers"] == "All is well."
    assert [code for code, text in said.items() if not re.fullmatch(r"\w.*\.", text)] == []
    documented = re.findall(
        r"`(\w+)`", (ROOT / "docs" / "python.md").read_text().split("| Topic | Codes |")[1]
    )
    shipped = [Context(pcareport.analyze(wild)).macros(file) for file in ("claims.j2", "verdicts.j2")]
    assert [code for code in documented if not any(hasattr(one, code) for one in shipped)] == ["variables"]


def assert_stands_alone(markdown):
    defined = re.findall(r"\{#((?:fig|tbl|sec)-[\w-]+)", markdown)
    assert len(set(defined)) == len(defined)
    assert set(re.findall(r"@([\w-]+)", markdown)) <= set(defined)
    return defined


def test_a_section_alone_points_at_nothing_outside_it(examples):
    results = pcareport.analyze(examples / "wine.csv", rotate="varimax")
    alone = [[name] for name in SECTIONS if name != "changes"]
    for parts in (*alone, ["groups", "appendix"], []):
        defined = assert_stands_alone(fragment(results, parts, "w1-", "figures").markdown)
        assert all(name.split("-")[1] == "w1" for name in defined)


def test_notes_sections_and_templates_are_the_users(iris, examples, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "data.md").write_text("Measured in **1935**.")
    (tmp_path / "mine" / "sections").mkdir(parents=True)
    (tmp_path / "mine" / "sections" / "method.qmd.j2").write_text("We kept << results.retained >>.")
    options = {"notes": tmp_path / "notes", "templates": tmp_path / "mine", "sections": "data,method"}
    results = pcareport.analyze(examples / "iris.csv", **options)
    assert fragment(results, [], "", "f").markdown.endswith("Measured in **1935**.\n\nWe kept 1.\n")
    assert "Summary {" not in text(results)

    (tmp_path / "mine" / "sections" / "method.qmd.j2").write_text("<< no_such_thing >>")
    with pytest.raises(pcareport.InputError, match="no_such_thing"):
        text(results)
    (tmp_path / "notes" / "sumary.md").touch()
    with pytest.raises(pcareport.InputError, match="Did you mean 'summary'"):
        text(results)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    rows=st.sampled_from([3, 8, 12, 40]),
    variables=st.sampled_from([2, 3, 16, 45]),
    shape=st.sampled_from(["plain", "gaps", "rank one", "curve", "units", "wild"]),
    groups=st.sampled_from([0, 2, 20]),
    options=st.fixed_dictionaries(
        {}, optional={"scale": st.just(False), "rotate": st.just("varimax"), "anonymous": st.just(True)}
    ),
)
def test_any_table_gets_a_whole_report(rows, variables, shape, groups, options):
    frame = blocks(rows, [variables])
    frame = {
        "plain": frame,
        "gaps": pd.concat([frame[:3], with_gaps(frame[3:], 0.2)]),
        "rank one": table(np.outer(frame.v0, np.arange(1, variables + 1))),
        "curve": frame.cumsum(axis=1),
        "units": frame * 10.0 ** np.linspace(-9, 12, variables),
        "wild": frame.mask(frame == frame.iloc[0, 0], 1e9 + 0.5),
    }[shape]
    if groups:
        frame, options = frame.assign(g=[f"G{row % groups}" for row in range(rows)]), options | {"group": "g"}
    results = analyze(frame, **options)
    written = "\n".join([text(results), *(line for _, line in terminal_lines(results)), headline(results)])
    assert "## Method" in written
    assert_stands_alone(fragment(results, [], "", "f").markdown)
    assert "<table" in results._repr_html_()
    assert not re.search(r"\bnan\b|\binf\b|\0| [,.;)] |[a-z]\.[A-Z][a-z]|\n +\S", written)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (numerals.percent(0.99996), ">99.9%"),
        (numerals.percent(1), "100.0%"),
        (numerals.percent(0.0002), "<0.1%"),
        (numerals.fixed(-0.001), "0.00"),
        (numerals.number(-0.04243), "−0.0424"),
        (numerals.number(643131.08), "643,131"),
        (numerals.number(2.5e-7), "2.50×10⁻⁷"),
        (numerals.aligned([5.1, 3, float("nan")]), ["5.1", "3.0", "–"]),
        (numerals.aligned([1e8 + 0.25], 3, 1.0), ["100,000,000.25"]),
    ],
)
def test_numerals(written, expected):
    assert written == expected


@pytest.mark.parametrize("path", sorted((ROOT / "templates").rglob("*.j2")), ids=lambda path: path.name)
def test_templates_leave_the_decisions_to_python(path):
    tree = environment(None).parse(path.read_text(encoding="utf-8"))
    assert not list(tree.find_all(nodes.Slice))
    choosing = {"select", "reject", "selectattr", "rejectattr", "sort", "min", "max"}
    assert not {found.name for found in tree.find_all(nodes.Filter)} & choosing
    # A kind may be matched with its name, and a name be looked up in a list.
    for test in tree.find_all(nodes.Operand):
        is_kind = test.op in ("eq", "ne") and isinstance(getattr(test.expr, "value", None), str)
        assert is_kind or test.op in ("in", "notin"), f"line {test.lineno}"


def test_the_reasons_for_roles_are_the_users_too(examples, tmp_path):
    (tmp_path / "reasons.toml").write_text('measurement = "Messwert"')
    results = pcareport.analyze(examples / "iris.csv", templates=tmp_path)
    written = fragment(results, ["data"], "", "f").markdown
    assert "Messwert" in written
    assert "repeated labels" in written


def test_a_ratio_is_printed_in_the_plans_unit(tmp_path):
    frame = 0.001 + blocks(200, [4]) / 10_000
    ratio = 'per = "people"\nunit = "per 1,000 people"\ntimes = 1000\n'
    (plan := tmp_path / "plan.toml").write_text(
        "".join(f"[column.{name}]\n{ratio}" for name in frame) + '[column.people]\nrole = "ignored"'
    )
    people = np.arange(200) % 7 * 5000 + 1000
    counts = frame.mul(people, axis=0).assign(people=people)
    assert "per 1,000" not in pcareport.analyze(counts, plan=plan, transform="none").summary
    summary = pcareport.analyze(counts, plan=plan).summary
    assert re.search(r"goes from 0\.[89]\d* to 1\.[01]\d* per 1,000 people", summary)
