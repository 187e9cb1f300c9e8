"""The drawing process, with real processes."""

import asyncio
import os
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import psutil
import pytest
from PIL import Image

from pcareport.errors import PcaReportError
from pcareport.figures.export.process import DrawingProcess

posix = pytest.mark.skipif(os.name != "posix", reason="Uses POSIX signals and permissions.")


@pytest.fixture(scope="module")
def drawing():
    with DrawingProcess() as shared:
        yield shared


def views(results, names):
    """Unchecked, so that a figure that the analysis lacks can be asked for."""
    usual = results.display.figures
    return [results.view(n) if n in usual else replace(results.view("scree"), name=n, kind=n) for n in names]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def iris_files(drawing, case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("iris")
    drawing.draw(views(case("iris"), case("iris").display.figures), folder, ["svg", "png"], [])
    return folder


def script(folder, code):
    path = folder / "job.py"
    path.write_text(textwrap.dedent(code))
    return [sys.executable, str(path)]


def gone(processes):
    """A process whose parent died may linger as a zombie in a container."""

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(300):
        if not any(map(running, processes)):
            return True
        psutil.wait_procs(processes, timeout=0.1)
    return False


def test_it_writes_each_figure_in_both_formats(iris_files, case):
    names = case("iris").display.figures
    assert set(contents(iris_files)) == {f"{name}.{kind}" for name in names for kind in ("svg", "png")}
    with Image.open(iris_files / "scores.png") as image:
        assert image.width == 1300
        assert image.getpixel((0, 0))[:3] == (255, 255, 255)
        assert len(image.getcolors(100_000)) > 500


def test_it_draws_what_the_library_draws_in_this_process(iris_files, case, read):
    for name in ("summary", "pairs"):
        assert (iris_files / f"{name}.svg").read_text("utf-8") == read(case("iris").figure(name)).document()


def test_a_figure_has_the_same_bytes_whatever_was_drawn_before(drawing, iris_files, case, tmp_path):
    drawing.draw(views(case("wine"), ["scores"]), tmp_path, ["svg"], [])
    for name in ("scree", "scores"):
        drawing.draw(views(case("iris"), [name]), tmp_path, ["svg", "png"], [])
    assert contents(tmp_path).items() <= contents(iris_files).items()


@pytest.mark.parametrize("names", [["control"], ["scree", "control", "circle"]])
def test_a_failed_figure_is_named_and_the_drawing_carries_on(names, drawing, case, tmp_path):
    with pytest.raises(PcaReportError, match="Cannot draw the figure 'control'"):
        drawing.draw(views(case("iris"), names), tmp_path, ["svg"], [])
    with pytest.raises(PcaReportError, match="Cannot write the figure 'scree': No such file"):
        drawing.draw(views(case("iris"), ["scree"]), tmp_path / "absent", ["svg"], [])
    drawing.draw(views(case("iris"), ["loadings"]), tmp_path, ["svg"], [])
    assert (tmp_path / "loadings.svg").exists()


def test_the_fonts_given_draw_what_the_shipped_ones_lack(drawing, relabelled, tmp_path):
    results = relabelled({"Sepal.Width": "\N{MATHEMATICAL BOLD CAPITAL A}"})
    drawings = []
    for fonts in ([], [Path(mpl.get_data_path(), "fonts", "ttf", "STIXGeneral.ttf")], []):
        drawing.draw(views(results, ["loadings"]), tmp_path, ["svg"], fonts)
        drawings.append((tmp_path / "loadings.svg").read_text())
    assert drawings[0] == drawings[2] != drawings[1]


@pytest.mark.filterwarnings("error")
def test_a_figure_in_a_notebook_finds_an_installed_font_by_itself(relabelled, read, monkeypatch):
    stix = Path(mpl.get_data_path(), "fonts", "ttf", "STIXGeneral.ttf")
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: [stix])
    name = "\N{MATHEMATICAL BOLD CAPITAL B}"
    assert name in read(relabelled({"Sepal.Width": name}).figure("loadings")).texts


def test_it_works_from_threads_and_a_running_loop(drawing, case, tmp_path):
    def draw(name):
        drawing.draw(views(case("iris"), [name]), tmp_path, ["svg"], [])

    async def inside_a_loop():
        with DrawingProcess() as own:
            own.draw(views(case("iris"), ["biplot"]), tmp_path, ["svg"], [])

    case("iris")
    with ThreadPoolExecutor() as pool:
        list(pool.map(draw, ["scree", "circle"]))
        pool.submit(asyncio.run, inside_a_loop()).result()
    assert set(contents(tmp_path)) == {"scree.svg", "circle.svg", "biplot.svg"}


