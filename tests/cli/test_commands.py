import json
import os
import pty
import resource
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from pcareport import __version__
from pcareport.cli import terminal
from pcareport.options import SPECS, flag

NO_QUARTO = {"QUARTO_PATH": "absent"}


def imported(done):
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_lists_every_option_and_loads_no_numeric_library(cli):
    done = cli("render", "--help", env={"PYTHONPROFILEIMPORTTIME": 1, "COLUMNS": 200})
    assert [name for name in SPECS if flag(name) not in done.stdout] == []
    assert "typer" in imported(done)
    assert not imported(done) & {"numpy", "pandas", "pyarrow", "scipy", "matplotlib"}


def test_version(cli):
    assert cli("--version").stdout == f"pcareport {__version__}\n"


def test_analyze_passes_each_kind_of_flag_and_needs_neither_plots_nor_quarto(cli, examples):
    flags = [
        "--no-scale",
        "--exclude",
        "ash",
        "--exclude",
        "hue",
        *["--components", 2] * 2,
        "--group",
        "cultivar",
    ]
    done = cli("analyze", examples / "wine.csv", *flags, env=NO_QUARTO | {"PYTHONPROFILEIMPORTTIME": 1})
    results = json.loads(done.stdout)
    assert (results["pca"]["scaled"], results["retained"], len(results["pca"]["variables"])) == (False, 2, 11)
    assert "numpy" in imported(done)
    assert not imported(done) & {"matplotlib", "plotnine", "rattler"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "absent.csv"], "absent.csv"),
        (["render", "absent.csv"], "absent.csv"),
        (["render", "iris.csv", "--group", "Specis"], "Did you mean 'Species'?"),
        (["render", "iris.csv", "--to", "htm"], "Did you mean 'html'?"),
        (["render", "iris.csv", "--to", ""], "at least one format"),
        (["render", "iris.csv", "-o", "iris.csv"], "is not a folder"),
        (
            ["analyze", "iris.csv", "--transform", "log", "--transform", "clr"],
            "That is after log: the transforms apply in the order given",
        ),
        (["analyze", "iris.csv", "--scale", "--no-scale"], "--scale is given twice"),
        (["render", "iris.csv", "-o", "a", "--out", "b"], "--out is given twice"),
        (["project", "a.json", "iris.csv", "--id", "a", "--id", "b"], "--id is given twice"),
        (["site", "--title", "a", "--title", "b"], "--title is given twice"),
        (["render"], "Name a table"),
        (["site"], "There is no report in reports"),
        (["project", "iris.csv", "iris.csv", "-o", "scores.csv"], "model"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, examples, tmp_path, arguments, message):
    shutil.copy(examples / "iris.csv", tmp_path)
    done = cli(*arguments, code=2, cwd=tmp_path, env=NO_QUARTO)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: ") and message in line
    assert (done.stdout, [path.name for path in tmp_path.iterdir()]) == ("", ["iris.csv"])


def test_a_full_temporary_folder_is_no_fault_of_the_input(cli, examples, tmp_path):
    def ration():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    table = (examples / "wine.csv").read_text()
    said = cli("analyze", "-", input=table, code=1, env={"TMPDIR": tmp_path}, preexec_fn=ration).stderr
    assert str(tmp_path) in said and "TMPDIR" in said


def test_quiet_and_verbose(cli, examples):
    usual, quiet, verbose = (
        cli("analyze", examples / "penguins.csv", *flags, env={"FORCE_COLOR": 1})
        for flags in ([], ["--quiet"], ["--verbose"])
    )
    assert usual.stdout == quiet.stdout == verbose.stdout
    assert 0 == len(quiet.stderr) < len(usual.stderr) < len(verbose.stderr)
    assert "\x1b" not in usual.stderr + verbose.stderr


def test_a_terminal_gets_progress_and_its_cursor_back(examples):
    screen, device = pty.openpty()
    command = [sys.executable, "-m", "pcareport", "analyze", examples / "iris.csv"]
    shown = b""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=device, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(device)
        with suppress(OSError):  # Linux ends a terminal's output with an error.
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert "━".encode() in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")


def test_users_text_cannot_act_on_the_terminal(capsys):
    with terminal.attached(quiet=False, verbose=False):
        terminal.logger.warning("%s", "[red]a[/] :smile: \x1b[2J\r")
    assert capsys.readouterr().err == "Warning: [red]a[/] :smile: \\x1b[2J\\r\n"


def test_an_unexpected_failure_shows_its_traceback_only_when_verbose(capsys):
    for verbose in (False, True):
        with pytest.raises(SystemExit, match="1"), terminal.attached(quiet=False, verbose=verbose):
            raise KeyError("lost")
        said = capsys.readouterr().err
        assert ("KeyError" in said, "Traceback" in said) == (True, verbose)


def test_setup_and_quarto_agree(cli, quarto):
    version = cli("quarto", "--version").stdout.strip()
    assert cli("setup").stdout == f"Quarto {version}: {quarto.executable}\n"


def test_quarto_gets_its_own_help_and_exit_code(cli, quarto, tmp_path):
    assert "quarto render" in cli("quarto", "render", "--help", env={"NO_COLOR": 1}).stdout
    assert "No valid input" in cli("quarto", "render", "absent.qmd", code=1, cwd=tmp_path).stderr


def test_a_glob_is_not_expanded_on_windows(examples, tmp_path):
    for name in ("a.csv", "b.csv"):
        shutil.copy(examples / "iris.csv", tmp_path / name)
    as_windows = (
        "import os, types, typer.core, pcareport.cli\n"
        "typer.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})\n"
        "pcareport.cli.main()"
    )
    command = [sys.executable, "-c", as_windows, "analyze", "*.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["rows"]["used"] == 300
