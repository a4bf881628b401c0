import gzip
import json
import os
import re
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest

from tests.corpus.helpers import as_warc, containers, measured, page, write
from tests.net.apps import Recorder, serving
from wci_sim import WciError
from wci_sim.corpus import bench, storage
from wci_sim.corpus.files import Corpus
from wci_sim.reasons import without_secrets


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["b.html", "a/z.HTM", "a/[x].html", "c.html.gz", "style.css", ".git/x.html", "._b.html"]
    return write(tmp_path / "site", dict.fromkeys(names, page()))


def names(*paths):
    return [file.name for file in Corpus(paths)]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["site"], ["a/[x].html", "a/z.HTM", "b.html", "c.html.gz"]),
        (["site/*"], ["a/[x].html", "a/z.HTM", "b.html", "c.html.gz"]),
        (["site/**"], ["a/[x].html", "a/z.HTM", "b.html", "c.html.gz"]),
        (["site/**/*.html"], ["a/[x].html", "b.html"]),
        (["site/a/[x].html"], ["[x].html"]),
        (["site/b.html", "./site/a/", "site/a/z.HTM"], ["b.html", "a/[x].html", "a/z.HTM"]),
    ],
)
def test_each_file_is_found_once_in_a_stable_order(site, paths, expected):
    assert names(*paths) == expected


@pytest.mark.parametrize("path", ["missing", "site/*.warc", "empty", "memory://missing", "memory://missing/*.html"])
def test_a_path_that_matches_nothing_is_an_error_before_anything_is_written(site, path):
    (site.parent / "empty").mkdir()
    with pytest.raises(WciError, match=r"missing|matches no"):
        bench(["site", path], "out")
    assert not (site.parent / "out").exists()


def test_results_inside_the_corpus_are_not_pages(site):
    assert measured("site/a", site / "a/one") == measured("site/a", site / "a/two")


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")
def test_odd_files_get_rows(tmp_path):
    folder = write(tmp_path / "site", {os.fsdecode(b"caf\xe9.html"): page()})
    (folder / "dangling.html").symlink_to("gone")
    (folder / "loop").symlink_to(folder)
    rows = measured(folder, tmp_path / "out")
    assert [(row["page"], row["error"]) for row in rows] == [
        ("caf\\udce9.html", None),
        ("dangling.html", "FileNotFoundError: No such file or directory"),
    ]


def test_urls_give_the_rows_of_local_files(tmp_path):
    pages = {"one.html": page(1), "two.html": page(2)}
    files = {**containers(pages), "sub/x.html": page().encode(), "y.html.gz": gzip.compress(page().encode())}
    folder = write(tmp_path / "site", files)
    root = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{root}/{name}": data for name, data in files.items()})
    local = measured(folder, tmp_path / "local")
    assert [row["error"] for row in local] == [None] * 18
    assert measured(root, tmp_path / "memory") == local
    assert measured(folder.as_uri(), tmp_path / "file") == local
    assert names(f"{root}/**/*.html", f"{root}/a.zip") == ["sub/x.html", "a.zip"]


def test_http_is_read_and_its_signature_is_not_stored(tmp_path):
    folder = write(tmp_path / "site", containers({"one.html": page(1), "two.html": page(2)}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{path.name}?key=s3cret" for path in sorted(folder.iterdir())]
        try:
            remote = measured(urls, tmp_path / "remote")
        finally:
            server.shutdown()
    assert remote == measured(folder, tmp_path / "local")
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "remote").iterdir())


@pytest.fixture
def faltering(tmp_path, monkeypatch):
    """The URL of a WARC of three blocks, and a list of the statuses with which its next later blocks are refused."""
    data, refusals = as_warc({str(n): page() + f"<!--{'x' * 2_000_000}-->" for n in range(6)}), []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            start, end = map(int, re.findall(r"\d+", self.headers["Range"]))
            body = data[start : end + 1]
            self.send_response(refusals.pop() if start and refusals else 206)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(body)

    monkeypatch.setattr(storage, "RETRY_SECONDS", (0, 0))
    write(tmp_path, {"a.warc": data})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/a.warc", refusals
        server.shutdown()


def test_a_server_that_falters_loses_no_page(faltering, tmp_path):
    url, refusals = faltering
    refusals += [503] * 99
    with pytest.raises(WciError, match=r"cannot read .*503.* again to resume"):
        bench(url, tmp_path / "out", workers=1, formats=["json"])
    assert not (tmp_path / "out/summary.json").exists()
    refusals[:] = [503, 429]
    assert [row["error"] for row in measured(url, tmp_path / "out", formats=["json"])] == [None] * 6


def test_no_result_holds_the_password_of_a_pages_url(tmp_path):
    url = "http://ann:s3cret@site.test/"
    lines = [{"url": url, "html": page()}, {"id": f"http://web.test/2020/{url}", "html": ""}]
    write(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, lines)), "t.json": json.dumps({url: "b0"})})
    rows = measured(tmp_path / "a.jsonl", tmp_path / "out", targets=tmp_path / "t.json")
    assert (rows[0]["page"], rows[0]["goal_found"]) == ("a.jsonl::http://site.test/", True)
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "out").iterdir())


def test_passwords_are_dropped_from_urls():
    assert without_secrets("cannot open sftp://ann:p@ss@host/a.html") == "cannot open sftp://host/a.html"


@pytest.mark.parametrize(
    ("module", "path", "options", "extra"),
    [
        ("fsspec", "memory://x", {}, "corpus"),
        ("warcio", "x.warc", {}, "corpus"),
        ("distributed", "site", {"scheduler": "tcp://127.0.0.1:1"}, "dask"),
        ("tokenizers", "site", {"tokenizer": "x.json"}, "tokenizers"),
    ],
)
def test_a_missing_extra_gives_its_install_command(site, monkeypatch, module, path, options, extra):
    (site.parent / "x.warc").touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(WciError, match=rf'pip install "\.\[{extra}\]"'):
        bench(path, "out", **options)


@pytest.mark.parametrize(
    ("status", "message"), [(503, "cannot read .*503"), (429, "cannot read .*429"), (403, "403"), (404, "cannot find")]
)
def test_only_a_remote_file_that_is_missing_is_called_so(status, message, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "RETRY_SECONDS", (0,))
    with serving(Recorder(default=(status, [], b""))) as origin, pytest.raises(WciError, match=message):
        bench(f"{origin}/a.zip", tmp_path / "out", workers=1)
