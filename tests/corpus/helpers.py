import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path

from wci_sim.corpus import bench

ROOT = Path(__file__).parents[2]
PAGES = ROOT / "corpora" / "pages"
OWN = "tests.corpus.distillers"


def page(buttons=3, title="Café", desc="Press it"):
    markup = "".join(
        f'<button data-wci-id=b{n} data-wci-role=action data-wci-desc="{desc}"></button>' for n in range(buttons)
    )
    return f"<!doctype html><title>{title}</title>{markup}"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rows_of(folder):
    """The rows without their timings."""
    rows = map(json.loads, (folder / "pages.jsonl").read_bytes().splitlines())
    return [{name: value for name, value in row.items() if not name.endswith("_ms")} for row in rows]


def measured(paths, out, **options):
    bench(paths, out, **{"workers": 1, **options})
    return rows_of(out)


def cluster_of(workers, folder, allowed_failures=3):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": allowed_failures, "dashboard_address": "127.0.0.1:0"},
        local_directory=folder / "dask",
    )


def as_jsonl(pages):
    return "".join(json.dumps({"id": name, "html": html}) + "\n" for name, html in pages.items()).encode()


def as_zip(pages):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, html in pages.items():
            archive.writestr(name, html)
    return buffer.getvalue()


def as_tar(pages):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, html in pages.items():
            member = tarfile.TarInfo(name)
            member.size = len(html.encode())
            archive.addfile(member, io.BytesIO(html.encode()))
    return buffer.getvalue()


def warc_record(url, body, http="200 OK\r\nContent-Type: text/html", kind="response", extra=""):
    block = f"HTTP/1.1 {http}\r\n\r\n".encode() + body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{extra}Content-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def as_warc(pages, pack=bytes):
    return b"".join(pack(warc_record(f"http://site.test/{name}", html.encode())) for name, html in pages.items())


def containers(pages):
    """The same pages in every kind of file that holds several."""
    return {
        "a.jsonl": as_jsonl(pages),
        "a.jsonl.gz": gzip.compress(as_jsonl(pages)),
        "a.tar": as_tar(pages),
        "a.tgz": gzip.compress(as_tar(pages)),
        "a.warc": as_warc(pages),
        "a.warc.gz": as_warc(pages, gzip.compress),
        "a.zip": as_zip(pages),
        "whole.warc.gz": gzip.compress(as_warc(pages)),
    }
