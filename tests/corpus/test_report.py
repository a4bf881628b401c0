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
    assert list(report.query_selector_all("img, script, [src], [href]:not([href^='#'])")) == []
    assert f"a.jsonl::{NAME}" in [each.text_content for each in report.query_selector_all(".bars bdi")]
    assert "<img>" in report.query_selector(".reasons").text_content
    assert [plot.attr("aria-label") for plot in report.query_selector_all("svg[role=img]")] == [
        "Distribution of tokens a page, by format",
        "Nodes kept against token budget",
        "Actionable nodes kept against token budget",
        "Time against page size",
    ]


def test_a_figure_leads_to_its_worst_pages_and_to_what_they_lost(tmp_path):
    long = "".join(f"<p>Shelf {n} holds &lt;b>tea{n}. <button>Take{n}</button>" for n in range(300))
    pages = {"short": "<p>Hi <a href=/>there</a>", "long": long, "last": "<a href=/>Bye</a>"}
    site = write(tmp_path / "site", {"a.html": "<a href=/>A</a>", "b.jsonl": b"bad\n" + as_jsonl(pages)})
    summary = bench(site, tmp_path / "out", formats=["compact", "outline"], budgets=[200], workers=1)
    report = parse_html((tmp_path / "out/report.html").read_bytes())
    assert all(report.get_element_by_id(link.attr("href")[1:]) for link in report.query_selector_all("a"))

    def behind(title, format):
        card = next(each for each in report.query_selector_all("article") if each.text_content.startswith(title))
        row = next(row for row in card.query_selector_all("tbody tr") if row.text_content.startswith(format))
        target = report.query_selector(row.query_selector("a").attr("href"))
        return [
            [each.text_content for each in target.query_selector_all(f".{kind} bdi")] for kind in ("bars", "reasons")
        ]

    for format in "compact", "outline":
        assert behind("Tokens a page", format)[0][0] == "b.jsonl::long"
        names, lost = behind("Actionable nodes kept", format)
        assert (names, len(lost)) == (["b.jsonl::long"], 8)
        assert all("Take" in each and "Take0" not in each for each in lost)
        assert all("holds <b>tea" in each for each in behind("Text kept, of", format)[1][:1] or [""])
        assert f"Most tokens as {format}" in [ranking.title for ranking in summary.worst]


def test_a_distiller_that_names_no_node_is_warned_of(tmp_path):
    names = [f"tests.corpus.distillers:{name}" for name in ("prose", "numbered")]
    bench(write(tmp_path / "site", {"a.html": page()}), tmp_path / "out", formats=["json"], distillers=names, workers=1)
    (warning,) = parse_html((tmp_path / "out/report.html").read_bytes()).query_selector_all(".alarm li")
    assert warning.text_content.startswith(f"{names[0]} names no node")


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
