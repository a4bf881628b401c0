import json
import math
from itertools import accumulate

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.helpers import OWN, PAGES, as_jsonl, measured, page, rows_of, write
from wci_sim import WciDistiller, WciError, parse_html, prune_dom
from wci_sim.corpus import bench
from wci_sim.corpus.own_distillers import mentioned
from wci_sim.distiller import FORMATS, estimate_tokens
from wci_sim.distiller.budget import longest_within

BUDGETS = (10, 300, 1000, 4000)
WORDS = {
    "version": "1.0",
    "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
    "added_tokens": [],
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
}


def test_rows_and_summary_say_what_the_distiller_does(tmp_path):
    summary = bench(PAGES, tmp_path, budgets=BUDGETS, targets=PAGES / "targets.json", workers=1)
    goals = json.loads((PAGES / "targets.json").read_bytes())
    for row in rows_of(tmp_path):
        html = (PAGES / row["page"]).read_bytes()
        document, goal = parse_html(html), goals[row["page"].removesuffix(".html")]["nodeId"]
        nodes = prune_dom(document, max_nodes=None)
        assert (row["html_bytes"], row["html_tokens"]) == (len(html), estimate_tokens(html.decode()))
        assert (row["nodes"], row["nav_nodes"]) == (len(nodes), sum(node.role == "nav" for node in nodes))
        for format in FORMATS:
            text = WciDistiller(max_nodes=None).render(document, format).text
            assert (row[f"{format}_bytes"], row[f"{format}_tokens"]) == (len(text.encode()), estimate_tokens(text))
            for budget in BUDGETS:
                lost = nodes[WciDistiller(max_nodes=None, max_tokens=budget).render(document, format).node_count :]
                actionable = [node for node in lost if node.action or node.role in ("action", "form", "nav")]
                assert row[f"{format}_lost_{budget}"] == len(lost)
                assert row[f"{format}_actionable_lost_{budget}"] == len(actionable)
                assert row[f"{format}_goal_kept_{budget}"] == (goal not in [node.id for node in lost])

    frame = pandas.read_json(tmp_path / "pages.jsonl", lines=True)
    group = summary.groups["annotated"]
    view = group.formats["json"]
    assert (summary.pages, summary.failed, summary.tokenizer, group.goals) == (len(frame), 0, "estimate", 12)
    assert view.median_tokens == frame.json_tokens.quantile(0.5, "lower")
    assert view.saving == pytest.approx(1 - frame.json_tokens.sum() / frame.html_tokens.sum(), abs=1e-4)
    assert view.retention[2].actionable_kept == (frame.actionable - frame.json_actionable_lost_1000).sum()
    assert view.retention[2].goals_kept == frame.json_goal_kept_1000.sum()
    assert [name for name, _ in summary.worst[0].pages] == list(frame.nlargest(10, "json_tokens").page)
    assert summary.mean_ms["parse"] == pytest.approx(frame.parse_ms.mean(), abs=1e-3)


def test_max_nodes_shows_what_the_default_view_loses(tmp_path):
    (row,) = measured(PAGES / "seat-map.html", tmp_path, max_nodes=128, targets=PAGES / "targets.json")
    assert (row["json_lost"], row["json_goal_kept"]) == (row["nodes"] - 128, False)


