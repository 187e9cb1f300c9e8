"""How a render behaves as a process: stopped, starved, doubled, and called from odd places."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pcareport.publish.folder import OutputFolder
from pcareport.read.paths import REPORT_MANIFEST
from pcareport.support.resources import cache_dir

RENDER = ["render", "iris.csv", "--sections", "summary"]

CALLERS = """
import asyncio, multiprocessing, threading, warnings
import pcareport

print("started", flush=True)

def render(out):
    pcareport.render("iris.csv", out=out, sections="summary", to="html")

worker = multiprocessing.get_context("fork").Process(target=render, args=["daemon"], daemon=True)
worker.start()

async def in_a_loop():
    render("loop")

thread = threading.Thread(target=render, args=["thread"])
thread.start()
thread.join()

import matplotlib
before = dict.copy(matplotlib.rcParams), list(warnings.filters)
asyncio.run(in_a_loop())
assert before == (dict.copy(matplotlib.rcParams), list(warnings.filters))
worker.join()
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def started_in(scratch):
    """The live processes of the run whose temporary folder is `scratch`."""
    return [
        process
        for process in psutil.process_iter(["environ", "name"])
        if (process.info["environ"] or {}).get("TMPDIR", "").startswith(str(scratch))
    ]


def stop_during(program, number, project, scratch):
    scratch.mkdir()
    command = [sys.executable, "-m", "pcareport", *RENDER, "--no-scale"]
    with subprocess.Popen(command, cwd=project, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        wait_for(lambda: [p for p in started_in(scratch) if p.pid != run.pid and program in p.info["name"]])
        run.send_signal(number)
    return run.returncode


@pytest.mark.parametrize(
    ("program", "number"), [("python", signal.SIGTERM), ("deno", signal.SIGTERM), ("deno", signal.SIGINT)]
)
def test_a_signal_leaves_no_child_no_scratch_and_the_old_report(project, tmp_path, snapshot, program, number):
    before = snapshot(project)
    assert stop_during(program, number, project, tmp_path / "scratch") == 128 + number
    assert started_in(tmp_path / "scratch") == []
    assert list((tmp_path / "scratch").iterdir()) == []
    assert snapshot(project) == before


def test_sigkill_leaves_the_old_report_and_the_children_end(project, tmp_path, snapshot):
    before = snapshot(project)
    assert stop_during("deno", signal.SIGKILL, project, tmp_path / "scratch") == -signal.SIGKILL
    wait_for(lambda: not started_in(tmp_path / "scratch"))
    assert snapshot(project) == before


def test_running_out_of_room_leaves_the_old_report(cli, project, snapshot):
    def ration():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = snapshot(project)
    done = cli(*RENDER, "--title", "New", cwd=project, code=1, preexec_fn=ration)
    assert "File too large" in done.stderr and "TMPDIR" in done.stderr and "Traceback" not in done.stderr
    assert snapshot(project) == before


def test_two_runs_on_one_folder_leave_one_whole_report(cli, project):
    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda title: cli(*RENDER, "--to", "html", "--title", title, cwd=project), ["Aaa", "Bbb"]
            )
        )
    folder = OutputFolder(project / "reports" / "iris", REPORT_MANIFEST)
    assert folder.is_intact(folder.manifest())
    for name in ("report.html", "report.qmd", "results.json"):
        assert folder.manifest().about["title"] in (folder.path / name).read_text()


def test_a_temporary_folder_that_quarto_would_misread(cli, project, tmp_path):
    (hidden := tmp_path / ".cache" / "my tmp").mkdir(parents=True)
    cli(*RENDER, "--title", "Hidden", cwd=project, env={"TMPDIR": hidden})
    assert "Hidden" in (project / "reports" / "iris" / "report.html").read_text()
    (pattern := tmp_path / "job[1]").mkdir()
    assert "Set TMPDIR" in cli(*RENDER, cwd=project, env={"TMPDIR": pattern}, code=1).stderr


def test_a_home_that_cannot_be_written_to(cli, project, quarto, tmp_path, monkeypatch):
    # A folder inside a file cannot be made even by root, whom permissions do not stop.
    (tmp_path / "file").touch()
    for name in [name for name in os.environ if name.startswith(("XDG_", "PCAREPORT_", "MPL"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "file" / "home"))
    assert cache_dir().is_relative_to(tmp_path)
    cli(*RENDER, "--title", "Homeless", cwd=project, env={"QUARTO_PATH": quarto.executable})
    assert "Homeless" in (project / "reports" / "iris" / "report.html").read_text()


def test_a_script_without_a_main_guard_renders_from_a_daemon_a_thread_and_a_loop(project):
    (project / "script.py").write_text(CALLERS)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=project, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\n", "")
    assert {path.parent.name for path in project.glob("*/report.html")} == {"daemon", "thread", "loop"}
