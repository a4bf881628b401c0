import bz2
import gzip
import json
import lzma
import random

import pytest

from tests.corpus.helpers import as_jsonl, as_tar, as_zip, containers, page, warc_record, write
from wci_sim import limits
from wci_sim.corpus import bench
from wci_sim.corpus.entries import entries_of
from wci_sim.corpus.files import Corpus
from wci_sim.corpus.pages import CorpusReader
from wci_sim.reasons import reason_for

PAGES = {f"d/p{n}.html": page(n + 1, desc=random.Random(n).randbytes(300).hex()) for n in range(4)}
CONTAINERS = containers(PAGES) | {
    "a.tar.xz": lzma.compress(as_tar(PAGES)),
    "a.ndjson.bz2": bz2.compress(as_jsonl(PAGES)),
}


@pytest.fixture
def read(tmp_path):
    """Each page of a file, or the reason that it failed, as a Dask worker would get them: by place alone."""

    def read(name, data, html_field="html"):
        (file,) = Corpus([str(write(tmp_path, {name: data}) / name)])
        reader, results = CorpusReader(html_field), []
        for entry, _ in entries_of(file):
            try:
                results.append(reader.read(entry._replace(data=None)))
            except Exception as error:
                results.append(reason_for(error))
        reader.close()
        return results

    return read


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_pages(read, name):
    pages = read(name, CONTAINERS[name])
    assert [each.html.decode() for each in pages] == list(PAGES.values())
    assert [each.name.replace("http://site.test/", "") for each in pages] == [f"{name}::{key}" for key in PAGES]


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_file_that_is_cut_anywhere_never_loses_a_page_silently_or_gives_half_of_one(read, name):
    data = CONTAINERS[name].rstrip(b"\0") if name == "a.tar" else CONTAINERS[name]
    whole = [html.encode() for html in PAGES.values()]
    for length in range(1, len(data) - 12, 97):
        results = read(name, data[:length])
        pages = [each.html for each in results if not isinstance(each, str)]
        assert pages == whole[: len(pages)], length
        is_between_records = data[length:].lstrip(b"\r\n").startswith((b"WARC/", b"\x1f\x8b\x08", b'{"id"'))
        assert len(results) > len(pages) or pages == whole or is_between_records, length


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.html", b" \n", "the page is empty"),
        ("a.html", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.html.gz", gzip.compress(page().encode())[:-9], "truncated"),
        ("a.html.gz", page(), "Not a gzipped file"),
        ("a.json", "{}", "not HTML"),
        ("a.zip", b"PK", "not a zip"),
        ("a.zip", as_zip({"a.css": "p {}"}), "holds no HTML"),
        ("a.zip", as_zip({"a.jsonl": "{}"}), "unpack it first"),
        ("a.jsonl", '{"text": "<p>"}', 'no "html" field: name one of text'),
        ("a.jsonl", '{"html": null}', "is not text"),
        ("a.jsonl", "[1]", "not a JSON object"),
        ("a.jsonl", '{"html": "<p>"}\n'.encode("utf-16"), "UTF-16"),
        ("a.jsonl", '{"html": "é"}'.encode("cp1252"), "must be UTF-8"),
        ("a.warc", warc_record("http://a.test/", b"<p>", extra="WARC-Truncated: length\r\n"), "by the crawler"),
        (
            "a.warc",
            warc_record("http://a.test/", b"x", "200 OK\r\nContent-Type: text/html\r\nContent-Encoding: zstd"),
            "zstd",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_broken_file_gives_its_reason(read, name, data, reason):
    (result,) = read(name, data)
    assert reason in result


def test_an_oversized_page_fails_alone(read):
    pages = {"a.html": page(), "big.html": "<p>" + "x" * limits.PAGE_BYTES, "c.html": page()}
    for name, data in ("a.jsonl", as_jsonl(pages)), ("a.zip", as_zip(pages)):
        first, big, last = read(name, data)
        assert (first.html, big, last.html) == (page().encode(), "larger than the limit of 32 MB", page().encode())
    assert read("a.html.gz", gzip.compress(pages["big.html"].encode(), 1)) == ["larger than the limit of 32 MB"]


def test_json_lines_as_people_save_them(read):
    lines = ['{"body": "<p>é", "id": 7}', "", json.dumps({"body": "<p>\ud800", "url": "u", "x": float("nan")}), "{"]
    first, second, cut, last = read("a.jsonl", "\ufeff" + "\r\n".join([*lines, '{"body": "<p>"}']), "body")
    assert (first.name, *first[2:]) == ("a.jsonl::7", "<p>é".encode(), "UTF-8")
    assert second == ("a.jsonl::u", "u", "<p>\ufffd".encode(), "UTF-8")
    assert "not one JSON object" in cut
    assert last.name == "a.jsonl::line 5"


def test_a_warc_gives_only_html_responses_with_their_charset(read):
    body, html = "<p>予約".encode("shift_jis"), "Content-Type: text/html"
    packed = gzip.compress(b"<p>packed") + b"\n"
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    records = [
        warc_record("http://a.test/1", b"<p>", kind="revisit"),
        warc_record("http://a.test/2", b"<p>", "200 OK\r\nContent-Type: image/svg+xml"),
        warc_record("http://a.test/3", b"<p>", f"301 Moved\r\n{html}"),
        warc_record("http://u:pw@a.test/?4", body, '200 OK\r\ncontent-type: TEXT/HTML; Charset="sjis"'),
        warc_record("http://a.test/5", b"<p>", f"404 Not Found\r\n{html}; charset=nonsense"),
        warc_record(
            "http://a.test/6", chunked, f"200 OK\r\n{html}\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
        ),
    ]
    assert read("a.warc", b"".join(records)) == [
        ("a.warc::http://a.test/?4", "http://a.test/?4", body, "Shift_JIS"),
        ("a.warc::http://a.test/5", "http://a.test/5", b"<p>", None),
        ("a.warc::http://a.test/6", "http://a.test/6", b"<p>packed", None),
    ]


@pytest.mark.parametrize(
    "body",
    [
        b"00000003\r\n<p>\r\n00000000\r\n\r\n",
        b"3;a=b\r\n<p>\r\n0 ; done=1\r\n\r\n",
        b"1\n<\n2\np>\n0\n\n",
        b"3\r\n<p>\r\n0\r\nTrailer: " + b"x" * 9000 + b"\r\n\r\n",
    ],
    ids=["zeros", "extensions", "bare line feeds", "a long trailer"],
)
def test_every_last_chunk_ends_a_body(read, body):
    record = warc_record("http://a.test/", body, "200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked")
    assert [each.html for each in read("a.warc", record)] == [b"<p>"]


_PACKED = gzip.compress(b"<p>A page" * 100, mtime=0)


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("Content-Encoding: gzip", _PACKED[:-12]),
        ("Content-Encoding: gzip", _PACKED[:-8] + bytes(8)),
        ("Content-Length: 100", b"<p>A page"),
        ("Transfer-Encoding: chunked", b"9\r\n<p>A page\r\n"),
        ("Transfer-Encoding: chunked", b"99\r\n<p>A page\r\n0\r\n\r\n"),
    ],
)
def test_a_response_that_is_not_whole_fails(tmp_path, capfd, header, body):
    record = warc_record("http://a.test/a \x1b[2J", body, f"200 OK\r\nContent-Type: text/html\r\n{header}")
    (tmp_path / "a.warc").write_bytes(record + warc_record("http://a.test/", b"<p>Whole"))
    summary = bench(tmp_path / "a.warc", tmp_path / "out", workers=1)
    assert (summary.pages, summary.failed) == (1, 1)
    assert "\x1b" not in capfd.readouterr().err