def test_bare_pages_are_counted_apart_and_goals_are_found_by_id_or_selector(tmp_path):
    bare = "<p>Intro</p><button>Keep</button><button>Pay  now</button>"
    files = {"shop/raw.html": bare, "prose.html": bare, "gone.html": page(), "lines.jsonl": as_jsonl({"k": page()})}
    targets = {
        "shop": {"nodeId": "pay", "rawSelectors": [".none", 'button:has-text("pay now")']},
        "prose.html": {"rawSelectors": ["p"]},
        "gone": "b9",
        "k": "b1",
    }
    write(tmp_path, {"targets.json": json.dumps(targets).encode("utf-8-sig")})
    summary = bench(
        write(tmp_path / "site", files | {"none.html": page()}), tmp_path / "out", targets=tmp_path / "targets.json"
    )
    found = {
        row["page"]: (row["auto_annotated"], row["goal_found"], row["json_goal_kept"])
        for row in rows_of(tmp_path / "out")
    }
    assert found == {
        "gone.html": (False, False, False),
        "lines.jsonl::k": (False, True, True),
        "none.html": (False, None, None),
        "prose.html": (True, True, False),
        "shop/raw.html": (True, True, True),
    }
    assert (summary.pages, summary.auto_annotated, summary.groups["annotated"].goals_not_found) == (5, 2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "cannot read the targets"),
        ("[]", "must be a JSON object"),
        ('{"a": {"id": "x"}}', "needs a nodeId"),
        ('{"a": "x", "a": "y"}', "a is given twice"),
        ('{"a": {"rawSelectors": ["p["]}}', "target of a"),
    ],
)
def test_bad_targets_are_refused(tmp_path, text, message):
    with pytest.raises(WciError, match=message):
        bench(PAGES, tmp_path / "out", targets=write(tmp_path, {"t.json": text}) / "t.json")


def test_a_real_tokenizer_counts_everything_and_is_named(tmp_path):
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps(WORDS))
    html = (PAGES / "inbox.html").read_text("utf-8")
    summary = bench(PAGES / "inbox.html", tmp_path / "out", tokenizer=path, budgets=[100])
    (row,) = rows_of(tmp_path / "out")
    cut = WciDistiller(max_tokens=100, token_counter=lambda text: len(text.split())).render(parse_html(html))
    assert (row["html_tokens"], row["json_lost_100"]) == (len(html.split()), cut.cut_count)
    assert summary.tokenizer == str(path)
    assert f"counted by the tokenizer {path}" in (tmp_path / "out/report.html").read_text("utf-8")
    with pytest.raises(WciError, match="cannot load the tokenizer"):
        bench(PAGES, tmp_path / "other", tokenizer=tmp_path / "missing.json")


def test_own_distillers_stand_beside_the_built_in_ones(tmp_path):
    names = [f"{OWN}:{name}" for name in ("unruly", "markdown", "ids", "escaped_ids")]
    folder = write(tmp_path / "site", {"a.html": page(40), "b.html": (PAGES / "japanese.html").read_bytes()})
    row, japanese = measured(folder, tmp_path / "out", distillers=names, budgets=[9, 300])
    for column in "tokens", "lost_300", "actionable_lost_300":
        assert row[f"{OWN}:markdown_{column}"] == row[f"markdown_{column}"] > 0
    # Nine tokens are "b0 b1 b2 b": the "b" that is left of b3 keeps nothing.
    assert (row[f"{OWN}:ids_lost"], row[f"{OWN}:ids_lost_9"], row[f"{OWN}:unruly_lost"]) == (0, 37, 39)
    assert japanese[f"{OWN}:escaped_ids_lost"] == 0


def test_a_distiller_that_requires_a_budget_has_a_whole_view_too(tmp_path):
    name, folder = f"{OWN}:first_ids", write(tmp_path / "site", {"a.html": page(40)})
    (row,) = measured(folder, tmp_path / "out", distillers=[name], budgets=[300])
    assert (row[f"{name}_lost"], row[f"{name}_lost_300"]) == (0, 37)


def test_an_id_must_stand_whole():
    assert mentioned("[pay-now] a.b.c 'x y'", ["pay", "pay-now", "a.b", "x y", "x z"]) == [
        False,
        True,
        True,
        True,
        False,
    ]


@given(st.lists(st.integers(0, 3) | st.integers(0, 500), min_size=1), st.sets(st.integers(1, 499), max_size=5))
def test_the_search_finds_the_longest_prefix_that_fits(costs, budgets):
    tokens, budgets, probes = list(accumulate(costs)), sorted(budgets), []
    found = longest_within(budgets, len(costs) - 1, tokens[-1], lambda count: probes.append(count) or tokens[count])
    assert found == [max((n for n, cost in enumerate(tokens) if cost <= budget), default=0) for budget in budgets]
    assert len(probes) <= len(budgets) * (7 + math.log2(len(costs)))
