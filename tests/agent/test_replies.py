"""The real SDKs, against a loopback server that plays the model."""

import json
from contextlib import contextmanager
from typing import get_args

import jsonschema
import pytest

from tests.net.apps import serving
from wci_sim import RequestError, Session, run_agent, tool_definitions

APIS = ["openai", "responses", "anthropic"]
FILE = {"name": "a.txt", "content": None, "type": None}


def reply_of(api, calls, text, is_cut):
    if api == "openai":
        calls = [{"id": "c", "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for n, a in calls]
        message = {"role": "assistant", "content": text, "tool_calls": calls or None}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}]}
    if api == "responses":
        output = [
            {"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm"}]},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]},
            *({"type": "function_call", "call_id": "c", "name": n, "arguments": json.dumps(a)} for n, a in calls),
        ]
        return {
            "output": output,
            "status": "incomplete" if is_cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
            "text": {"format": {"type": "text"}},
        }
    content = [
        {"type": "thinking", "thinking": "Hm", "signature": ""},
        {"type": "text", "text": text},
        *({"type": "tool_use", "id": "c", "name": n, "input": a} for n, a in calls),
    ]
    finished = "tool_use" if calls else "end_turn"
    return {"type": "message", "content": content, "stop_reason": "max_tokens" if is_cut else finished}


@contextmanager
def model(api, *replies):
    remaining = iter(replies)

    def app(environ, start):
        environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        start("200 OK", [("Content-Type", "application/json")])
        return [json.dumps(reply_of(api, *next(remaining))).encode()]

    sdk = pytest.importorskip("anthropic" if api == "anthropic" else "openai")
    common = {"model": "mock", "tools": tool_definitions(f"{api}-strict")}
    with serving(app) as origin:
        client = (sdk.Anthropic if api == "anthropic" else sdk.OpenAI)(base_url=origin, api_key="mock", max_retries=0)
        yield {
            "openai": lambda sent: client.chat.completions.create(messages=sent, **common),
            "responses": lambda sent: client.responses.create(input=sent, **common),
            "anthropic": lambda sent: client.messages.create(
                system=sent[0]["content"], messages=sent[1:], max_tokens=9, **common
            ),
        }[api]


@pytest.mark.parametrize("as_returned", [lambda reply: reply, lambda reply: reply.model_dump(mode="json")])
@pytest.mark.parametrize("api", APIS)
def test_a_whole_response_works_as_it_is(api, as_returned):
    session = Session({"/": "<input type=file data-wci-id=art>"})
    session.open()
    replies = [
        ([("wci_reload", {}), ("wci_back", {})], "Let me see.", False),
        ([("wci_dispatch", {"nodeId": "art", "action": "upload", "value": FILE})], "Now the file.", False),
        ([], "I will no", True),
        ([], "It is uploaded.", False),
    ]
    with model(api, *replies) as ask:
        transcript = run_agent(session, lambda messages: as_returned(ask(messages)))
    assert [(each.action, each.success) for each in transcript.results] == [
        ("reload", True),
        ("upload", True),
        ("", False),
    ]
    assert "Only the first of your calls" in transcript.turns[1].messages[-1]["content"]
    assert session.document.query_selector("input").files[0].type == "text/plain"
    assert transcript.answer == "It is uploaded."


def objects_in(schema):
    if isinstance(schema, dict):
        yield from [schema] if schema.get("type") == "object" else []
        schema = list(schema.values())
    for each in schema if isinstance(schema, list) else ():
        yield from objects_in(each)


def test_a_strict_schema_requires_everything_and_allows_null_for_what_is_optional():
    tools = tool_definitions("responses-strict")
    for each in objects_in(tools):
        assert (each["required"], each["additionalProperties"]) == (list(each["properties"]), False)
    schemas = {tool["name"]: tool["parameters"] for tool in tools if tool["strict"]}
    for value in (None, "a", [FILE]):
        jsonschema.validate({"nodeId": "a", "action": "click", "value": value}, schemas["wci_dispatch"])
    jsonschema.validate({"part": None, "find": "tea"}, schemas["wci_read"])


def one_turn(reply):
    session = Session({"/": "<input type=checkbox data-wci-id=agree>"})
    session.open()
    return run_agent(session, lambda messages: reply, max_steps=1)


@pytest.mark.parametrize("api", APIS)
def test_a_response_without_a_word_ends_the_run_unless_it_was_cut(api):
    assert one_turn(reply_of(api, [], "", False)).answer == ""
    assert "limit of tokens" in one_turn(reply_of(api, [], "", True)).results[0].error.message


@pytest.mark.parametrize("api", APIS)
def test_a_call_that_may_have_lost_its_value_is_not_carried_out(api):
    call = ("wci_dispatch", {"nodeId": "agree", "action": "check"})
    assert not any(one_turn(reply_of(api, calls, "", True)).results[0] for calls in ([call], [call] * 2))


def test_a_move_may_be_in_a_code_block():
    text = '```json\n{"nodeId": "agree", "action": "check"}\n```'
    assert all(one_turn(reply).results[0].success for reply in (text, reply_of("openai", [], text, False)))


