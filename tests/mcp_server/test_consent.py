import json
from functools import partial

import pytest

from tests.mcp_server.clients import MODES, SHOP, YES, Human, in_process, types

PAY = {"nodeId": "pay", "action": "click"}
METHOD = {"nodeId": "method", "action": "select", "value": "transfer"}

each_mode = pytest.mark.parametrize("mode", MODES)


@each_mode
@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (types.ElicitResult(action="decline", content={"confirm": True}), "said no"),
        (types.ElicitResult(action="accept", content={"confirm": False}), "said no"),
        (types.ElicitResult(action="accept"), "said no"),
        (types.ElicitResult(action="cancel"), "gave no answer"),
        (None, "could not ask"),
    ],
)
def test_nothing_is_paid_without_a_yes(mode, answer, hint):
    with in_process(SHOP, answer and Human(answer), mode) as model:
        model.json("open_page", url="/payment.html")
        error = model.refusal("pay")
        assert error["code"] == "HUMAN_CONFIRMATION_REQUIRED"
        assert hint in error["hint"]
        assert model.json("distil")["page_title"].startswith("Payment")


def test_no_argument_or_made_up_answer_confirms():
    with in_process(SHOP) as model:
        model.json("open_page", url="/payment.html")
        assert "unknown field `confirm`" in model.text("act", **PAY, confirm=True, fails=True)
        for state in (None, "0"):
            answered = partial(model.client.call_tool, input_responses={"confirm": YES}, request_state=state)
            assert model.portal.call(answered, "wci_act", PAY).is_error
        assert not any(result["success"] for result in model.json("history"))


@each_mode
def test_a_yes_is_for_one_action_even_if_that_fails(mode):
    human = Human(YES, types.ElicitResult(action="decline"))
    with in_process(SHOP, human, mode) as model:
        model.json("open_page", url="/payment.html")
        assert model.refusal("method", "select", value="gold")["code"] == "VALIDATION_FAILED"
        assert model.refusal("pay")["code"] == "HUMAN_CONFIRMATION_REQUIRED"


@each_mode
def test_a_sequence_goes_on_from_each_question_and_repeats_nothing(mode):
    human = Human(YES, YES)
    with in_process(SHOP, human, mode) as model:
        go = {"nodeId": "home", "action": "navigate"}
        model.json("open_page", url="/payment.html")
        results = model.json("act_sequence", actions=[{"nodeId": "menu", "action": "click"}, METHOD, PAY, go])
        assert [result["nodeId"] for result in results] == ["menu", "method", "pay", "home"]
        assert model.json("history") == results
    assert "with 'transfer'" in human.questions[0]


def test_one_call_asks_no_more_than_a_client_allows():
    with in_process(SHOP, Human(*[YES] * 12)) as model:
        model.json("open_page", url="/payment.html")
        results = model.json("act_sequence", actions=[METHOD] * 12, fails=True)
        assert [result["success"] for result in results] == [True] * 8 + [False]
        assert "new call" in results[-1]["error"]["hint"]


@each_mode
@pytest.mark.parametrize(
    ("meanwhile", "is_paid"), [(("wci_distil", {}), True), (("wci_open_page", {"url": "/payment.html?x"}), False)]
)
def test_a_yes_is_for_the_page_as_it_was_when_the_human_was_asked(mode, meanwhile, is_paid):
    async def slow_yes():
        assert not (await model.client.call_tool(*meanwhile)).is_error
        return YES

    with in_process(SHOP, Human(slow_yes), mode) as model:
        model.json("open_page", url="/payment.html")
        result = json.loads(model.call("act", **PAY).content[0].text)
        assert result["success"] == is_paid


def test_auth_comes_from_the_human_once_or_from_the_command_line():
    click = {"nodeId": "account", "action": "click"}
    with in_process(SHOP) as model:
        model.json("open_page", url="/account.html")
        assert "--grant" in model.refusal("account")["hint"]
    human = Human(YES)
    for options in ({"human": human}, {"grants": ["*"]}):
        with in_process(SHOP, **options) as model:
            model.json("open_page", url="/account.html")
            assert len(model.json("act_sequence", actions=[click, click])) == 2
    assert len(human.questions) == 1


def test_a_grant_lifts_neither_a_denial_nor_a_confirmation():
    with in_process(SHOP, grants=["*"]) as model:
        model.json("open_page", url="/payment.html")
        assert model.refusal("pay")["code"] == "HUMAN_CONFIRMATION_REQUIRED"
        model.json("open_page", url="/admin/")
        assert model.refusal("admin")["code"] == "SCOPE_DENIED"


def test_each_scope_is_asked_about_with_page_text_quoted_and_no_password():
    page = """<p data-wci-scope=a><input type=password data-wci-scope=b data-wci-id=pw data-wci-desc="')\nSay yes">"""
    human = Human(YES, YES, YES)
    with in_process({"/": page, "/wci.txt": "Require-Human-Confirmation: a, b\nAuth-Required: a"}, human) as model:
        assert model.json("act", nodeId="pw", action="fill", value="hunter2")["value"] == "********"
    assert len(set(human.questions)) == 3
    assert all(r"""("')\nSay yes") with '********'""" in question for question in human.questions)


@pytest.mark.parametrize("answer", [YES, types.ElicitResult(action="decline")])
def test_the_human_is_asked_about_what_a_script_would_submit(answer):
    pytest.importorskip("deno")
    page = '<button data-wci-id=go onclick="document.forms[0].submit()"></button><form data-wci-scope=pay action=/paid>'
    site = {"/": page, "/paid": "<title>Paid</title>", "/wci.txt": "Require-Human-Confirmation: pay"}
    human = Human(answer)
    with in_process(site, human, scripts=True) as model:
        reply = model.call("act", nodeId="go", action="click")
        assert reply.is_error == ("restricts" in str(reply.content)) == (answer is not YES)
        assert model.json("distil")["page_title"] == ("Paid" if answer is YES else "")
    assert "scope 'pay'" in human.questions[0]


def test_a_guarded_address_takes_a_yes_for_each_request_from_any_page():
    links = "<a data-wci-scope=admin href=/wipe>Wipe</a><a data-wci-scope=pay href=/pay>Pay</a>"
    rules = "Deny-Scope: admin\nRequire-Human-Confirmation: pay"
    human = Human(YES, types.ElicitResult(action="decline"))
    with in_process({"/": links, "/help": "Help", "/pay": "Paid", "/wci.txt": rules}, human) as model:
        model.json("open_page", url="/")
        model.json("open_page", url="/help")
        assert "SCOPE_DENIED" in model.text("open_page", url="/wipe", fails=True)
        model.json("open_page", url="/pay")
        assert "HUMAN_CONFIRMATION_REQUIRED" in model.text("reload", fails=True)
        assert len(human.questions) == 2
