import gzip
import json
import statistics
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.helpers import OWN, as_jsonl, as_tar, as_zip, measured, page, rows_of, write
from wci_sim import WciError, parse_html
from wci_sim.corpus import bench
from wci_sim.corpus.references import stripped_html
from wci_sim.corpus.words import ShownWords, words_of

PROSE = "".join(f"<p class=long-class-name>Sentence {n + 100} is here." for n in range(100))


@pytest.mark.parametrize(
    ("shown", "view", "share"),
    [
        ("the cat and the dog", "The, THE, the, the!", 0.4),
        ("Café\nrésumé C:\\temp", json.dumps("Café\nrésumé C:\\temp"), 1),
        ("Café & bar", "Caf&eacute; &amp; b\\*ar", 0.5),
        ("ご予約を確認", "予約", 1 / 3),
        ("Привет—мир", "привет", 0.5),
        ("…", "anything", None),
    ],
)
def test_words_are_found_however_they_are_written(shown, view, share):
    assert list(ShownWords(shown, None).kept_in([view])) == [(pytest.approx(share, abs=1e-6), None)]


@pytest.mark.parametrize(("view", "is_kept"), [("pay **€39.50**", True), ("139.50", False), ("50 of 39", False)])
def test_an_answer_must_stand_whole_and_in_order(view, is_kept):
    assert next(ShownWords("Total: €39.50", "€39.50").kept_in([view]))[1] is is_kept


TEXTS = st.lists(st.sampled_from(["cat", "s", " ", " ", "\\n", "&amp;", "É", "—", "予約"]), max_size=30).map("".join)


@given(TEXTS, TEXTS, st.lists(st.tuples(st.integers(0, 60), TEXTS), max_size=5))
def test_views_that_start_alike_keep_what_each_would_alone(shown, start, endings):
    views, words = [start[:length] + ending for length, ending in endings], Counter(words_of(f"{shown} cat"))
    shares = [round((Counter(words_of(view)) & words).total() / words.total(), 6) for view in views]
    assert [share for share, _ in ShownWords(f"{shown} cat", None).kept_in(views)] == shares


def test_an_accent_is_the_same_however_it_is_composed():
    assert next(ShownWords("Zo\u00eb", "Zoe\u0308").kept_in(["Zoe\u0308"])) == (1, True)


@pytest.mark.parametrize(
    ("target", "message"),
    [('"node_id": "a", "answer": 1', "node_id is nearly nodeId"), ('"answer": NaN', "got `float`")],
)
def test_a_target_that_would_be_misread_is_refused(tmp_path, target, message):
    site = write(tmp_path, {"a.html": "<p>1", "t.json": '{"a": {' + target + "}}"})
    with pytest.raises(WciError, match=message):
        bench(site, tmp_path / "out", targets=site / "t.json")


def test_stripped_html_keeps_what_names_or_sets_a_control():
    markup = """<STYLE>p {}</STYLE><!-- <b> --><div class="a>b" onclick='x>y'>
        <svg><path d="M0 0"/></svg><input data-id=1 name = q checked> 1 < 2</div><script>never closed"""
    assert stripped_html(markup) == "<div> <svg></svg><input name = q checked> 1 < 2</div>"


def test_lost_prose_shows_beside_the_saving(tmp_path):
    files = {"a.html": f"{PROSE}<p hidden>Unseen<p><a href=/>Next</a>", "t.json": '{"a": {"answer": "sentence 199"}}'}
    site = write(tmp_path / "site", files)
    options = {"budgets": [300], "distillers": [f"{OWN}:ids"], "targets": site / "t.json"}
    (row,) = measured(site, tmp_path / "out", **options)
    assert (row["words"], row["answer_found"], row["goal_found"]) == (401, True, None)
    assert (row["json_text_kept"], row["json_answer_kept"]) == (pytest.approx(1 / 401, abs=1e-6), False)
    assert (row["plain_text_kept"], row["plain_answer_kept"], row["plain_answer_kept_300"]) == (1, True, False)
    assert all(0 < row["html_text_kept_300"] < row[f"{name}_text_kept_300"] < 1 for name in ("stripped", "plain"))
    assert row["html_bytes"] > row["stripped_bytes"] > row["plain_bytes"]
    assert 290 < row["plain_tokens_300"] <= 300
    plot = parse_html((tmp_path / "out/report.html").read_bytes()).query_selector("[aria-label^='Text kept against']")
    assert f"json, {row['json_tokens']} tokens: 0.2%" in plot.text_content


