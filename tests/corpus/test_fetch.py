"""Downloads, from a server that the test starts on loopback."""

import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

from textcat.cli.app import build_app
from textcat.corpus import fetch
from textcat.errors import CorpusError

CONTENT = b"stands in for the archive"


@pytest.fixture
def url(write, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = write("served/r.tar.gz", CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=served.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/r.tar.gz"
        server.shutdown()


def test_it_downloads_once_and_shows_the_terms(url, tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "URL", url)
    monkeypatch.setattr(fetch, "SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        done = CliRunner().invoke(build_app(["fetch"]), ["fetch", "reuters"])
        assert (done.exit_code, done.stdout) == (0, f"reuters{os.sep}reuters21578.tar.gz\n")
        assert "research purposes only" in done.stderr
        assert (tmp_path / done.stdout.strip()).read_bytes() == CONTENT
        (tmp_path / "served/r.tar.gz").unlink(missing_ok=True)


@pytest.mark.parametrize(("ending", "message"), [("", "SHA-256 differs"), (".gone", "HTTP 404")])
def test_a_bad_download_leaves_nothing(ending, message, url, textcat, tmp_path):
    done = textcat("fetch", "reuters", tmp_path / "out", "--url", url + ending, status=1)
    assert message in done.stderr
    assert not list((tmp_path / "out").iterdir())


def test_a_download_stops_when_it_is_too_long_to_be_the_archive(url, write, tmp_path, monkeypatch):
    content = write("served/r.tar.gz", CONTENT * 999).read_bytes()
    monkeypatch.setattr(fetch, "SHA256", hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(fetch, "MAX_DOWNLOAD", 2000)
    with pytest.raises(CorpusError, match="is not the collection"):
        fetch.fetch_reuters(tmp_path / "out", url)
    assert not list((tmp_path / "out").iterdir())


def test_another_file_of_that_name_is_kept(url, textcat, write):
    mine = write(f"out/{fetch.ARCHIVE}", "mine")
    done = textcat("fetch", "reuters", mine.parent, "--url", url, status=1)
    assert "move or delete it" in done.stderr
    assert mine.read_text() == "mine"
