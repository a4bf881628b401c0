import json
import os
import socket
import subprocess
import sys
import time

import pytest

from tests.corpus.helpers import OWN, PAGES, ROOT, as_jsonl, cluster_of, containers, measured, page, rows_of, write
from wci_sim import WciError
from wci_sim.corpus import bench, own_distillers, read_summary
from wci_sim.errors import UsageError
from wci_sim.runs import dispatch

UNRULY = {"distillers": [f"{OWN}:unruly"], "formats": ["json"]}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    pages = {f"p{n:02}.html": page(n + 1) for n in range(20)}
    odd = {f"m-{title}.html": page(title=title) for title in ("die", "none", "raise", "wait")}
    bare = {"n-bare.html": "<a href=/>Home</a>", "n-empty.html": ""}
    return write(tmp_path_factory.mktemp("corpus"), containers(pages) | pages | odd | bare)


@pytest.fixture(scope="module")
def expected(corpus, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAIT_WHILE", str(corpus / "nothing"))
        yield measured(corpus, tmp_path_factory.mktemp("one"), **UNRULY)


def test_a_bad_page_is_a_failed_row_and_the_run_goes_on(expected):
    failures = {row["page"]: row["error"] for row in expected if row["error"]}
    assert "raised KeyError: 'no such thing'" in failures.pop("m-raise.html")
    assert failures == {
        "m-die.html": "the worker died on this page",
        "m-none.html": f"{OWN}:unruly returned NoneType, not text or a pair of text and node ids",
        "n-empty.html": "the page is empty",
    }
    assert len({row["page"] for row in expected}) == len(expected) == 9 * 20 + 6
    assert len({tuple(row) for row in expected}) == 1


def test_a_page_that_hangs_a_distiller_fails_and_the_run_goes_on(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(own_distillers, "CALL_SECONDS", 0.5)
    monkeypatch.setenv("CALL_SECONDS", "0.5")
    site = write(tmp_path / "site", {"a.html": page(title="hang"), "b.html": page()})
    rows = measured(site, tmp_path / "out", **UNRULY)
    assert [row["error"] for row in rows] == ["a distiller took over 0.5 seconds", None]
    assert "in unruly" in capfd.readouterr().err


def test_two_workers_give_the_same_rows(corpus, expected, tmp_path):
    steps = []
    assert measured(corpus, tmp_path, workers=2, progress=steps.append, **UNRULY) == expected
    assert steps[-1] == (len(expected), 4, 0, 1)
    assert [step.share for step in steps] == sorted(step.share for step in steps)
    stored = json.loads((tmp_path / "summary.json").read_bytes())
    assert (stored["pages"], stored["failed"]) == (len(expected) - 4, 4)


def test_a_dask_cluster_gives_the_same_rows(corpus, expected, tmp_path):
    with cluster_of(2, tmp_path, allowed_failures=0) as cluster:
        bench(corpus, tmp_path / "out", scheduler=cluster.scheduler_address, **UNRULY)
    assert rows_of(tmp_path / "out") == expected


def test_a_run_ends_when_its_cluster_has_lost_every_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "SECONDS_WITHOUT_WORKERS", 0.5)
    site = write(tmp_path / "site", {"a.jsonl": as_jsonl(dict.fromkeys(range(5000), page()))})

    def lose_the_worker(progress):
        cluster.scale(0)
        while cluster.scheduler.workers:
            time.sleep(0.02)

    with cluster_of(1, tmp_path) as cluster, pytest.raises(WciError, match=r"no workers .* resume"):
        bench(site, tmp_path / "out", scheduler=cluster.scheduler_address, progress=lose_the_worker)


def test_a_killed_run_resumes_without_losing_or_repeating_a_page(corpus, expected, tmp_path):
    out, gate = tmp_path / "out", tmp_path / "gate"
    gate.touch()
    command = ["bench", corpus, "--out", out, "--format", "json", "--distiller", f"{OWN}:unruly", "--workers", "1"]
    environment = {**os.environ, "WAIT_WHILE": str(gate)}
    with subprocess.Popen([sys.executable, "-m", "wci_sim", *command], cwd=ROOT, env=environment) as process:
        try:
            while process.poll() is None and not (out / "run.json").exists():
                time.sleep(0.02)
            while process.poll() is None and (out / "pages.jsonl").read_bytes().count(b"\n") < 50:
                time.sleep(0.02)
            with pytest.raises(WciError, match="another run is writing"):
                bench(corpus, out, **UNRULY)
        finally:
            process.kill()
            gate.unlink()
    with pytest.raises(WciError, match="unfinished"):
        read_summary(out)
    kept = (out / "pages.jsonl").read_bytes()
    (out / "pages.jsonl").write_bytes(kept[:-30])

    summary = bench(corpus, out, workers=2, **UNRULY)
    assert rows_of(out) == expected
    assert (summary.resumed, summary.failed) == (kept.count(b"\n") - 1, 4)


def test_a_file_that_failed_before_the_interruption_does_not_shift_the_rest(tmp_path):
    pages = {f"p{n}": page() for n in range(3)}
    site = write(tmp_path / "site", {"a.jsonl": as_jsonl(pages), "b.jsonl": as_jsonl(pages)})
    whole = measured(site, tmp_path / "out")
    # As a lost connection would have left it: one failed row for all of a.jsonl, then the first page of b.jsonl.
    written = [whole[0] | {"page": "a.jsonl", "error": "TimeoutError"}, whole[3]]
    lines = (tmp_path / "out/pages.jsonl").read_text("utf-8").splitlines()
    (tmp_path / "out/pages.jsonl").write_text(f"{json.dumps(written[0])}\n{lines[3]}\n", "utf-8")
    (tmp_path / "out/summary.json").unlink()
    assert measured(site, tmp_path / "out") == written + whole[4:]


def test_results_are_never_overwritten(tmp_path):
    site, out = write(tmp_path / "site", {"a.html": page()}), tmp_path / "out"
    bench(site, out)
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    assert set(before) == {"run.json", "pages.jsonl", "summary.json", "report.html"}
    assert bench(site, out).resumed == 1
    with pytest.raises(WciError, match="a different setting of budgets"):
        bench(site, out, budgets=[5])
    write(site, {"a.html": page(4)})
    with pytest.raises(WciError, match="other or changed files"):
        bench(site, out)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    with pytest.raises(WciError, match="is not empty"):
        bench(site, site)
    assert [path.name for path in site.iterdir()] == ["a.html"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formats": ["yaml"]}, "unknown format"),
        ({"formats": []}, "no format"),
        ({"budgets": [0]}, "whole numbers"),
        ({"workers": 0}, "whole number"),
        ({"distillers": ["nowhere:f"]}, "cannot import nowhere"),
        ({"distillers": [len]}, "module:function"),
        ({"distillers": ["os:sep"]}, "not a function"),
        ({"baseline": PAGES}, "no results"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(WciError, match=message):
        bench(PAGES, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(write(tmp_path / "site", {"a.html": page()}))
    bench("~/site", "~/first", workers=1)
    assert bench("~/site", "~/second", baseline="~/first").comparison.pages == read_summary("~/first").pages == 1
    assert (tmp_path / "first/report.html").exists()


def test_a_distiller_may_be_compiled_code(tmp_path):
    site = write(tmp_path / "site", {"a.html": page()})
    assert bench(site, tmp_path / "out", distillers=["builtins:str"], workers=1).pages == 1


@pytest.mark.parametrize("address", ["localhost", "http://127.0.0.1:{}", "tls://127.0.0.1:{}", "foo://127.0.0.1:{}"])
def test_what_is_no_schedulers_address_is_refused_without_connecting(tmp_path, address):
    pytest.importorskip("distributed")
    (tmp_path / "a.html").write_text("<p>")
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(UsageError, match="scheduler"):
        bench(tmp_path / "a.html", tmp_path / "out", scheduler=address.format(server.getsockname()[1]))


def test_a_run_is_not_resumed_after_a_distillers_helper_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "a.html").write_text("<p>")
    (tmp_path / "main_part.py").write_text("from helper_part import text\ndef distil(document): return text()")
    (tmp_path / "helper_part.py").write_text("def text(): return 'a'")
    bench("a.html", "out", distillers=["main_part:distil"], workers=1)
    (tmp_path / "helper_part.py").write_text("def text(): return 'a longer view'")
    with pytest.raises(UsageError, match="another version"):
        bench("a.html", "out", distillers=["main_part:distil"], workers=1)
