import gzip
import os
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest

from tests.corpus.helpers import containers, measured, page, write
from wci_sim import WciError
from wci_sim.corpus import bench
from wci_sim.corpus.files import Corpus
from wci_sim.corpus.storage import without_secrets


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
