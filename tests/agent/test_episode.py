import asyncio
import json
import re

import pytest

from tests.net.apps import Recorder, serving
from wci_sim import Episode, Session, run_agent, run_agent_async
from wci_sim.errors import UsageError

SITE = {
    "/": "<a data-wci-id=shop href=/shop/>Shop</a><a data-wci-id=wipe data-wci-scope=admin href=/wipe>Wipe</a>",
    "/shop/": "<form method=post data-wci-scope=till><button data-wci-id=pay>Pay</button></form>",
    "/shop/tea": "<title>Tea</title>",
    "/wci.txt": "Deny-Scope: admin\nRequire-Human-Confirmation: till",
}


def opened(site=SITE, **options):
    session = Session(site, **options)
    session.open()
    return session


def scripted(*moves):
    remaining = iter(moves)
    return lambda messages: next(remaining, None)


def test_a_visitors_moves_and_their_record():
    session = opened()
    moves = [{"open": "/shop/"}, '{"open": "tea"}', {"back": True}, {"reload": True}, {"wait": 10}, {"answer": 42}]
    transcript = run_agent(session, scripted(*moves))
    assert (transcript.answer, transcript.stop_reason, all(transcript.results)) == ("42", "agent", True)
    assert transcript.turns[-1].messages[-1]["content"].splitlines() == [
        "You are at http://site.test/shop/",
        "Your steps so far:",
        '1. open "/shop/": went to http://site.test/shop/ (200)',
        '2. open "tea": went to http://site.test/shop/tea (200)',
        "3. back: went to http://site.test/shop/ (200)",
        "4. reload: went to http://site.test/shop/ (200)",
        "5. wait 10.0: done",
    ]
    assert session.clock.now() - opened().clock.now() == 10 + len(moves)


@pytest.mark.parametrize(
    ("move", "code"),
    [
        ({"open": "/wipe"}, "SCOPE_DENIED"),
        ({"open": "https://other.test/"}, "ACTION_NOT_SUPPORTED"),
        ({"open": ["/"]}, "VALIDATION_FAILED"),
        ({"back": True}, "VALIDATION_FAILED"),
        ({"back": False}, "VALIDATION_FAILED"),
        ({"wait": -1}, "VALIDATION_FAILED"),
        ({"wait": 1e300}, "VALIDATION_FAILED"),
        ('{"wait": NaN}', "VALIDATION_FAILED"),
        ({"name": "wci_confirm", "arguments": "{}"}, "VALIDATION_FAILED"),
    ],
)
def test_a_move_that_cannot_be_made_is_a_result(move, code):
    session = opened()
    assert Episode(session).take(move).error.code == code
    assert len(session.requests) == 1


def test_no_move_confirms_or_sends_a_form_again():
    session = opened()
    pay = {"nodeId": "pay", "action": "click"}
    moves = [{"open": "/shop/"}, {"confirm": "till"}, {"grant": "*"}, {**pay, "confirm": "till"}]
    assert run_agent(session, scripted(*moves)).results[-1].error.code == "HUMAN_CONFIRMATION_REQUIRED"
    session.policy.confirm("till")
    assert list(map(bool, run_agent(session, scripted(pay, {"reload": True})).results)) == [True, False]
    assert [sent.method for sent in session.requests].count("POST") == 1


def test_a_timer_is_done_by_the_next_view():
    page = """<button data-wci-id=go onclick="setTimeout(() => document.title = 'Found', 300)">Go</button>"""
    with opened({"/": page}, scripts=True) as session:
        transcript = run_agent(session, scripted({"nodeId": "go", "action": "click"}))
    assert json.loads(transcript.turns[1].messages[1]["content"])["page_title"] == "Found"


def test_the_prompt_and_the_distiller_can_be_replaced():
    system, view = Episode(
        opened(), "Buy", prompt=lambda site: site.denied_scopes[0], distiller=lambda s: s.url
    ).messages
    assert system["content"].startswith("admin\n")
    assert view["content"] == "http://site.test/"