def test_the_providers_own_tools_are_passed_over_and_its_failure_is_raised():
    content = [
        {"type": "server_tool_use", "name": "web_search", "input": {"query": "hours"}},
        {"type": "mcp_tool_result", "content": [{"type": "text", "text": "Found."}]},
        {"type": "text", "text": "At six."},
    ]
    assert one_turn({"content": content, "stop_reason": "end_turn"}).answer == "At six."
    with pytest.raises(RequestError, match="overloaded"):
        one_turn({"object": "response", "status": "failed", "output": [], "error": {"message": "overloaded"}})


CHECK = ("wci_dispatch", {"nodeId": "agree", "action": "check"})
# What comes of a reply with a call, and of one with only text.
DISCARDED, REFUSED = ("discarded", "discarded"), ("refusal", "refusal")
STOP_REASONS = {
    "anthropic": {
        "end_turn": ("discarded", "answer"),
        "tool_use": ("carried out", "discarded"),
        "stop_sequence": ("discarded", "answer"),
        "refusal": REFUSED,
        **dict.fromkeys(("max_tokens", "model_context_window_exceeded", "schema_enforcement_failed"), DISCARDED),
        **dict.fromkeys(("pause_turn", "compaction", "server_timeout", "not_invented_yet", None), DISCARDED),
    },
    "openai": {
        "stop": ("carried out", "answer"),
        **dict.fromkeys(("tool_calls", "function_call"), ("carried out", "discarded")),
        "content_filter": REFUSED,
        **dict.fromkeys(("length", "error"), DISCARDED),
    },
    "responses": {
        "content_filter": REFUSED,
        **dict.fromkeys(("max_output_tokens", "max_messages", "steered", "reasoning_deadline_exceeded"), DISCARDED),
        None: DISCARDED,
    },
}


def outcome_of(reply):
    transcript = one_turn(reply)
    if transcript.results:
        return "carried out" if transcript.results[0] else "discarded"
    return transcript.stop_reason if transcript.answer is None else "answer"


@pytest.mark.parametrize(("api", "reason"), [(api, reason) for api in APIS for reason in STOP_REASONS[api]])
def test_each_stop_reason(api, reason):
    replies = [reply_of(api, calls, "At six.", True) for calls in ([CHECK, CHECK], [])]
    for reply in replies:
        if api == "openai":
            reply["choices"][0]["finish_reason"] = reason
        else:
            reply |= {"stop_reason": reason} if api == "anthropic" else {"incomplete_details": {"reason": reason}}
    assert tuple(map(outcome_of, replies)) == STOP_REASONS[api][reason]


def test_the_sdks_have_no_other_stop_reason():
    finish = pytest.importorskip("openai.types.chat.chat_completion").Choice.model_fields["finish_reason"]
    details = pytest.importorskip("openai.types.responses.response").IncompleteDetails.model_fields["reason"]
    assert {*get_args(pytest.importorskip("anthropic.types.beta").BetaStopReason)} <= {*STOP_REASONS["anthropic"]}
    assert {*get_args(finish.annotation)} <= {*STOP_REASONS["openai"]}
    assert {*get_args(get_args(details.annotation)[0])} <= {*STOP_REASONS["responses"]}


@pytest.mark.parametrize("status", ["queued", "in_progress", "cancelled"])
def test_a_background_response_that_has_not_finished_is_raised(status):
    with pytest.raises(RequestError, match=status):
        one_turn(reply_of("responses", [CHECK], "", False) | {"object": "response", "status": status})


def message(text, **fields):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **fields}


def test_a_refusal_in_the_models_own_words_is_kept():
    chat = {"choices": [{"finish_reason": "stop", "message": {"content": None, "refusal": "No."}}]}
    for reply in chat, {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}:
        assert (one_turn(reply).stop_reason, one_turn(reply).answer) == ("refusal", "No.")


@pytest.mark.parametrize(
    "before",
    [
        [message("I'll look.", phase="commentary")],
        [message("I'll look."), {"type": "web_search_call", "status": "failed"}],
        [{"type": "text", "text": "I'll look."}, {"type": "server_tool_use", "name": "web_search", "input": {}}],
        [
            message("I'll look."),
            {"type": "compaction", "content": "So far"},
            {"type": "clock_call_output", "output": "9"},
        ],
    ],
)
def test_commentary_is_no_answer_and_no_part_of_one(before):
    assert one_turn({"status": "completed", "output": [*before, message("Six.")]}).answer == "Six."
    assert outcome_of({"status": "completed", "output": before}) == "discarded"


def test_calls_that_the_response_does_not_stand_by_are_not_carried_out():
    call = reply_of("responses", [CHECK], "", False)["output"][-1]
    assert outcome_of(call) == "carried out"
    assert outcome_of(call | {"status": "incomplete"}) == outcome_of(call | {"status": "in_progress"}) == "discarded"
    assert one_turn({"content": [call, {"type": "fallback"}, message("Six.")]}).answer == "Six."
    choices = [reply_of("openai", calls, "Six.", False)["choices"][0] for calls in ([], [CHECK])]
    assert one_turn({"choices": choices}).answer == "Six."


def test_the_older_form_of_a_call_and_a_servers_stop_token_are_read():
    call = {"name": CHECK[0], "arguments": json.dumps(CHECK[1])}
    choice = {"finish_reason": "function_call", "stop_reason": "</s>", "message": {"function_call": call}}
    assert outcome_of({"choices": [choice]}) == "carried out"
