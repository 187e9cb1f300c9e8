import html
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

from pcareport.errors import InputError
from pcareport.options import Options
from pcareport.publish.folder import files_under
from pcareport.publish.shortcode import Call, expand, understand


def call(*words, metadata=None, prefix="one", **settings):
    return Call(prefix, False, list(words), list(settings.items()), list((metadata or {}).items()))


@pytest.fixture
def document(cli, quarto, examples, tmp_path):
    """A folder with the extension and iris.csv."""
    cli("init", tmp_path)
    shutil.copy(examples / "iris.csv", tmp_path)
    return tmp_path


def test_text_becomes_options():
    asked = call("a.csv", "--no-scale", "anonymous", exclude="a, b", components="2", section="scree,method")
    expected = Options(scale=False, anonymous=True, exclude=("a", "b"), components=2)
    assert understand(asked) == ("a.csv", ["scree", "method"], expected, {})


def test_metadata_serves_only_calls_without_a_table_except_for_anonymity():
    metadata = {"data": "m.csv", "group": "g", "seed": "1", "exclude": ["a, b"], "anonymous": "true"}
    assert understand(call(metadata=metadata, seed="2")) == (
        "m.csv",
        [""],
        Options(group="g", seed=2, exclude=("a, b",), anonymous=True),
        {},
    )
    assert understand(call("own.csv", metadata=metadata)) == ("own.csv", [""], Options(anonymous=True), {})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (call(), "Name one table"),
        (call("a.csv", "b.csv"), "takes one table"),
        (call("a.csv", grup="x"), "Did you mean 'group'"),
        (call("a.csv", "--group", "x"), "Write --group as group=VALUE"),
        (call("a.csv", scale="maybe"), "true or false"),
        (call("a.csv", components="two"), "a whole number"),
        (call("a.csv", section="data", sections="method"), "given twice"),
        (call("a.csv", "no-scale", scale="true"), "given twice"),
        (call("a.csv", axes="1,2", components="1,3"), "given twice"),
        (call(metadata={"data": "a.csv", "colour": "x"}), "in its own call"),
        (call("a.csv", title="x"), "front matter"),
    ],
)
def test_bad_calls_are_explained(asked, message):
    with pytest.raises(InputError, match=message):
        understand(asked)


@pytest.mark.parametrize(
    ("settings", "choices"),
    [
        ({"components": "1,3", "color": "a b"}, {"components": [1, 3], "colour": "a b"}),
        ({"axes": "3", "label": "5"}, {"components": [3], "label": 5}),
        ({"label": "5,"}, {"label": ["5"]}),
        ({"label": "all"}, {"label": "all"}),
    ],
)
def test_settings_for_a_figure_are_no_options(settings, choices):
    assert understand(call("a.csv", **settings))[2:] == (Options(), choices)


