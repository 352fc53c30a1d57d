import json
import socket
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from tuiconsole.cli.data import get, show
from tuiconsole.data.download import DOWNLOADS, Download
from tuiconsole.errors import TuiconsoleError
from tuiconsole.home import home

CONTENT = bytes(range(256)) * 1000


@pytest.fixture
def mirror(monkeypatch):
    state = SimpleNamespace(body=CONTENT, status=200, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            self.send_response(state.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(DOWNLOADS, "mnist", Download((), {"a.gz": sha256(CONTENT).hexdigest()}))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/files/"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()


def test_get_downloads_once_and_mends_damage(mirror, capsys):
    file = home() / "data/mnist/a.gz"
    get("mnist", mirror=mirror.url)
    out, err = capsys.readouterr()
    assert out == f"{file.parent}\n"
    assert err.splitlines() == [f"a.gz: {part}% of 256,000 bytes" for part in (20, 50, 70, 100)]
    get("mnist", mirror=mirror.url)
    assert mirror.requests == ["/files/a.gz"]
    file.write_bytes(b"damaged")
    get("mnist", mirror=mirror.url)
    assert file.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (CONTENT[::-1], 200, "wrong checksum"),
        (CONTENT[:99], 200, "broke off"),
        (b"", 404, "refused"),
    ],
    ids=["altered", "cut", "absent"],
)
def test_a_failed_download_leaves_nothing(mirror, body, status, message):
    mirror.body, mirror.status = body, status
    with pytest.raises(TuiconsoleError, match=message):
        get("mnist", mirror=mirror.url)
    assert list((home() / "data/mnist").iterdir()) == []


def test_a_dead_mirror_is_reported_or_passed_over(mirror, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TuiconsoleError, match="could not be reached"):
            get("mnist", mirror=url)
        both = Download((url, mirror.url.rstrip("/")), DOWNLOADS["mnist"].sha256)
        monkeypatch.setitem(DOWNLOADS, "mnist", both)
        get("mnist")
    assert (home() / "data/mnist/a.gz").read_bytes() == CONTENT


def test_show_a_table(tmp_path, capsys):
    (tmp_path / "pets.csv").write_text("mass,label\n3,cat\n4,cat\n20,dog\n")
    show(tmp_path / "pets.csv", json=True)
    shown = json.loads(capsys.readouterr().out)
    assert (shown["classes"], shown["means"]) == ({"cat": 2, "dog": 1}, {"mass": 9})
    show(tmp_path / "pets.csv")
    assert "float32 from 3 to 20, mean 9" in capsys.readouterr().out
