import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from signlab.datasets import download, open_dataset
from signlab_assets import class_names
from signlab_engine.errors import SignlabError

IMAGES = "GTSRB_Final_Test_Images.zip"


@pytest.fixture
def server(gtsrb_archives, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path[1:])
            content = server.files.get(self.path[1:])
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            self.wfile.write((content or b"")[: server.cut])

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.cut = dict(gtsrb_archives), [], None
    checksums = {name: hashlib.sha256(file).hexdigest() for name, file in gtsrb_archives.items()}
    monkeypatch.setattr(download, "ARCHIVES", checksums)
    monkeypatch.setenv("SIGNLAB_GTSRB_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_each_archive_is_fetched_once_and_only_when_needed(server, capsys):
    assert not open_dataset(None, download=True).has("train")
    assert download.TRAINING_ARCHIVE not in server.asked
    assert "100%" in capsys.readouterr().err
    assert open_dataset(None).kind == "gtsrb"
    with pytest.raises(SignlabError, match="--download"):
        open_dataset(None, need_training=True)
    assert open_dataset(None, download=True, need_training=True).has("train")
    assert sorted(server.asked) == sorted(server.files)


@pytest.mark.parametrize("fault", ["missing", "altered", "cut off"])
def test_a_failure_is_an_error_and_leaves_nothing_to_trust(server, fault):
    if fault == "cut off":
        server.cut = 50
    else:
        server.files[IMAGES] = None if fault == "missing" else b"something else"
    with pytest.raises(SignlabError, match="Could not download") as error:
        open_dataset(None, download=True)
    assert "\n" not in str(error.value)
    assert not download.is_downloaded()


def test_a_damaged_download_is_an_error_until_fetched_again(server):
    open_dataset(None, download=True)
    (download.download_folder() / IMAGES).write_bytes(b"damaged")
    with pytest.raises(SignlabError, match=IMAGES):
        open_dataset(None)
    assert len(open_dataset(None, download=True).split("test").labels) == 4


def test_with_nothing_downloaded_the_signs_are_drawn(server):
    dataset = open_dataset(None)
    assert (dataset.kind, dataset.classes, server.asked) == ("drawn", class_names(), [])
    assert dataset.counts("validation").all()
    assert open_dataset(None).split("validation").names == dataset.split("validation").names