@posix
def test_a_daemon_in_a_hostile_folder_draws_the_same_and_loads_no_plotting(iris_files, examples, tmp_path):
    work, home, out = (tmp_path / name for name in ("work", "home", "out"))
    for folder in (work, home, out):
        folder.mkdir()
    (work / "plotnine.py").write_text("raise SystemExit('The wrong plotnine.')")
    (work / "matplotlibrc").write_text("axes.facecolor: red\nxtick.direction: in\ntext.usetex: True\n")
    home.chmod(0o555)
    command = script(
        tmp_path,
        f"""
        import multiprocessing, sys
        from pcareport.figures.export.process import DrawingProcess
        assert not {{"numpy", "pandas"}} & set(sys.modules)

        def job():
            import pcareport
            with DrawingProcess() as drawing:
                results = pcareport.analyze({str(examples / "iris.csv")!r})
                drawing.draw([results.view("scores"), results.view("pairs")], {str(out)!r}, ["svg"], [])
            assert not {{"matplotlib", "plotnine"}} & set(sys.modules)

        daemon = multiprocessing.get_context("fork").Process(target=job, daemon=True)
        daemon.start()
        daemon.join()
        sys.exit(daemon.exitcode)
        """,
    )
    own = {"HOME": str(home), "MATPLOTLIBRC": str(work), "PYTHONPATH": ".", "MPLBACKEND": "module://absent"}
    done = subprocess.run(
        command, cwd=work, env=os.environ | own, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert contents(out) == {name: (iris_files / name).read_bytes() for name in ("scores.svg", "pairs.svg")}
    # Root can write even there, and then only into the cache.
    assert all("pcareport" in file.relative_to(home).parts for file in home.rglob("*") if file.is_file())


def test_a_copy_of_the_package_in_the_current_folder_draws_with_its_own_code(quarto, examples, tmp_path):
    for name in ("pcareport", "templates"):
        shutil.copytree(examples.parents[1] / name, tmp_path / name)
    (tmp_path / "pcareport/figures/export/worker.py").write_text("raise SystemExit('the copy ran')")
    command = [sys.executable, "-m", "pcareport", "render", examples / "iris.csv", "--sections", "summary"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert "the copy ran" in done.stderr


def test_leaving_stops_the_process_and_a_dead_one_is_replaced(case, tmp_path):
    before = set(psutil.Process().children())
    with DrawingProcess() as drawing:
        drawing.warm_up()
        (first,) = set(psutil.Process().children()) - before
        first.kill()
        assert gone([first])
        drawing.draw(views(case("iris"), ["scree"]), tmp_path, ["svg"], [])
        assert len(set(psutil.Process().children()) - before) == 1
    assert set(psutil.Process().children()) == before
    assert (tmp_path / "scree.svg").exists()


@posix
@pytest.mark.skipif(sys.platform == "darwin" or psutil.cpu_count() < 2, reason="Figures are drawn in turn.")
@pytest.mark.parametrize("ending", ["parent killed", "parent interrupted", "child killed"])
def test_nothing_outlives_a_run_that_ends_while_drawing(ending, examples, tmp_path):
    scratch, out = tmp_path / "scratch", tmp_path / "out"
    scratch.mkdir()
    out.mkdir()
    os.mkfifo(out / "scree.svg")  # Writing to it blocks, which holds the drawing at a known point.
    os.mkfifo(out / "circle.svg")
    command = script(
        tmp_path,
        f"""
        import signal, pcareport
        from pcareport.figures.export.process import DrawingProcess
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with DrawingProcess() as drawing:
            results = pcareport.analyze({str(examples / "iris.csv")!r})
            drawing.draw([results.view("scree"), results.view("circle")], {str(out)!r})
        """,
    )
    with psutil.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as parent:
        while len(family := parent.children(recursive=True)) < 3:
            assert psutil.wait_procs([parent], timeout=0.05)[1], parent.stderr.read()
        if ending == "child killed":
            for child in family[1:]:
                child.kill()
        else:
            (parent.kill if ending == "parent killed" else parent.terminate)()
        said = parent.communicate(timeout=60)[1].decode()
    assert gone(family)
    assert list(scratch.iterdir()) == []
    assert ("was killed" in said) == (ending == "child killed")
