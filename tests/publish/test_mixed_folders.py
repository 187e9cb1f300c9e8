"""No command takes a half-replaced report folder for a whole one."""

import signal
import subprocess
import sys

import pytest
from filelock import FileLock, Timeout

import pcareport
from pcareport.publish import site
from pcareport.support.manifest import LOCK

RENDER = ["render", "iris.csv", "--sections", "summary", "--to", "html"]
KILLED = """
import os, pathlib, signal
from pcareport.cli.commands import main

rename = pathlib.Path.replace

def replace(source, target):
    if target.name == "results.json":
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(source, target)

pathlib.Path.replace = replace
main()
"""


def kill_between_renames(project, *flags):
    done = subprocess.run([sys.executable, "-c", KILLED, *RENDER, *flags], cwd=project)
    assert done.returncode == -signal.SIGKILL


def test_a_killed_runs_folder_is_refused_until_it_is_rendered_again(cli, project):
    folder = project / "reports" / "iris"
    cli("site", cwd=project)
    kill_between_renames(project, "--anonymous")
    assert "half replaced" in cli("site", cwd=project, code=2).stderr
    assert not (project / "_site" / "reports").exists()
    (project / "link.json").symlink_to(folder / "model.json")
    for path in (folder, folder / "model.json", project / "link.json"):
        with pytest.raises(pcareport.InputError, match="was killed"):
            pcareport.load_model(path)
    cli(*RENDER, "--anonymous", cwd=project)
    assert len(pcareport.load_model(folder).project(project / "iris.csv")) == 150


def test_a_killed_run_does_not_cost_its_own_baseline(cli, project):
    model = project / "reports" / "iris" / "model.json"
    original = model.read_bytes()
    kill_between_renames(project, "--baseline", model)
    cli(*RENDER, "--baseline", model, cwd=project)
    assert model.read_bytes() == original


def test_no_run_can_replace_a_folder_while_the_site_copies_it(project, monkeypatch):
    copied = site._copied

    def meddle(folder, *arguments):
        with pytest.raises(Timeout), FileLock(folder / LOCK, blocking=False):
            pass
        return copied(folder, *arguments)

    monkeypatch.setattr(site, "_copied", meddle)
    assert site.build_site(project / "reports", project / "_site") == 1
