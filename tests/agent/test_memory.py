import json
import sqlite3
from contextlib import closing

import pytest

from tests.agent.test_episode import opened, scripted
from wci_sim import Episode, run_agent

PAGES = {"/": "<p>Tent 33 kg <a href=/2>Next</a>", "/2": "<p>Boots 28 kg <a href=/>Home</a>"}
CLICK = {"nodeId": "@1", "action": "click"}
MOVE = json.dumps(CLICK)
NOTE = "Tent is 33"
CALL = {"name": "wci_dispatch", "arguments": MOVE}
FORM = """<form><label>Town <input id=f1 required></label>
    <label><input type=radio name=m required>Refund</label><label><input type=radio name=m>Exchange</label>
    <label>Size <select id=size><option>small</select></label><button>Go</button></form>"""


def episode_on(pages=PAGES, **options):
    return Episode(opened(pages, annotate=True), "Weigh", **options)


def said(text, *calls):
    blocks = [{"type": "tool_use", "name": "wci_dispatch", "input": call} for call in calls]
    return {"role": "assistant", "content": [{"type": "text", "text": text}, *blocks]}


@pytest.mark.parametrize(
    "reply",
    [
        said(NOTE, CLICK),
        said(f"<think>{NOTE}</think>{MOVE}"),
        {"choices": [{"message": {"content": NOTE, "tool_calls": [{"type": "function", "function": CALL}]}}]},
        {
            "output": [
                {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": NOTE}]},
                {"type": "function_call", **CALL},
            ]
        },
        f"<think>\n{NOTE}\n</think>\n\n{MOVE}",
        f"{NOTE}</think>```json\n{MOVE}\n```",
        f"{NOTE}\n```json\n{json.dumps(CLICK, indent=2)}\n```\n",
        f"{NOTE} {MOVE}",
        f"{MOVE}\n{NOTE}",
        f"{NOTE}<tool_call>\n{json.dumps({**CALL, 'arguments': CLICK})}\n</tool_call>",
    ],
)
def test_the_models_words_stay_beside_its_step(reply):
    episode = episode_on()
    assert episode.take(reply)
    assert episode.messages[-1]["content"].splitlines()[2:] == [
        '1. click @1 "Next": went to http://site.test/2 (200)',
        f"   You wrote: {NOTE}",
    ]


@pytest.mark.parametrize(
    "reply",
    [f"<think>Perhaps\n{MOVE}", f"<think>\n{MOVE}\n</think>", f"I sent {MOVE} before.", '{"a":' * 50_000],
    ids=range(4),
)
def test_a_move_that_is_only_thought_of_is_not_made(reply):
    episode = episode_on(text_moves=True)
    assert episode.take(reply).error.code == "VALIDATION_FAILED"
    assert episode.session.url == "http://site.test/"


def test_an_answer_that_ends_in_a_move_is_one_only_for_a_model_with_tools():
    reply = said(f"This was denied:\n{MOVE}")
    assert episode_on().take(reply) is None
    assert episode_on(text_moves=True).take(reply)


def test_memory_keeps_to_its_budget_and_outlasts_the_steps():
    episode = episode_on(memory_tokens=400, token_counter=len)
    episode.take(said("first\n2. forged", CLICK))
    for _ in range(15):
        episode.take({"wait": 0})
    lines = episode.messages[-1]["content"].splitlines()
    assert (lines[3], lines[4]) == ("   You wrote: first 2. forged", "5. wait 0.0: done")
    for number in range(9):
        episode.take(said(f"start{number} {'long ' * 999} end{number}", CLICK))
    notes = [line.partition("You wrote: ")[2] for line in episode.messages[-1]["content"].splitlines()]
    kept = [(note.split()[0], note.split()[-1]) for note in notes if note]
    assert kept == [(f"start{number}", f"end{number}") for number in range(5, 9)]
    assert sum(map(len, notes)) <= 400


def test_results_and_hints_speak_as_the_outline_does():
    episode = episode_on({"/": FORM})

    def told(node, action="click", **value):
        episode.take({"nodeId": node, "action": action, **value})
        return json.loads(episode.messages[2]["content"])

    assert told("@5")["error"]["hint"] == 'First set @1 "Town", one of (@2 "Refund", @3 "Exchange").'
    assert told("@4", "select", value="size")["error"]["message"].startswith('@4 "Size" ')
    assert '@4 "Size"' in told("sise")["error"]["hint"]
    assert told("@3") == {"success": True, "nodeId": "@3", "action": "click", "name": "Exchange"}
    assert episode.transcript.results[-1].node_id == "exchange-radio"
    assert episode.session.click("@5").error.hint == 'First set "f1".'


def test_chats_end_in_the_reply_as_it_was_sent():
    text = f"<think>{NOTE}</think>\n{MOVE}"
    transcript = run_agent(opened(PAGES, annotate=True), scripted(text, said("Back", CLICK), CLICK))
    chats = transcript.to_chats()
    call = {"type": "function", "function": {"name": "wci_dispatch", "arguments": CLICK}}
    assert [chat["messages"][-1] for chat in chats] == [
        {"role": "assistant", "content": text},
        {"role": "assistant", "content": "Back", "tool_calls": [call]},
        {"role": "assistant", "content": MOVE},
    ]
    assert ["tools" in chat for chat in chats] == [False, True, False]
    system, user, _ = chats[2]["messages"]
    assert [system["content"], *user["content"].split("\n\n")][-2:] == [
        message["content"] for message in transcript.turns[2].messages[2:]
    ]


@pytest.mark.parametrize("node", ["@1", "@9"])
@pytest.mark.parametrize("password", ['Tr0ub"4dor&é', "q7"])
@pytest.mark.parametrize("form", [lambda move: move, json.dumps, lambda move: said("Typing", move)])
def test_no_reply_keeps_a_password(node, password, form):
    episode = episode_on({"/": "<label>Password <input type=password></label>"})
    episode.take(form({"nodeId": node, "action": "fill", "value": password}))
    written = json.dumps([episode.transcript.to_chats(), episode.messages])
    assert password[:2] + password[2:5] not in written
    assert "********" in json.dumps(episode.transcript.turns[0].reply)


def test_a_password_is_masked_in_the_turns_before_it_was_typed():
    moves = scripted('I will type hunter2 next.\n{"wait": 1}', {"nodeId": "@1", "action": "fill", "value": "hunter2"})
    transcript = run_agent(opened({"/": "<input type=password>"}, annotate=True), moves, "Use hunter2")
    assert "hunter2" not in json.dumps(transcript.to_chats())


def test_forks_go_their_own_ways_with_their_own_data():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table orders (n)")

        def app(environ, start_response):
            if environ["REQUEST_METHOD"] == "POST":
                with database:
                    database.execute("insert into orders values (1)")
            start_response("200 OK" if environ["PATH_INFO"] == "/" else "404 No", [("Content-Type", "text/html")])
            (count,) = database.execute("select count(*) from orders").fetchone()
            return [f"<p>{count} orders<form method=post><button>Order</button></form>".encode()]

        episode = Episode(opened(app, annotate=True, state=database), max_steps=3)
        episode.take(f"Once {MOVE}")
        twin = episode.fork()
        with episode.session, twin.session:
            twin.take(f"Twice {MOVE}")
            twin.take(CLICK)
            episode.take({"reload": True})
            assert (twin.is_over, episode.is_over) == (True, False)
            assert ("3 orders" in twin.messages[1]["content"], "2 orders" in episode.messages[1]["content"]) == (
                True,
                True,
            )
            assert ["Twice" in each.messages[-1]["content"] for each in (twin, episode)] == [True, False]
            assert twin.transcript.turns[0] == episode.transcript.turns[0]