@pytest.mark.parametrize(("answer", "is_in_json"), [("pay the fee of 1", False), ("1", False), ("the fee", True)])
def test_a_formats_own_syntax_neither_gives_nor_splits_an_answer(tmp_path, answer, is_in_json):
    files = {"a.html": "Pay <a href=/fee>the fee</a> of 1", "t.json": json.dumps({"a": {"answer": answer}})}
    (row,) = measured(write(tmp_path / "site", files), tmp_path / "out", targets=tmp_path / "site/t.json")
    assert (row["outline_answer_kept"], row["outline_text_kept"], row["json_answer_kept"]) == (True, 1, is_in_json)


def test_the_mean_is_not_swung_by_a_large_page(tmp_path):
    pages = {f"p{n}": f"<button>Go</button>{'<p>word' * n}" for n in range(4)} | {"large": PROSE * 9, "mute": "<br>"}
    site = write(tmp_path / "site", {"a.jsonl": as_jsonl(pages)})
    view = bench(site, tmp_path / "out", formats=["compact"], workers=1).groups["auto_annotated"].formats["compact"]
    shares, mean = [1, 1 / 2, 1 / 3, 1 / 4, 0], view.retention[-1].mean_text_kept
    assert view.text_kept == pytest.approx(4 / 3610, abs=1e-6)
    assert mean.value == pytest.approx(statistics.mean(shares), abs=1e-5)
    assert mean.high - mean.value == pytest.approx(2.776 * statistics.stdev(shares) / 5**0.5, abs=1e-5)
    saved = [1 - row["compact_tokens"] / row["stripped_tokens"] for row in rows_of(tmp_path / "out")]
    assert view.savings["stripped"].mean.value == pytest.approx(statistics.mean(saved), abs=1e-5)


def test_a_distiller_gets_the_name_and_url_and_can_say_what_it_kept(tmp_path):
    lines = [{"id": "one", "url": "http://u:pw@a.test/1", "html": page(9, title="b4")}, {"html": page(title="b77")}]
    site = write(tmp_path / "site", {"a.jsonl": "\n".join(map(json.dumps, lines))})
    names = [f"{OWN}:claims", f"{OWN}:numbered"]
    row, failed = measured(site, tmp_path / "out", formats=[], distillers=names, budgets=[10])
    assert (row[f"{OWN}:claims_bytes"], row[f"{OWN}:claims_lost"]) == (len("a.jsonl::one http://a.test/1"), 8)
    assert (row[f"{OWN}:numbered_lost"], row[f"{OWN}:numbered_lost_10"]) == (0, 6)
    assert "kept 'b77', which is no node's id" in failed["error"]


def test_an_id_that_is_only_a_word_of_the_page_is_not_kept(tmp_path):
    site = write(tmp_path / "site", {"a.html": "<button data-wci-id=search>search</button>"})
    (row,) = measured(site, tmp_path / "out", distillers=[f"{OWN}:prose", f"{OWN}:ids"])
    assert (row[f"{OWN}:prose_lost"], row[f"{OWN}:prose_text_kept"], row[f"{OWN}:ids_lost"]) == (1, 1, 0)


SHEETS = {
    "site/css/a.css": "@import 'b.css'; .a { display: none }",
    "site/css/b.css": ".b { display: none }",
    "site/docs/page.html": """<link rel=stylesheet href="../css/a.css?v=2"><link rel=stylesheet href=/root.css>
        <link rel=stylesheet href=missing.css><p>Shown <b class=a>one</b><b class=b>two</b><button class=c>three""",
    "site/root.css": ".c { display: none }",
}


@pytest.mark.parametrize("path", ["", "site", "site/docs/page.html", "a.zip", "a.tgz", "url"])
def test_a_page_gets_the_sheets_that_lie_beside_it(tmp_path, path):
    archives = {"a.zip": as_zip(SHEETS), "a.tgz": gzip.compress(as_tar(SHEETS))}
    folder = write(tmp_path / "corpus", {path: archives[path]} if path in archives else SHEETS)
    (row,) = measured(folder.as_uri() if path == "url" else folder / path, tmp_path / "out")
    assert (row["words"], row["nodes"]) == (1, 0)


def test_a_run_is_not_resumed_after_a_sheet_has_changed(tmp_path):
    bench(write(tmp_path / "corpus", SHEETS), tmp_path / "out", workers=1)
    with pytest.raises(WciError, match="changed files"):
        bench(write(tmp_path / "corpus", {"site/root.css": ""}), tmp_path / "out")
