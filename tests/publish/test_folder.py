import errno
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from pcareport.errors import InputError, WriteError
from pcareport.publish.folder import OutputFolder, check_writable, files_under


@pytest.fixture
def folder(tmp_path):
    return OutputFolder(tmp_path / "out", ".manifest")


@pytest.fixture
def built(tmp_path):
    numbers = count()

    def build(files):
        root = tmp_path / f"built{next(numbers)}"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    return build


def contents(folder):
    return {name: (folder.path / name).read_text() for name in files_under(folder.path) if name[0] != "."}


def test_stale_files_go_and_the_users_stay(folder, built):
    folder.replace(built({"a": "1", "old/b": "1", "shared/c": "1", "edited": "1"}), {})
    (folder.path / "shared" / "mine").write_text("mine")
    (folder.path / "edited").write_text("mine")
    folder.replace(built({"a": "2"}), {})
    assert contents(folder) == {"a": "2", "shared/mine": "mine", "edited": "mine"}
    assert not (folder.path / "old").exists()


@pytest.mark.parametrize(("name", "message"), [("a", "has been edited"), ("b", "was not written by")])
def test_a_file_of_the_users_stops_every_change(folder, built, name, message):
    folder.replace(built({"a": "1", "c": "1"}), {})
    (folder.path / name).write_text("mine")
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        folder.replace(built({"a": "2", "b": "2", "c": "2"}), {})
    assert contents(folder) == before


def test_force_keeps_every_version_of_the_users(folder, built):
    folder.replace(built({"a": "1"}), {})
    for edit in ("first", "second"):
        (folder.path / "a").write_text(edit)
        folder.replace(built({"a": "2"}), {}, force=True)
    assert contents(folder) == {"a": "2", "a.bak": "first", "a.1.bak": "second"}


def test_a_full_disk_leaves_the_old_files(folder, built, monkeypatch):
    folder.replace(built({"a": "1", "b": "1"}), {"run": 1})
    copy = shutil.copyfile

    def fill_up(source, target):
        if source.name == "b":
            raise OSError(errno.ENOSPC, "No space left on device")
        return copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", fill_up)
    with pytest.raises(WriteError, match="No space"):
        folder.replace(built({"a": "2", "b": "2"}), {"run": 2})
    assert contents(folder) == {"a": "1", "b": "1"}
    assert folder.manifest().about == {"run": 1}
    assert not (folder.path / ".pcareport-incoming").exists()


def test_the_next_run_mends_a_stop_between_two_renames(folder, built, monkeypatch):
    folder.replace(built({"a": "1", "b": "1", "c": "1"}), {})
    rename = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda path, to: 1 / 0 if to.name == "b" else rename(path, to))
        folder.replace(built({"a": "2", "b": "2"}), {})
    assert not folder.is_intact(folder.manifest())
    folder.replace(built({"a": "3", "b": "3"}), {})
    assert contents(folder) == {"a": "3", "b": "3"}
    assert folder.is_intact(folder.manifest())


@pytest.mark.parametrize("in_use", ["edited", "stale/b", "z"])
def test_a_file_that_cannot_be_replaced_undoes_the_rest(folder, built, monkeypatch, snapshot, in_use):
    folder.replace(built({"a": "1", "edited": "1", "stale/a": "1", "stale/b": "1", "z": "1"}), {"run": 1})
    (folder.path / "edited").write_text("mine")
    before, rename = snapshot(folder.path), Path.replace

    def as_on_windows(source, target):
        if folder.path / in_use in (source, target):
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(WriteError, match=f"{in_use}: Access is denied.*close it"):
        folder.replace(built({"a": "2", "edited": "2", "new/c": "2", "z": "2"}), {"run": 2}, force=True)
    assert snapshot(folder.path) == before
    assert not (folder.path / "new").exists()


def test_a_replaced_file_keeps_its_mode(folder, built):
    folder.replace(built({"a": "1"}), {})
    files = [folder.path / "a", folder.path / ".manifest"]
    for file in files:
        file.chmod(0o600)
    folder.replace(built({"a": "2"}), {})
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600, 0o600]


def test_runs_at_once_never_mix_their_files(folder, built):
    runs = [built({f"file{n}": str(run) for n in range(40)}) for run in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda run: folder.replace(run, {}), runs))
    assert len(set(contents(folder).values())) == 1
    assert folder.is_intact(folder.manifest())


def test_a_manifest_cannot_name_files_outside_its_folder(folder, built, tmp_path):
    folder.replace(built({"a": "1"}), {})
    (tmp_path / "outside").write_text("1")
    (folder.path / ".manifest").write_text(
        json.dumps({"files": {"../outside": folder.manifest().files["a"]}})
    )
    folder.replace(built({"b": "1"}), {})
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize("damage", ["", "[]", '{"files": 3}', '{"files": {"a": "1"}, "about": 1}'])
def test_with_a_damaged_manifest_every_file_is_the_users(folder, built, damage):
    folder.replace(built({"a": "1"}), {})
    (folder.path / ".manifest").write_text(damage)
    with pytest.raises(InputError, match="was not written by"):
        folder.replace(built({"a": "2"}), {})


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file is not a folder"):
        check_writable(tmp_path / "file" / "report")
