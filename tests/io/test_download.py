import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from taxasift.errors import InputError
from taxasift.io import download, read_community, source_files
from taxasift.io.published import PUBLISHED, PinnedFile, PublishedDataset
from taxasift.spec.sources import Sources
from tests.io.files import COLUMNS, TAXA

TABLE = COLUMNS.replace("id", "otu").encode()
SOURCES = Sources(published="tiny")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The path of a published file on a loopback server. The cache is `tmp_path/cache`."""
    path = tmp_path / "site" / "commit" / "my table.csv"
    path.parent.mkdir(parents=True)
    path.write_bytes(TABLE)
    pinned = PinnedFile("tiny/table.csv", "commit", path.name, hashlib.sha256(TABLE).hexdigest())
    monkeypatch.setitem(PUBLISHED, "tiny", PublishedDataset("A test table", pinned))
    monkeypatch.delenv("TAXASIFT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield path
        server.shutdown()


def test_a_file_is_downloaded_once_and_cited(served, tmp_path, caplog, capsys):
    cached = tmp_path / "cache" / "tiny" / "table.csv"
    assert source_files(SOURCES, tmp_path) == {"counts": [cached]}
    assert "A test table" in caplog.text
    assert "100%" in capsys.readouterr().err
    served.unlink()
    community = read_community(SOURCES, tmp_path)
    assert community.table.taxa.tolist() == TAXA
    assert "A test table" in community.notes[0]


def test_a_damaged_copy_in_the_cache_is_replaced(served, tmp_path):
    (cached,) = source_files(SOURCES, tmp_path)["counts"]
    cached.write_bytes(TABLE[:20])
    assert source_files(SOURCES, tmp_path)["counts"][0].read_bytes() == TABLE


def test_a_corrupt_download_is_not_kept(served, tmp_path):
    served.write_bytes(TABLE.replace(b"12", b"13"))
    with pytest.raises(InputError, match="checksum differs"):
        source_files(SOURCES, tmp_path)
    assert not list((tmp_path / "cache" / "tiny").iterdir())


def test_offline_the_message_says_which_file_to_put_where(served, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match=r"/commit/my%20table\.csv could not be") as raised:
            source_files(SOURCES, tmp_path)
    assert str(tmp_path / "cache" / "tiny" / "table.csv") in str(raised.value)


def test_a_data_folder_is_used_and_never_written(served, tmp_path, monkeypatch):
    monkeypatch.setenv("TAXASIFT_DATA", str(tmp_path))
    with pytest.raises(InputError, match="is missing"):
        source_files(SOURCES, tmp_path)
    local = tmp_path / "tiny" / "table.csv"
    local.parent.mkdir()
    local.write_bytes(b"other")
    with pytest.raises(InputError, match="differs from the published"):
        source_files(SOURCES, tmp_path)
    local.write_bytes(TABLE)
    assert source_files(SOURCES, tmp_path) == {"counts": [local.resolve()]}
