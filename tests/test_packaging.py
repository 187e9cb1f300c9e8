"""The product as people install it: outside the checkout, in an environment of its own."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from pcareport.publish.folder import files_under

ROOT = Path(__file__).parent.parent
DOCUMENT = """---
title: Field notes
---

## Flowers

{{< pca iris.csv section=components >}}

{{< pca iris.csv section=biplot >}}
"""


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tool, tmp_path_factory):
    """A git repository of the working tree, so that uncommitted changes are tested too."""
    git, folder = tool("git"), tmp_path_factory.mktemp("source")
    for name in ("pcareport", "templates"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        run(git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tool, source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(tool("uv"), "build", "--out-dir", folder, source)
    return next(folder.glob("*.whl"))


def test_a_wheel_renders_a_report_a_site_and_a_document_with_two_calls(
    tool, quarto, wheel, examples, tmp_path
):
    run(tool("uv"), "venv", tmp_path / "venv", cwd=tmp_path)
    run(tool("uv"), "pip", "install", "--python", tmp_path / "venv", wheel, cwd=tmp_path)
    shutil.copy(examples / "iris.csv", tmp_path)
    # Bytecode is written as it is needed, which is quicker than compiling every module.
    environment = os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    pcareport = partial(run, tmp_path / "venv" / "bin" / "pcareport", cwd=tmp_path, env=environment)
    pcareport("render", "iris.csv")
    pcareport("site")
    assert "setosa" in PdfReader(tmp_path / "_site/reports/iris/report.pdf").pages[0].extract_text()

    pcareport("init")
    (tmp_path / "notes.qmd").write_text(DOCUMENT)
    pcareport("quarto", "render", "notes.qmd", "--to", "html,typst")
    printed = " ".join(page.extract_text() for page in PdfReader(tmp_path / "notes.pdf").pages)
    for text in ((tmp_path / "notes.html").read_text().replace("&nbsp;", " "), printed):
        assert re.search(r"Figure\s1:.*Figure\s2:", text, re.DOTALL)
        assert "73.0%" in text and "?@" not in text


def test_a_git_url_installs_the_files_of_the_wheel(tool, source, wheel, tmp_path):
    run(
        tool("uv"),
        "pip",
        "install",
        "--no-deps",
        "--target",
        tmp_path,
        f"git+{source.as_uri()}",
        cwd=tmp_path,
    )
    packed = {name for name in ZipFile(wheel).namelist() if name.startswith("pcareport/")}
    assert "pcareport/_templates/claims.j2" in packed
    assert {f"pcareport/{name}" for name in files_under(tmp_path / "pcareport")} >= packed
