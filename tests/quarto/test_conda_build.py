import shutil

import pytest

from pcareport.quarto import conda_build
from pcareport.quarto.conda_build import CondaBuild
from pcareport.quarto.program import Quarto
from pcareport.quarto.typesetting import Manuscript, typesetting


def test_only_condas_own_quarto_gets_condas_variables(tmp_path, monkeypatch):
    monkeypatch.delenv("QUARTO_SHARE_PATH", raising=False)
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta" / "python-3.12.1-0.json").touch()
    quarto = Quarto(tmp_path / "bin" / "quarto")
    assert "QUARTO_SHARE_PATH" not in quarto.environment()
    (tmp_path / "conda-meta" / "quarto-1.9.38-0.json").touch()
    assert quarto.environment()["QUARTO_SHARE_PATH"] == str(tmp_path / "share" / "quarto")


def test_windows_goes_round_the_batch_file(quarto, tmp_path, monkeypatch):
    """Real Quarto, laid out as on Windows under a name with a space, with a launcher that fails."""
    if not (real := CondaBuild.owning(quarto.executable)):
        pytest.skip("Needs conda-forge's Quarto.")
    prefix = tmp_path / "Zoë Smith"
    programs = prefix / "Library" / "bin"
    programs.mkdir(parents=True)
    for name in ("deno", "pandoc", "typst", "esbuild", "sass", "quarto.js"):
        (programs / name).symlink_to(real.programs / name)
    for name in ("share", "lib"):
        (programs.parent / name).symlink_to(real.prefix / name)
    (prefix / "conda-meta").symlink_to(real.prefix / "conda-meta")
    windows = Quarto(shutil.copy(shutil.which("false"), programs / "quarto.cmd"))
    monkeypatch.setattr(conda_build, "_WINDOWS", True)

    (folder := tmp_path / "report").mkdir()
    (folder / "report.qmd").write_text("---\ntheme: none\n---\n\nSome text.\n")
    with typesetting(windows, [Manuscript(folder, ["html", "pdf"])]):
        pass
    assert "Some text." in (folder / "report.html").read_text()
    assert windows.command("--version") == [str(windows.executable), "--version"]
