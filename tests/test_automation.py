"""Runs the examples of docs/automation.md as they are written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

PAGE = (Path(__file__).parent.parent / "docs" / "automation.md").read_text()


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(scope="module")
def job(quarto, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("qc")
    wine = pd.read_csv(examples / "wine.csv")
    wine[::2].to_csv(folder / "reference.csv", index=False)
    wine[1::2].to_csv(folder / "batch.csv", index=False)
    (folder / "pcareport.toml").write_text('[defaults]\nsections = "summary,changes"\nto = "html"\n')
    (folder / ".venv").symlink_to(sys.prefix)
    path = os.pathsep.join([str(folder / ".venv" / "bin"), os.environ["PATH"]])
    subprocess.run(["sh", "-ec", example("sh")], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    return folder


def write_batch(job, examples, shift):
    batch = pd.read_csv(examples / "wine.csv")[1::2]
    batch.assign(alcohol=batch["alcohol"] + shift).to_csv(job / "batch.csv", index=False)


def test_the_shell_commands(job):
    assert len(pd.read_csv(job / "scores.csv")) == 89
    assert json.loads((job / "results.json").read_text())["rows"]["used"] == 89


def test_the_cron_line_speaks_only_on_drift(job, examples):
    command = example("cron").split(maxsplit=5)[5].replace("/srv/qc", str(job))
    kept = ("HOME", "XDG_CACHE_HOME", "QUARTO_PATH", "PCAREPORT_CACHE")
    sparse = {"PATH": "/usr/bin:/bin"} | {name: os.environ[name] for name in kept if name in os.environ}
    for shift, code, said in [(0, 0, ""), (2, 3, "Error: The data has drifted from the baseline.\n")]:
        write_batch(job, examples, shift)
        night = subprocess.run(["sh", "-c", command], env=sparse, capture_output=True, text=True)
        assert (night.returncode, night.stdout, night.stderr) == (code, "", said)
        findings = json.loads((job / "reports" / "batch" / "results.json").read_text())["findings"]
        assert any(finding["code"] == "drift" for finding in findings) == bool(shift)


def test_the_python_job(job, examples):
    write_batch(job, examples, 2)
    done = subprocess.run([sys.executable, "-c", example("python")], cwd=job, capture_output=True, text=True)
    assert done.stderr.endswith("The batch has drifted.\n")
    assert "alcohol" in (job / done.stdout.strip()).read_text()
