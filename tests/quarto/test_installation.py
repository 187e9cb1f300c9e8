"""The real installer, against a small conda channel on loopback."""

import hashlib
import io
import json
import logging
import os
import random
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler

import psutil
import pytest
from rattler import Subdir

from pcareport.errors import PcaReportError
from pcareport.support.conda import ensure_installed
from pcareport.support.resources import cache_dir

PAYLOAD = random.Random(0).randbytes(3 * 2**20)
ARCHIVE = "sample-1.0-0.tar.bz2"


def install():
    return ensure_installed("sample", "1.0", what="Sample", instead="bring your own")


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    root = tmp_path_factory.mktemp("channel")
    index = {"name": "sample", "version": "1.0", "build": "0", "build_number": 0, "subdir": "noarch"}
    members = {"info/index.json": json.dumps(index).encode(), "info/files": b"payload\n", "payload": PAYLOAD}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    record = index | {"size": packed.tell(), "sha256": hashlib.sha256(packed.getvalue()).hexdigest()}
    for subdir, packages in {"noarch": {ARCHIVE: record}, str(Subdir.current()): {}}.items():
        (root / subdir).mkdir()
        (root / subdir / "repodata.json").write_text(json.dumps({"packages": packages}))
    (root / "noarch" / ARCHIVE).write_bytes(packed.getvalue())
    return root


@pytest.fixture
def mirror(channel, serve, tmp_path, monkeypatch):
    class Mirror(SimpleHTTPRequestHandler):
        downloads = 0
        asked, released = threading.Event(), threading.Event()

        def do_GET(self):
            if self.path.endswith(ARCHIVE):
                Mirror.downloads += 1
                self.asked.set()
                self.released.wait(60)
            super().do_GET()

    Mirror.released.set()
    monkeypatch.setenv("PCAREPORT_CHANNEL", serve(channel, Mirror))
    monkeypatch.setenv("PCAREPORT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PCAREPORT_NO_INSTALL", raising=False)
    return Mirror


def test_installs_once_saying_so_with_progress(mirror, caplog):
    caplog.set_level(logging.DEBUG, "pcareport")
    assert (install() / "payload").read_bytes() == PAYLOAD
    install()
    assert mirror.downloads == 1
    assert caplog.text.count("Installing Sample from conda-forge") == 1
    assert any(record.progress[1] > 0 for record in caplog.records if hasattr(record, "progress"))


def test_runs_at_once_share_one_download(mirror):
    with ThreadPoolExecutor(3) as pool:
        prefixes = [future.result() for future in [pool.submit(install) for _ in range(3)]]
    assert all((prefix / "payload").read_bytes() == PAYLOAD for prefix in prefixes)
    assert mirror.downloads == 1


def test_a_killed_installation_is_not_used_and_is_done_again(mirror):
    mirror.released.clear()
    code = "from pcareport.support.conda import *\n"
    code += "ensure_installed('sample', '1.0', what='', instead='')"
    with subprocess.Popen([sys.executable, "-c", code]) as run:
        assert mirror.asked.wait(60)
        for process in [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]:
            process.kill()
    mirror.released.set()
    assert not (cache_dir() / "sample-1.0").exists()
    assert (install() / "payload").read_bytes() == PAYLOAD
    assert not list(cache_dir().glob("*.partial"))


def test_installing_can_be_forbidden(mirror, monkeypatch):
    monkeypatch.setenv("PCAREPORT_NO_INSTALL", "1")
    with pytest.raises(PcaReportError, match=r"PCAREPORT_NO_INSTALL forbids.*bring your own"):
        install()
    assert mirror.downloads == 0


def test_a_channel_that_fails_gets_an_error_with_the_remedies(mirror, monkeypatch):
    address = os.environ["PCAREPORT_CHANNEL"].replace("//", "//user:secret@")
    monkeypatch.setenv("PCAREPORT_CHANNEL", f"{address}absent")
    with pytest.raises(
        PcaReportError, match=r"could not be fetched.*pcareport setup.*PCAREPORT_CHANNEL"
    ) as e:
        install()
    assert "secret" not in str(e.value)


def test_a_series_gets_the_release_that_the_channel_has(mirror):
    assert (ensure_installed("sample", "1", what="Sample", instead="") / "payload").is_file()


def test_a_platform_without_a_build_is_not_blamed_on_the_network(mirror):
    with pytest.raises(PcaReportError, match=f"no build of Other.*{Subdir.current()}.*bring your own") as e:
        ensure_installed("other", "1.0", what="Other", instead="bring your own")
    assert "internet" not in str(e.value)


def test_a_cache_that_cannot_be_made_says_what_to_set(mirror, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(PcaReportError, match="Set PCAREPORT_CACHE"):
        install()
