import pytest

from tests.scripts.helpers import paths

PAGE = """<b id=go onclick="{}"></b>
    <form id=pay data-wci-scope=payment action=/next><button id=send></button><b id=slow onclick="
        setTimeout(() => pay.submit(), 500)"></b></form>"""
WAYS = [
    "pay.submit()",
    "pay.requestSubmit()",
    "send.click()",
    "send.dispatchEvent(new MouseEvent('click'))",
    "setTimeout(() => pay.submit())",
    "fetch('/next', { method: 'POST', body: new URLSearchParams(new FormData(pay)) }).catch(() => 0)",
]
CONFIRMED = {"/wci.txt": "Require-Human-Confirmation: payment"}


@pytest.mark.parametrize("code", WAYS)
def test_a_script_is_no_way_round_a_denial(visit, code):
    session = visit(PAGE.format(code), {"/wci.txt": "Deny-Scope: payment"})
    assert session.click("go").error.code == "SCOPE_DENIED"
    assert paths(session) == ["/"]


@pytest.mark.parametrize("code", WAYS)
def test_a_script_uses_up_a_confirmation(visit, code):
    session = visit(PAGE.format(code), CONFIRMED)
    session.policy.confirm("payment")
    assert session.click("go").success
    assert len(paths(session)) == 2
    session.open("/")
    assert session.click("go").error.code == "HUMAN_CONFIRMATION_REQUIRED"


def test_a_timer_is_held_back_too(visit):
    session = visit(PAGE.format("setTimeout(() => pay.submit(), 500)"), CONFIRMED)
    session.click("go")
    session.wait(1)
    assert paths(session) == ["/"]
    assert "requires human confirmation" in session.scripts.errors[0].message


def test_a_timer_may_finish_what_was_confirmed(visit):
    session = visit(PAGE.format(""), CONFIRMED)
    session.policy.confirm("payment")
    session.click("slow")
    session.wait(1)
    assert paths(session) == ["/", "/next?"]


def test_a_confirmation_does_not_cover_the_next_action(visit):
    session = visit(PAGE.format("setTimeout(() => pay.submit())"), CONFIRMED)
    session.policy.confirm("payment")
    assert session.focus("send").success
    assert session.click("go").error.code == "HUMAN_CONFIRMATION_REQUIRED"


def test_what_a_page_does_unprompted_is_its_own_business(visit):
    session = visit(PAGE.format("") + "<script>pay.submit()</script>", {"/wci.txt": "Deny-Scope: payment"})
    assert paths(session) == ["/", "/next?"]


def test_a_link_in_a_shadow_tree_guards_its_address(visit):
    link = "<div><template shadowrootmode=closed><a data-wci-scope=admin href=/next>Wipe</a></template></div>"
    session = visit(f"{link}<button id=go onclick=\"fetch('/next')\"></button>", {"/wci.txt": "Deny-Scope: admin"})
    assert session.click("go").error.code == session.navigate("go", "/next").error.code == "SCOPE_DENIED"
    assert session.request_count == 1
