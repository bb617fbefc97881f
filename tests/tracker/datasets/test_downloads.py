import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tracker.datasets.downloads import PublicFile, fetch
from tracker.errors import TrackerError

CONTENT = b"x,y\n1,2\n"


@pytest.fixture
def requests():
    return []


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def file(cache, requests, monkeypatch):
    """A public file on a loopback server."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if self.path == "/hang-up":
                return
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT[:3] if self.path == "/cut-short" else CONTENT)

    monkeypatch.setenv("TRACKER_DATA_DIR", str(cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TRACKER_OFFLINE")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/table.csv"
        yield PublicFile("table.csv", url, hashlib.sha256(CONTENT).hexdigest(), "its makers")
        server.shutdown()


def test_a_file_is_downloaded_once_and_credited(file, cache, requests, caplog):
    assert fetch(file) == fetch(file) == cache / "table.csv"
    assert fetch(file).read_bytes() == CONTENT
    assert requests == ["/table.csv"]
    assert "its makers" in caplog.text


@pytest.mark.parametrize("fault", ["gone", "hang-up", "cut-short"])
def test_a_failed_download_says_where_to_get_and_put_the_file(file, cache, fault):
    file = replace(file, url=file.url.replace("table.csv", fault))
    with pytest.raises(TrackerError) as error:
        fetch(file)
    assert file.url in str(error.value)
    assert str(cache / "table.csv") in str(error.value)
    assert not list(cache.glob("*"))


def test_a_download_with_the_wrong_checksum_is_not_kept(file, cache):
    with pytest.raises(TrackerError, match="wrong SHA-256"):
        fetch(replace(file, sha256="0" * 64))
    assert not list(cache.glob("*"))


def test_an_altered_copy_is_refused_and_left_alone(file, cache, requests):
    cache.mkdir()
    (cache / "table.csv").write_text("my own work")
    with pytest.raises(TrackerError, match="not the published file"):
        fetch(file)
    assert (cache / "table.csv").read_text() == "my own work"
    assert not requests


def test_nothing_is_asked_for_when_offline(file, requests, monkeypatch):
    monkeypatch.setenv("TRACKER_OFFLINE", "1")
    with pytest.raises(TrackerError, match=f"TRACKER_OFFLINE.*{file.url}"):
        fetch(file)
    assert not requests
