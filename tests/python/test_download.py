import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from bias_audit.errors import AuditError
from bias_audit.ingest import download

ARCHIVE = b"not really a zip" * 1000


@pytest.fixture
def serve(monkeypatch):
    """Starts a local server that gives the listed answers in turn."""
    monkeypatch.setitem(download.CHECKSUMS, "ml-1m", hashlib.sha256(ARCHIVE).hexdigest())
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(ARCHIVE)))
            self.end_headers()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield lambda *given: answers.extend(given) or f"http://127.0.0.1:{server.server_port}/ml-1m.zip"
    server.shutdown()
    server.server_close()


def test_it_retries_shows_the_terms_and_downloads_once(serve, capsys):
    url = serve((503, b""), (200, ARCHIVE[:99]), (200, ARCHIVE))
    assert download.download_movielens("ml-1m", url).read_bytes() == ARCHIVE
    shown = capsys.readouterr().err
    assert "Redistribution and commercial use" in shown
    assert "Downloading ml-1m.zip" in shown
    assert download.download_movielens("ml-1m", url).read_bytes() == ARCHIVE
    assert capsys.readouterr().err == ""


def test_a_wrong_checksum_leaves_no_file_and_says_what_to_do(serve, tmp_path):
    url = serve(*[(200, ARCHIVE.upper())] * 3)
    with pytest.raises(AuditError, match=r"checksum.\nFetch http.*\ndbt build .*path: ml-1m.zip"):
        download.download_movielens("ml-1m", url)
    assert list((tmp_path / "output" / "downloads").iterdir()) == []
