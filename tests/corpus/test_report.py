from collections import Counter

from tests.corpus.helpers import as_jsonl, page, write
from wci_sim import parse_html
from wci_sim.corpus import bench, plots

NAME = '</title></svg><img src=x onerror="alert(1)">&amp;'


def report_of(tmp_path, files):
    bench(write(tmp_path / "site", files), tmp_path / "out", formats=["json"])
    return parse_html((tmp_path / "out/report.html").read_bytes())


def test_page_names_stay_text_and_nothing_is_fetched(tmp_path):
    report = report_of(tmp_path, {"a.jsonl": as_jsonl({NAME: page(), "b": page(400)}) + b'{"<img>": 1}'})
    assert list(report.query_selector_all("img, script, [src], [href]")) == []
    assert f"a.jsonl::{NAME}" in [each.text_content for each in report.query_selector_all(".bars bdi")]
    assert "<img>" in report.query_selector(".reasons").text_content
    assert [plot.attr("aria-label") for plot in report.query_selector_all("svg[role=img]")] == [
        "Distribution of tokens a page, by format",
        "Nodes kept against token budget",
        "Actionable nodes kept against token budget",
        "Time against page size",
    ]


def test_the_report_of_many_pages_stays_small(tmp_path):
    report = report_of(tmp_path, {"a.jsonl": as_jsonl({str(n): page(1 + n % 7) for n in range(2600)})})
    assert 600 <= len(report.query_selector_all(".many circle")) <= 1210
    bins = [int(each.text_content.split()[0].replace(",", "")) for each in report.query_selector_all(".c0 rect")]
    assert sum(bins) == 2600


def test_a_run_with_only_failures_has_a_report(tmp_path):
    assert "the page is empty" in report_of(tmp_path, {"a.html": ""}).body.text_content


def test_extreme_and_equal_values_stay_within_the_plot():
    for counts in Counter([5]), Counter([0, 9_000_000]):
        dots = parse_html(
            plots.token_distribution({"json": counts}, {"json": plots.Look.of_format(0)})
        ).query_selector_all("circle")
        assert [0 < float(dot.attr("cx")) < 440 for dot in dots] == [True] * len(counts)


def test_no_two_of_many_formats_look_alike():
    assert len({*map(plots.Look.of_format, range(32)), *map(plots.Look.of_reference, range(3))}) == 35