def test_chosen_figures_have_their_own_files_and_true_captions(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, analyses = str(examples / "iris.csv"), []
    monkeypatch.setenv("QUARTO_DOCUMENT_FILE", "a.qmd")
    Path("a.qmd").write_text("{{< pca iris.csv figure=scores >}}")
    chosen = expand(
        call(data, figure="scores", components="1,3", colour="Petal.Width", label="none"), analyses.append
    )
    other = expand(call(data, figure="scores", components="3,2"), analyses.append)
    usual = expand(call(data, figure="scores"), analyses.append)
    files = [Path(re.search(r"\(([^()]+\.svg)\)", text)[1]) for text in (chosen, other, usual)]
    assert len({file.read_bytes() for file in files}) == 3
    assert "PC1 against PC3. The colour follows *Petal.Width*." in html.unescape(chosen)
    assert not re.search("ellipse|named|PC2", chosen)
    assert re.search(r"PC3 against PC2\. .*\*Species\*\. An ellipse", html.unescape(other))
    with pytest.raises(InputError, match="is for a figure"):
        expand(call(data, section="scores", label="3"), analyses.append)


def test_calls_share_one_analysis_until_the_data_changes(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, analyses = Path(shutil.copy(examples / "iris.csv", "iris.csv")), []
    first = expand(call("iris.csv", section="components"), analyses.append)
    second = expand(call("iris.csv", section="components", prefix="two"), analyses.append)
    both = expand(call("iris.csv", section="biplot,method", figure="scores"), analyses.append)
    assert re.findall(r"/(\w+)\.svg", both) == ["biplot", "scores"]
    assert len(analyses) == 1
    labels = [set(re.findall(r"\{#([\w-]+)", text)) for text in (first, second)]
    assert labels[0] and not labels[0] & labels[1]

    with pytest.raises(InputError, match="biplot"):
        expand(call("iris.csv", section="biplt"), analyses.append)
    data.write_text("".join(data.read_text().splitlines(keepends=True)[:101]))
    Path("a.qmd").write_text("{{< pca iris.csv section=components >}}")
    assert expand(replace(call("iris.csv", section="components"), page="a.qmd"), analyses.append) != first


def test_a_lone_call_draws_only_its_own_figure(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(examples / "iris.csv", tmp_path)
    for drawn in (["scree"], ["scree", "circle"]):
        Path("a.qmd").write_text(f"{{{{< pca iris.csv figure={drawn[-1]} >}}}}\n")
        expand(replace(call("iris.csv", figure=drawn[-1]), page="a.qmd"), print)
        assert {path.stem for path in tmp_path.rglob("*.svg")} == set(drawn)
        monkeypatch.delattr("pcareport.pipeline.compute", raising=False)


def test_a_page_s_first_call_draws_for_the_others(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(examples / "iris.csv", tmp_path)
    asked = [{"figure": "circle"}, {"figure": "score-pairs"}, {"section": "components"}]
    lines = [f"{{{{< pca iris.csv {key}={value} >}}}}\n" for one in asked for key, value in one.items()]
    Path("a.qmd").write_text("\n".join(["No biplot.", *lines]))
    for settings in asked:
        expand(replace(call("iris.csv", **settings), page="a.qmd"), print)
        assert {path.stem for path in tmp_path.rglob("*.svg")} == {"circle", "score_pairs", "scree"}
        monkeypatch.setattr("pcareport.publish.shortcode._build", None)


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "pca.qmd").write_text("mine")
    assert "Kept your" in cli("init", tmp_path).stderr
    assert (tmp_path / "pca.qmd").read_text() == "mine"
    assert (tmp_path / "_extensions" / "pcareport" / "pca.lua").exists()


@pytest.mark.parametrize("folder", [".", "posts"])
def test_init_adds_a_page_to_a_site_only_when_asked(cli, tmp_path, folder):
    (tmp_path / "_quarto.yml").write_text("project:\n  type: website\n")
    assert "{{< pca" in cli("init", folder, cwd=tmp_path).stderr
    assert (tmp_path / folder / "_extensions" / "pcareport" / "pca.lua").exists()
    assert not list(tmp_path.rglob("*.qmd"))
    cli("init", folder, "--starter", cwd=tmp_path)
    assert (tmp_path / folder / "pca.qmd").exists()


def test_the_starter_reports_on_any_dataset(cli, document, examples):
    shutil.copy(examples / "penguins.csv", document)
    parameters = ["-M", "pca-data:penguins.csv", "-M", "pca-group:island"]
    done = cli("quarto", "render", "pca.qmd", "--to", "html", *parameters, cwd=document)
    assert "Biscoe" in (document / "pca.html").read_text()
    assert "WARN" not in done.stderr


def test_a_website_gets_working_references_and_only_the_figures_in_use(cli, document, serve, page):
    (document / "_quarto.yml").write_text("project:\n  type: website\n  render: [posts/a.qmd]\n")
    (document / "posts").mkdir()
    data = (document / "iris.csv").read_text().replace("Species", "Farmer's kind--new")
    (document / "posts" / "my data.csv").write_text(data)
    (document / "posts" / "a.qmd").write_text(
        "---\npca-data: my data.csv\npca-group: Farmer's kind--new\n---\n\n"
        + "{{< pca section=components >}}\n\n" * 2
    )
    cli("quarto", "render", cwd=document)
    page.route("**/favicon.ico", lambda route: route.fulfill(status=204))
    page.goto(serve(document / "_site") + "posts/a.html")
    references = page.locator("a.quarto-xref").evaluate_all("links => links.map(link => link.hash)")
    assert len(set(references)) == 2
    assert all(page.locator(reference).count() == 1 for reference in references)
    cached = [name for name in files_under(document / "_site") if "pcareport-cache" in name or "csv" in name]
    assert [Path(name).name for name in cached] == ["scree.svg"]


@pytest.fixture(scope="module")
def named_site(cli, quarto, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    cli("init", folder)
    (folder / "_quarto.yml").write_text("project:\n  type: website\n  render: [posts/*.qmd]\ntheme: none\n")
    (posts := folder / "posts").mkdir()
    shutil.copy(examples / "iris.csv", posts)
    (posts / "a.qmd").write_text(
        "{{< pca iris.csv figure=circle >}}\n\n{{< pca iris.csv figure=loadings >}}\n"
    )
    (posts / "b.qmd").write_text("{{< pca iris.csv figure=scree >}}\n")
    cli("quarto", "render", cwd=folder)
    return folder


@pytest.mark.parametrize("rendered", [["posts/a.qmd"], [], ["--no-clean"]])
def test_a_page_that_turns_anonymous_leaves_no_old_figure(cli, named_site, tmp_path, rendered):
    document = shutil.copytree(named_site, tmp_path / "site")
    posts = document / "posts"
    (named,) = (document / "_site" / "posts" / "pcareport-cache").iterdir()

    def turn_anonymous(page):
        page.write_text("---\npca-anonymous: true\n---\n\n" + page.read_text())
        cli("quarto", "render", *[word.replace("a.qmd", page.name) for word in rendered], cwd=document)

    turn_anonymous(posts / "a.qmd")
    assert files_under(named) == ["scree.svg"]
    if rendered:
        (named / "mine.svg").touch()
    turn_anonymous(posts / "b.qmd")
    assert files_under(named) == (["mine.svg"] if rendered else [])
    assert not (posts / "pcareport-cache" / named.name).exists()
    pages = "".join(page.read_text() for page in named.parent.parent.glob("*.html"))
    shown = set(re.findall(r"pcareport-cache/[\w-]+/\w+\.svg", pages))
    assert len(shown) == 3 and all((named.parent.parent / figure).exists() for figure in shown)


def test_a_long_table_runs_on_to_the_next_page_of_a_pdf(cli, document, examples):
    shutil.copy(examples / "wine.csv", document)
    low = "---\nformat:\n  typst:\n    margin: { y: 11cm }\n---\n\n"
    (document / "a.qmd").write_text(low + "{{< pca wine.csv section=data >}}\n")
    cli("quarto", "render", "a.qmd", cwd=document)
    assert sum("Minimum" in page.extract_text() for page in PdfReader(document / "a.pdf").pages) > 1


def test_word_gets_pictures(cli, document):
    (document / "a.qmd").write_text("{{< pca iris.csv section=scree >}}\n")
    cli("quarto", "render", "a.qmd", "--to", "docx", cwd=document)
    with zipfile.ZipFile(document / "a.docx") as word:
        assert [Path(name).suffix for name in word.namelist() if "media" in name] == [".png"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{< pca absent.csv >}}", "absent.csv"),
        ("{{< pca iris.csv exclude=a exclude=b >}}", "A setting is repeated"),
        ("See {{< pca iris.csv >}} here.", "a line of its own"),
        ("---\npca-data: iris.csv\npca-grup: x\n---\n\n{{< pca >}}", "Did you mean 'group'"),
    ],
)
def test_a_bad_call_fails_the_render_with_one_line_near_the_end(cli, document, text, message):
    (document / "a.qmd").write_text(text + "\n")
    said = cli("quarto", "render", "a.qmd", "--to", "markdown", cwd=document, code=1).stderr
    assert any(
        line.startswith("ERROR: pca shortcode: ") and message in line for line in said.splitlines()[-4:]
    )


def test_names_stay_text_and_metadata_keeps_its_types(cli, document):
    names = "a|b,{{< env SECRET >}},@fig-a,<b>,Species\n"
    rows = (document / "iris.csv").read_text().partition("\n")[2]
    (document / "odd.csv").write_text(names + rows)
    (document / "a.qmd").write_text(
        "---\npca-data: odd.csv\npca-scale: false\npca-components: 3\n"
        "format:\n  html:\n    theme: none\n---\n\n"
        "{{< pca section=components,meaning,method >}}\n"
    )
    cli("quarto", "render", "a.qmd", cwd=document, env={"SECRET": "leaked"})
    page = re.sub("[\u200b\u2060]", "", (document / "a.html").read_text())
    assert "leaked" not in page and "?@" not in page
    for text in ("a|b", "{{&lt; env SECRET &gt;}}", "@fig-a", "&lt;b&gt;", "92.5%", "--components 3"):
        assert text in page


def test_an_author_cites_a_figure_and_the_command_keeps_its_folders(cli, document):
    (document / "data").mkdir()
    (document / "iris.csv").rename(document / "data" / "iris.csv")
    (document / "data" / "names.csv").write_text("name,label\nPetal.Width,Breadth\n")
    table = "data/iris.csv labels=data/names.csv"
    (document / "paper.qmd").write_text(
        "See @fig-mine.\n\n"
        f'{{{{< pca {table} figure=biplot fig-label=fig-mine ellipses=true palette="setosa=#123456" >}}}}\n\n'
        f"{{{{< pca {table} section=method >}}}}\n"
    )
    cli("quarto", "render", "paper.qmd", "--to", "html", cwd=document)
    page = (document / "paper.html").read_text("utf-8")
    assert re.search(r'href="#fig-mine"[^>]*>Figure&nbsp;1<', page) and "An ellipse would hold" in page
    assert "render data/iris.csv --labels data/names.csv" in re.sub(r"<[^>]+>", "", page)
    assert '"#123456"' in (document / re.search(r'src="([^"]*biplot[^"]*)"', page)[1]).read_text("utf-8")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"figure": "scree,biplot", "fig-label": "fig-a"}, "one figure"),
        ({"section": "scores", "fig-label": "fig-a"}, "one figure"),
        ({"figure": "scree", "fig-label": "fig-a}{"}, "such as fig-biplot"),
    ],
)
def test_a_label_is_for_one_figure(settings, message):
    with pytest.raises(InputError, match=message):
        expand(call("a.csv", **settings), print)
