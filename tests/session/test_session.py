import pytest

from wci_sim import Session, WciError
from wci_sim.errors import ContextError, RateLimitError

FORM = """<title>Form</title><form data-wci-id=form method={method} action={action}>
<input data-wci-id=user name=user><input data-wci-id=pw name=pw type=password><button data-wci-id=go></button></form>
<a data-wci-id=link href={action}></a>"""


def visit(action="/done", method="post", answers=None, **options):
    """A form, on a WSGI app whose other paths give the (status, headers, body) in `answers`."""
    html = [("Content-Type", "text/html")]
    routes = {
        "/": ("200 OK", html, FORM.format(action=action, method=method)),
        "/done": ("200 OK", html, "<title>Done"),
    }

    def app(environ, start_response):
        answer = (routes | (answers or {})).get(environ["PATH_INFO"], ("404 Not Found", html, "<title>Lost"))
        status, headers, body = answer() if callable(answer) else answer
        start_response(status, headers)
        return [body.encode()]

    session = Session(app, **options)
    session.open()
    return session


def test_a_form_is_sent_and_its_redirect_followed():
    session = visit("/post", answers={"/post": ("303 See Other", [("Location", "/done")], "")})
    session.fill("user", "a b")
    result = session.click("go").to_dict()
    assert result["navigation"] == {"method": "POST", "url": "http://site.test/done", "status": 200}
    assert [(each.method, each.status, each.body) for each in session.requests[1:]] == [
        ("POST", 303, b"user=a+b&pw="),
        ("GET", 200, b""),
    ]
    assert session.distil().page_title == "Done"


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        (("204 No Content", [], ""), "Form"),
        (("200 OK", [("Content-Type", "text/html"), ("Content-Disposition", "attachment")], "<title>File"), "Form"),
        (("500 Oops", [("Content-Type", "text/html")], "<title>Broken"), "Broken"),
        (("200 OK", [("Content-Type", "application/json")], '"<title>Not markup"'), ""),
    ],
)
def test_what_an_answer_leaves_on_screen(answer, title):
    session = visit(answers={"/done": answer})
    assert (session.click("link").navigation.status, session.document.title) == (int(answer[0][:3]), title)


@pytest.mark.parametrize(
    ("verb", "node"), [("click", "link"), ("navigate", "link"), ("click", "go"), ("submit", "form")]
)
def test_nothing_is_sent_off_the_site(verb, node):
    session = visit("http://elsewhere.test/")
    before = session.distil_json()
    assert getattr(session, verb)(node).error.code == "ACTION_NOT_SUPPORTED"
    assert (session.distil_json(), len(session.requests)) == (before, 1)


def test_a_mailto_link_is_just_a_click_but_such_a_form_is_not_sent():
    session = visit("mailto:a@b.test")
    assert (session.click("link").success, session.click("go").error.code) == (True, "ACTION_NOT_SUPPORTED")


@pytest.mark.parametrize("method", ["get", "post", "post enctype=multipart/form-data", "post enctype=text/plain"])
def test_a_password_reaches_no_log(method):
    session = visit(method=method)
    session.fill("pw", "hunter2")
    session.click("go")
    session.reload()
    assert "hunter2" not in repr(
        (session.requests, session.history, session.url, session.back(), session.distil_json())
    )


def test_an_apps_exception_propagates_and_the_session_goes_on():
    session = visit(answers={"/done": lambda: 1 / 0})
    with pytest.raises(ZeroDivisionError):
        session.click("go")
    assert session.fill("user", "x").navigation is None


def test_a_redirect_loop_leaves_the_page():
    session = visit(answers={"/done": ("302 Found", [("Location", "/done")], "")})
    assert (session.click("link").error.code, session.document.title) == ("UNKNOWN_ERROR", "Form")


def test_handlers_survive_navigation_and_see_later_elements():
    session, seen = Session({"/": "<a data-wci-id=again href=/?1></a>"}), []
    session.on("input", "focus", lambda event: seen.append(event.current_target.name))
    session.open()
    session.click("again")
    session.document.body.inner_html = "<input data-wci-id=late name=late>"
    session.focus("late")
    assert seen == ["late"]


def test_back_restores_the_page_and_reload_repeats_the_request():
    session = visit()
    session.fill("user", "kept")
    session.click("go")
    session.reload()
    session.back()
    assert [each.method for each in session.requests] == ["GET", "POST", "POST"]
    assert session.document.query_selector("input").value == "kept"
    with pytest.raises(WciError, match="no earlier page"):
        session.back()


def test_going_far_back_fetches_again_but_never_sends_a_form_again():
    session = visit()
    session.click("go")
    for number in range(8):
        session.open(f"/?{number}")
    sent = len(session.requests)
    assert [session.back().url[-1] for _ in range(7)] == list("6543210")
    with pytest.raises(WciError, match="sent again"):
        session.back()
    assert [each.url for each in session.requests[sent:]] == ["http://site.test/?0"]


def refresh(content):
    return f'<meta http-equiv=Refresh content="{content}">'