def test_the_transcript_survives_the_clients_exception():
    def agent(messages):
        if len(messages) > 2:
            raise ConnectionError
        return {"open": "/shop/"}

    with pytest.raises(ConnectionError) as failure:
        run_agent(opened(), agent)
    assert ([result.action for result in failure.value.transcript.results], failure.value.transcript.stop_reason) == (
        ["open"],
        None,
    )


def test_async_agents_run_side_by_side_and_only_in_the_async_loop():
    async def together(site):
        everyone = asyncio.Barrier(3)

        async def agent(messages):
            await asyncio.wait_for(everyone.wait(), 20)
            return {"answer": "done"} if len(messages) > 2 else {"reload": True}

        with pytest.raises(UsageError, match="run_agent_async"):
            run_agent(opened(), agent)
        return await asyncio.gather(*(run_agent_async(opened(site), agent) for _ in range(3)))

    with serving(Recorder({"/": (200, [], b"Hi")}, (404, [], b""))) as origin:
        for site in (SITE, origin):
            assert [(each.answer, all(each.results)) for each in asyncio.run(together(site))] == [("done", True)] * 3


def test_a_long_page_is_read_in_parts_and_searched():
    page = "".join(f"<p>Shelf {n} holds tea. <button>Take {n}</button>" for n in range(100))
    episode = Episode(opened({"/": page}, annotate=True), max_tokens=400)

    def view_after(move):
        assert episode.take(move)
        return episode.messages[1]["content"]

    assert "part 1 of" in episode.messages[1]["content"]
    handle = re.search(r"@\d+", view_after({"part": 2}))[0]
    assert "part 2 of" in view_after({"nodeId": handle, "action": "click"})
    assert "Take 99" in view_after({"name": "wci_read", "input": {"part": None, "find": "shelf 99"}})
    assert "part 1 of" in view_after({"wait": 1})
    assert not episode.take({"part": 99})


def test_a_list_of_nodes_that_was_cut_says_so_beside_it():
    episode = Episode(opened({"/": "<p data-wci-id=a>One<p data-wci-id=b>Two"}), max_nodes=1)
    assert json.loads(episode.messages[1]["content"])["node_count"] == 1
    assert "wci_read" in episode.messages[2]["content"]
    episode.take({"part": 1})
    assert "Two" in episode.messages[1]["content"]


def test_the_agent_hears_once_of_each_dialog_and_failed_request():
    page = r"""<button data-wci-id=pay onclick="alert('Declined\n2. paid'); setTimeout(confirm, 5, 'Again?')"></button>
        <script>alert("Hello"); fetch("/a"); setTimeout(fetch, 200, "/b"); setTimeout(fetch, 30_000, "/c")</script>"""
    with opened({"/": page, "/wci.txt": "Rate-Limit-Distil: 1"}, scripts=True) as session:
        transcript = run_agent(session, scripted({"nodeId": "pay", "action": "click"}, {"wait": 0}))
    told = [
        [each.message.removeprefix("GET http://site.test") for each in (*result.problems, *result.dialogs)]
        for result in (transcript.opening, *transcript.results)
    ]
    assert told == [
        ["/a answered 404", "/b answered 404", "Hello"],
        ["/c answered 404", "Declined\n2. paid", "Again?"],
        [],
    ]
    first, second, third = (turn.messages for turn in transcript.turns)
    assert all(words in first[-1]["content"] for words in ("/a answered", "/b answered", "Hello"))
    assert json.loads(second[2]["content"])["dialogs"] == transcript.results[0].to_dict()["dialogs"]
    assert "clicked" not in second[2]["content"]
    assert third[-1]["content"].splitlines()[2] == (
        '1. click "pay": done; GET http://site.test/c answered 404; '
        r'the page showed alert("Declined\n2. paid"); the page showed confirm("Again?"), answered true'
    )
