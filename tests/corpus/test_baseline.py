import json
import shutil
from pathlib import Path

import pytest

from tests.corpus.helpers import page, write
from wci_sim import WciError
from wci_sim.corpus import bench, read_summary

VERSION_1 = Path(__file__).parent / "version-1"
SITE = {"a.html": page(2), "b.html": page(9, desc="Press this one")}


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    def run(files, baseline=None, **options):
        folder = write(tmp_path_factory.mktemp("run"), {"targets.json": '{"b": "b1"}'})
        options = {"budgets": [200], "formats": ["json"], "targets": folder / "targets.json", **options}
        bench(write(folder / "site", files), folder / "out", baseline=baseline, workers=1, **options)
        return folder / "out"

    earlier = run(SITE)
    return lambda files, **options: read_summary(run(files, earlier, **options))


def test_the_same_or_fewer_tokens_and_other_pages_are_no_regression(compare):
    assert compare(SITE).regressions == []
    comparison = compare({"b.html": page(9, desc="Press"), "new.html": page(50)}).comparison
    assert (comparison.regressions, comparison.pages, comparison.pages_added, comparison.pages_removed) == ([], 1, 1, 1)


def test_more_tokens_are_a_regression(compare):
    summary = compare(SITE | {"a.html": page(2, title="A much longer title")})
    assert [sentence.partition(":")[0] for sentence in summary.regressions] == ["json tokens"]
    assert summary.comparison.grown.pages == [("a.html", 5)]


def test_less_retention_is_a_regression_even_with_fewer_tokens(compare):
    regressions = compare(SITE, max_nodes=3).regressions
    assert "json actionable nodes kept in the whole view: 100.00% before, 45.45% now" in regressions
    assert not any(sentence.startswith("json tokens") for sentence in regressions)


@pytest.mark.parametrize(
    ("files", "trouble"),
    [
        (
            {"b.html": SITE["b.html"].replace("id=b1", "id=b1 data-wci-priority=5")},
            "lose their goal: 1, such as b.html",
        ),
        ({"a.html": ""}, "fail: 1, such as a.html"),
        ({"a.html": "<p>"}, "have no nodes: 1, such as a.html"),
    ],
)
def test_one_page_can_be_a_regression(compare, files, trouble):
    assert f"pages that now {trouble}" in compare(SITE | files).regressions


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"other.html": page()}, {}, "no page was measured both"),
        (SITE, {"formats": ["markdown"]}, "shares no format"),
        (SITE, {"budgets": [300]}, "shares no budget"),
    ],
)
def test_runs_with_nothing_in_common_are_refused(compare, files, options, message):
    with pytest.raises(WciError, match=message):
        compare(files, **options)


def test_results_of_version_1_open_and_serve_as_a_baseline(tmp_path):
    summary = read_summary(VERSION_1)
    group = summary.groups["annotated"]
    assert (summary.pages, summary.failed, group.nodes, group.formats["json"].text_kept) == (3, 1, 11, None)
    write(tmp_path, {"targets.json": '{"b": "b1"}'})

    def compared(name, files, **options):
        site = write(tmp_path / name, files)
        return bench(site, site / "out", baseline=VERSION_1, targets=tmp_path / "targets.json", workers=1, **options)

    # The estimate of tokens has changed since, which is no regression of the pages.
    same = compared("same", SITE).comparison
    assert (same.pages, same.regressions, {change.format for change in same.changes}) == (2, [], {"json", "compact"})
    assert compared("grown", SITE | {"a.html": page(3)}).regressions[0].startswith("json bytes: 1,409 before")
    assert "pages that now lose their goal: 1, such as b.html" in compared("cut", SITE, max_nodes=1).regressions


def test_results_of_0_2_open_whole_and_the_same_pages_still_have_their_measures(tmp_path):
    stored = VERSION_1.with_name("version-2")
    assert json.loads(read_summary(stored).to_json()) == json.loads((stored / "summary.json").read_bytes())
    now = bench(write(tmp_path / "site", SITE), tmp_path / "out", budgets=[200], baseline=stored, workers=1)
    assert (now.comparison.pages, now.comparison.is_counted_alike) == (2, True)
    changed = {(each.format, each.measure) for each in now.comparison.changes if each.before != each.after}
    assert changed <= {("outline", "tokens")}, "only the outline's own wording may differ"


def test_losing_text_or_an_answer_is_a_regression_and_gaining_prose_is_not(tmp_path):
    def run(name, desc, more="", **options):
        html = f"<p data-wci-id=total data-wci-desc='{desc}'>Your total is 42</p>{more}"
        site = write(tmp_path / name, {"a.html": html, "t.json": '{"a": {"answer": 42}}'})
        return bench(site, site / "out", formats=["json"], budgets=[], targets=site / "t.json", workers=1, **options)

    run("first", "Your total is 42")
    assert run("prose", "Your total is 42", "<p>Thank you", baseline=tmp_path / "first/out").regressions == []
    assert run("shorter", "Your total", baseline=tmp_path / "first/out").regressions == [
        "pages that now lose their answer: 1, such as a.html",
        "json text kept in the whole view: 100.00% before, 50.00% now",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: run.update(version=3), "has version 3"),
        (
            lambda run: run["settings"].update(tokenizer="gpt2", digests={"tokenizer": "1", "targets": "", "code": ""}),
            "counted tokens with gpt2",
        ),
    ],
)
def test_another_version_or_tokenizer_is_refused(tmp_path, change, message):
    run_file = shutil.copytree(VERSION_1, tmp_path / "old") / "run.json"
    run = json.loads(run_file.read_bytes())
    change(run)
    run_file.write_text(json.dumps(run))
    with pytest.raises(WciError, match=message):
        bench(write(tmp_path / "site", SITE), tmp_path / "out", budgets=[200], baseline=tmp_path / "old")


def test_a_run_is_not_its_own_baseline(tmp_path):
    bench(site := write(tmp_path / "site", SITE), out := tmp_path / "out", workers=1)
    with pytest.raises(WciError, match="compared with itself"):
        bench(site, out, baseline=out, workers=1)
