"""The real SDKs, against a loopback server that plays the model."""

import json
from contextlib import contextmanager

import jsonschema
import pytest

from tests.net.apps import serving
from wci_sim import Session, run_agent, tool_definitions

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
            "text": {"format": {"type": "text"}},
        }
    content = [
        {"type": "thinking", "thinking": "Hm", "signature": ""},
        {"type": "text", "text": text},
        *({"type": "tool_use", "id": "c", "name": n, "input": a} for n, a in calls),
    ]
    return {"type": "message", "content": content, "stop_reason": "max_tokens" if is_cut else "end_turn"}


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
