import pytest

from tests.net.apps import Recorder, redirect
from wci_sim import Session, WciContextLoader, build_prompt, replay
from wci_sim.errors import ContextError, UsageError

PAGE = "<title>Home</title><button data-wci-id=pay data-wci-scope=till>Pay</button>"


def one_page_app(environ, start):
    page = {"/": PAGE.encode()}[environ["PATH_INFO"]]
    start("200 OK", [("Content-Type", "text/html")])
    return [page]


def test_an_app_that_raises_on_unknown_paths_is_told_of_the_search():
    with pytest.raises(ContextError, match=r"KeyError when asked for .*directives\.txt.*context=False") as failure:
        Session(one_page_app).open()
    assert isinstance(failure.value.__cause__, KeyError)


def test_without_context_nothing_is_looked_for_in_a_replay_either():
    session = Session(one_page_app, context=False)
    session.open()
    assert session.click("pay")
    replay(session.trace, one_page_app)


def test_a_given_context_is_enforced():
    session = Session(one_page_app, context=WciContextLoader.load({"/": "", "/wci.txt": "Deny-Scope: till"}))
    session.open()
    assert session.fork().click("pay").error.code == "SCOPE_DENIED"
    with pytest.raises(UsageError, match="SiteContext"):
        Session(one_page_app, context="wci.txt")


@pytest.mark.parametrize(
    ("path", "text", "place"),
    [
        ("/wci.txt", "Auth-Required: till\nAuth-Flow-Scope: gate", "'gate'"),
        ("/wci.json", '{"authentication": {"required_for": ["till"], "auth_flow_url": "/enter"}}', "'/enter'"),
    ],
)
def test_the_model_is_told_where_to_sign_in(path, text, place):
    session = Session({"/": PAGE, path: text})
    session.open()
    assert place in build_prompt(session.context)
    assert place in session.fork().click("pay").error.hint


@pytest.mark.parametrize(("sources", "is_sent"), [("'none'", False), ("https://pay.test", False), ("'self'", True)])
def test_a_form_goes_only_where_the_content_security_policy_lets_it(sources, is_sent):
    meta = f'<meta http-equiv=Content-Security-Policy content="img-src *; form-action {sources}">'
    session = Session({"/": f"{meta}<form data-wci-id=order action=/sent></form>", "/sent": "Sent"})
    session.open()
    assert (bool(session.submit("order")), "/sent" in session.requests[-1].url) == (is_sent, is_sent)


@pytest.mark.parametrize(("sources", "is_sent"), [("'self'", False), ("'self' http://pay.test/card", True)])
def test_a_forms_redirect_is_held_to_the_policy_too(sources, is_sent):
    headers = [("Content-Type", "text/html"), ("Content-Security-Policy", f"form-action {sources}")]
    page = (200, headers, b"<form data-wci-id=order action=/go></form>")
    app = Recorder({"/": page, "/go": redirect("http://pay.test/sent")})
    session = Session(app, allow_origins=["http://pay.test"], context=False)
    session.open()
    assert (bool(session.submit("order")), app.last["PATH_INFO"] == "/sent") == (is_sent, is_sent)