def test_a_refresh_follows_the_clock():
    session = Session(
        {"/": refresh("0; url=/a"), "/a": refresh("5;URL='/b'"), "/b": refresh("0;http://elsewhere.test")}
    )
    assert session.open().url == "http://site.test/a"
    session.wait(4)
    assert session.url.endswith("/a")
    session.wait(1)
    assert (session.url, session.distil().distilled_at) == ("http://site.test/b", "2026-01-01T00:00:05.000Z")


def test_refresh_loops_end():
    with pytest.raises(WciError, match="refreshes"):
        Session({"/": refresh("0")}).open()
    session = Session({"/": refresh("1")})
    session.open()
    with pytest.raises(WciError, match="refreshed"):
        session.wait(1e9)


def test_a_fork_is_independent():
    session = visit(answers={"/done": ("200 OK", [("Set-Cookie", "a=1"), ("Content-Type", "text/html")], "")})
    session.fill("user", "first")
    session.focus("user")
    fork = session.fork()
    assert fork.document.active_element.value == "first"
    fork.wait(5)
    fork.click("go")
    assert (len(session.history), len(session.requests), session.clock.now() + 5) == (2, 1, fork.clock.now())
    assert (session.cookies.script_view(session.url), fork.cookies.script_view(fork.url)) == ("", "a=1")


def test_changes_since_the_last_look():
    session = visit()
    assert len(session.distil_changes().added) == 5
    session.fill("user", "seen")
    session.distil_markdown()
    session.fill("pw", "x")
    assert [update.id for update in session.distil_changes().updated] == ["pw"]
    assert session.distil_changes().unchanged


def test_using_a_session_before_opening_a_page():
    with pytest.raises(WciError, match=r"open\(\)"):
        Session({}).distil_json()


def with_rules(rules, page, **options):
    session = Session({"/": page, "/wci.txt": rules}, **options)
    session.open()
    return session


def test_rates_are_waited_for_or_refused():
    rules, page = "Rate-Limit-Actions: 2\nRate-Limit-Distil: 1", "<p data-wci-id=p>"
    patient, hasty = with_rules(rules, page), with_rules(rules, page, throttle=False)
    assert [patient.click("p").timestamp[14:19] for _ in range(3)] == ["00:00", "00:00", "01:00"]
    assert [patient.distil().distilled_at[14:19] for _ in range(2)] == ["01:00", "02:00"]
    assert [hasty.click("p") for _ in range(3)][-1].error.code == "RATE_LIMITED"
    hasty.distil()
    with pytest.raises(RateLimitError):
        hasty.distil()


@pytest.mark.parametrize(
    "page",
    [
        "<form id=f data-wci-scope=admin></form><button data-wci-id=x form=f></button>",
        "<form id=f data-wci-scope=admin></form><label data-wci-id=x><input type=reset form=f></label>",
        "<form><input name=role data-wci-scope=admin><button data-wci-id=x></button></form>",
        "<input id=c type=checkbox data-wci-scope=admin><label for=c><b data-wci-id=x></b></label>",
        "<input type=radio name=r checked data-wci-scope=admin><input type=radio name=r data-wci-id=x>",
        "<button data-wci-id=admin><b data-wci-id=x></b></button>",
        "<div data-wci-role=landmark data-wci-id=admin><p data-wci-scope=open data-wci-id=x></div>",
    ],
)
def test_a_denied_scope_cannot_be_reached_from_outside(page):
    assert with_rules("Deny-Scope: ADMIN", page).click("x").error.code == "SCOPE_DENIED"


def test_an_allowed_button_submits_the_form_around_it():
    page = "<form><input type=hidden name=token><button data-wci-id=x data-wci-scope=cart></button></form>"
    assert with_rules("Allow-Scope: cart", page).click("x").navigation


def test_auth_and_confirmation():
    rules, page = "Auth-Required: pay\nRequire-Human-Confirmation: pay", "<p data-wci-id=x data-wci-scope=pay>"
    session = with_rules(rules, page)
    assert session.click("x").error.code == "AUTH_REQUIRED"
    session.policy.grant_auth("pay")
    session.policy.confirm("pay")
    session.reload()
    assert session.fork().click("x")
    assert session.click("x")
    assert session.click("x").error.code == "HUMAN_CONFIRMATION_REQUIRED"
    assert with_rules(rules, page, is_signed_in=bool, human_agrees=bool).click("x")


def test_rules_that_a_later_page_names_are_enforced():
    strict = "<meta name=wci:directives content=/rules.txt><p data-wci-id=x data-wci-scope=admin>"
    session = Session({"/": "", "/strict": strict, "/rules.txt": "Deny-Scope: admin"})
    session.open()
    session.open("/strict")
    assert (session.click("x").error.code, session.distil().site_context.denied_scopes) == ("SCOPE_DENIED", ("admin",))


def test_rules_that_cannot_be_read_are_never_an_empty_policy():
    with pytest.raises(ContextError, match=r"wci\.txt"):
        with_rules("Deny-Scope admin", "")


def test_a_meta_tags_url_is_relative_to_the_base():
    page = "<base href=/app/><meta name=wci:directives content=rules.txt>"
    session = Session({"/": page, "/app/rules.txt": "Deny-Scope: admin"})
    session.open()
    assert session.context.denied_scopes == ("admin",)
