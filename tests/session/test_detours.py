"""Roundabout ways to a restricted control, to a second order, or to a password in a log."""

import html
import json

import pytest
from flask import Flask, redirect, request

from wci_sim import Session, WciBridge, WciContextLoader, WciError, parse_html
from wci_sim.errors import UsageError
from wci_sim.session import replay

LOGIN = """<form action=/done><input data-wci-id=name name=name>
<label data-wci-id=label><input data-wci-id=pw name=pw type=password></label></form>"""


def site(page, rules="Site-Name: Shop"):
    return {"/": page, "/done": "<title>Done</title>", "/wci.txt": rules}


def opened(site):
    session = Session(site)
    session.open()
    return session


@pytest.mark.parametrize("button", ["<button data-wci-id=pay>", "<input type=submit data-wci-scope=pay>"])
def test_submit_needs_what_the_default_button_needs(button):
    page = f"<form action=/done><input data-wci-id=card>{button}</form>"
    assert opened(site(page, "Deny-Scope: pay")).submit("card").error.code == "SCOPE_DENIED"
    session = opened(site(page, "Require-Human-Confirmation: pay"))
    assert session.submit("card").error.code == "HUMAN_CONFIRMATION_REQUIRED"
    session.policy.confirm("pay")
    assert session.submit("card").navigation.status == 200
    session.back()
    assert session.submit("card").error.code == "HUMAN_CONFIRMATION_REQUIRED"


def test_a_denied_second_button_does_not_stop_its_form():
    page = "<form action=/done data-wci-id=form><button>Save</button><button data-wci-id=delete>Delete</button></form>"
    assert opened(site(page, "Deny-Scope: delete")).submit("form")


def test_an_option_in_a_denied_scope_cannot_be_chosen():
    page = "<select data-wci-id=role><option>0<option>1<optgroup data-wci-scope=admin><option>2</select>"
    session = opened(site(page, "Allow-Scope: role\nDeny-Scope: admin"))
    assert [session.select("role", value).success for value in ("1", "2", 2.0)] == [True, False, False]


@pytest.mark.parametrize("mark", ["data-wci-role=action", "data-wci-action=click"])
def test_a_click_cannot_bubble_to_a_denied_action(mark):
    page = f"<div data-wci-id=wipe {mark}><span data-wci-id=icon></span></div>"
    assert opened(site(page, "Deny-Scope: wipe")).click("icon").error.code == "SCOPE_DENIED"


@pytest.mark.parametrize(
    ("location", "code"), [("https://bank.test/", "ACTION_NOT_SUPPORTED"), ("/pay", "UNKNOWN_ERROR")]
)
def test_a_form_that_was_sent_uses_up_its_confirmation_even_if_no_page_comes(location, code):
    pages = site(
        """<form method=post action=/pay data-wci-scope=pay><button data-wci-id=go></button>
        <button data-wci-id=away formaction=https://bank.test/></button></form>""",
        "Require-Human-Confirmation: pay",
    )

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/pay":
            start_response("303 See Other", [("Location", location)])
        else:
            start_response("200 OK" if environ["PATH_INFO"] in pages else "404 No", [("Content-Type", "text/html")])
        return [pages.get(environ["PATH_INFO"], "").encode()]

    session = opened(app)
    session.policy.confirm("pay")
    assert session.click("away").error.hint == "Stay on this site. Do not retry."
    error = session.click("go").error
    assert (error.code, error.hint.startswith("The form was sent")) == (code, True)
    assert session.click("go").error.code == "HUMAN_CONFIRMATION_REQUIRED"


@pytest.mark.parametrize("node_id", ["password", "label"])
def test_a_password_that_misses_its_field_is_masked(node_id):
    session = opened(site(LOGIN))
    assert session.fill(node_id, "hunter22").value == "********"
    assert "hunter22" not in repr(session.history) + session.trace.to_jsonl()
    assert opened(site("<input data-wci-id=name>")).fill(node_id, "Ann").value == "Ann"


def test_other_text_that_misses_its_field_is_not_taken_for_a_password_later():
    session = opened(site(LOGIN))
    session.fill("nmae", "Ann Smith")
    session.fill("name", "Ann Smith")
    replay(session.trace, site(LOGIN))


@pytest.mark.parametrize(
    "url", ["http://a:hunter22@site.test/done", "//a:hunter22@x.test", "http://a:hunter22@x:99999"]
)
def test_a_password_in_a_url_is_left_out(url):
    session = opened(site(LOGIN))
    session.navigate("name", url)
    try:
        said = repr(session.open(url))
    except WciError as error:
        said = str(error)
    assert "hunter22" not in said + repr(session.history) + session.trace.to_jsonl()


def test_a_navigation_to_a_whole_url_replays():
    session = opened(site(LOGIN))
    session.navigate("name", "http://site.test/done")
    session.open("/\ud83d")
    replay(session.trace, site(LOGIN))


def test_an_argument_of_the_wrong_kind_is_named():
    with pytest.raises(WciError, match="use parse_html"):
        WciBridge(LOGIN)
    with pytest.raises(WciError, match="owner_document"):
        WciBridge(parse_html(LOGIN).body)
    with pytest.raises(WciError, match="PolicyEngine"):
        WciBridge(parse_html(LOGIN), WciContextLoader.load(site(LOGIN)))
    with pytest.raises(WciError, match="open takes a URL"):
        Session(site(LOGIN)).open(b"/")
    with pytest.raises(WciError, match="chunks of bytes"):
        Session(lambda environ, start_response: ["<p>"]).open()


@pytest.mark.parametrize("written", ["cafe\u0301", "\uff43af\xe9"])
def test_a_scope_is_denied_however_its_letters_are_encoded(written):
    session = opened(site("<button data-wci-id=caf\xe9>", f"Deny-Scope: {written}"))
    assert session.click("caf\xe9").error.code == "SCOPE_DENIED"


@pytest.mark.parametrize("quote", [repr, json.dumps, html.escape, lambda text: repr(text.encode())])
def test_a_password_is_masked_however_a_message_quotes_it(quote):
    password = 'it\'s \\ "s\xe9cret"'
    session = opened(site(LOGIN))
    session.fill("pw", password)
    assert session.secrets.mask(f"bad login: {quote(password)}").strip("'\"").endswith("********")


def test_a_page_that_names_one_context_file_does_not_hide_the_others():
    pages = {
        "/": "<meta name=wci:directives content=/rules.txt>",
        "/about": "<meta name=wci:context content=/about.md>",
        "/rules.txt": "Deny-Scope: admin",
        "/about.md": "# About",
    }
    session = opened(pages).fork()
    session.open("/about")
    assert (session.distil().site_context.denied_scopes, session.context.narrative) == (("admin",), "# About")


def test_a_meta_tag_is_relative_to_the_base_url():
    pages = {
        "/": "<base href=/app/><meta name=wci:directives content=rules.txt>",
        "/app/rules.txt": "Deny-Scope: admin",
    }
    assert WciContextLoader.load(pages).denied_scopes == ("admin",)


PAY = "<form method=post action=/pay><button data-wci-id=pay>Pay</button></form>"


async def refuses_later(scope):
    return False


@pytest.mark.parametrize(
    ("rule", "callback"),
    [
        ("Require-Human-Confirmation", {"human_agrees": refuses_later}),
        ("Require-Human-Confirmation", {"human_agrees": lambda scope: "no"}),
        ("Auth-Required", {"is_signed_in": refuses_later}),
    ],
)
def test_an_answer_that_is_only_truthy_is_no_yes(rule, callback):
    session = Session(site(PAY, f"{rule}: pay"), **callback)
    session.open()
    with pytest.raises(UsageError, match=next(iter(callback))):
        session.click("pay")
    assert session.request_count == 1


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Session({}, is_signed_in=True),
        lambda: Session({}).policy.grant_auth(["a"]),
        lambda: Session({}).policy.confirm(None),
        lambda: Session({}).wait("1"),
    ],
)
def test_an_argument_of_the_wrong_type_is_a_usage_error(misuse):
    with pytest.raises(UsageError):
        misuse()


def test_an_app_that_raises_has_used_the_confirmation():
    app, orders = Flask(__name__), []
    app.testing = True
    app.add_url_rule("/", "home", lambda: PAY)
    app.add_url_rule("/wci.txt", "rules", lambda: "Require-Human-Confirmation: pay")
    app.add_url_rule("/pay", "pay", lambda: (orders.append(1), 1 / 0), methods=["POST"])
    session = opened(app)
    session.policy.confirm("pay")
    with pytest.raises(ZeroDivisionError):
        session.click("pay")
    assert session.click("pay").error.code == "HUMAN_CONFIRMATION_REQUIRED"
    assert orders == [1]


@pytest.mark.parametrize("wall", [lambda: redirect("/login"), lambda: ("Who are you?", 401)])
def test_rules_behind_a_login_apply_once_it_is_passed(wall):
    app = Flask(__name__)
    app.before_request(lambda: None if request.cookies or request.path == "/login" else wall())
    app.add_url_rule("/", "home", lambda: PAY)
    app.add_url_rule("/wci.txt", "rules", lambda: "Deny-Scope: pay")

    @app.route("/login", methods=["GET", "POST"])
    def login():
        form = "<form method=post data-wci-id=login></form>"
        return form if request.method == "GET" else ("", 303, {"Location": "/", "Set-Cookie": "user=1"})

    session = Session(app)
    session.open("/login")
    session.submit("login")
    assert session.click("pay").error.code == "SCOPE_DENIED"


@pytest.mark.parametrize("answer", [{"error": "not found"}, {"detail": "No such route"}, "Not found"])
@pytest.mark.parametrize(
    ("path", "rules"), [("/wci.txt", "Deny-Scope: pay"), ("/wci.json", {"denied_scopes": ["pay"]})]
)
def test_a_catch_all_route_hides_no_rules(answer, path, rules):
    app = Flask(__name__)
    app.add_url_rule("/", "home", lambda: PAY)
    app.add_url_rule(path, "rules", lambda: rules)
    app.add_url_rule(
        "/<path:rest>", "rest", lambda rest: (answer, {"Content-Type": "text/plain"} if answer == "Not found" else {})
    )
    session = opened(app)
    assert session.click("pay").error.code == "SCOPE_DENIED"
    assert session.context.narrative is None


@pytest.mark.parametrize("enctype", ["application/x-www-form-urlencoded", "multipart/form-data"])
def test_a_password_is_masked_under_another_name(enctype):
    app = Flask(__name__)
    fields = "<input data-wci-id=pw name=pw type=password><input name=copy type=hidden>"
    app.add_url_rule("/", "home", lambda: f"<form method=post action=/in enctype={enctype}>{fields}</form>")
    app.add_url_rule("/in", "in", lambda: redirect(f"/?again={request.form['copy']}"), methods=["POST"])
    session = opened(app)
    session.fill("pw", "hunter2222")
    session.document.query_selector("[name=copy]").value = "hunter2222"
    assert session.submit("pw").navigation.url == "http://site.test/?again=********"
    assert "hunter" not in f"{session.requests} {session.history} {session.url}"


def test_a_short_password_is_not_masked_inside_other_fields():
    session = opened(site(LOGIN))
    session.fill("pw", "1")
    session.submit("pw")
    assert session.open("/done?apw=1&pw=12&pw=1").url.endswith("?apw=1&pw=12&pw=********")


def test_looking_for_rules_does_not_upset_a_login_that_the_server_remembers():
    app, visitors = Flask(__name__), {}

    @app.route("/<path:page>", methods=["GET", "POST"])
    def serve(page):
        number = request.cookies.get("id", str(len(visitors)))
        state, cookie = visitors.setdefault(number, {"token": 0}), {"Set-Cookie": f"id={number}"}
        if request.form:
            state["user"] = request.form["token"] == str(state["token"])
            return redirect(state["next"])
        if page == "login":
            state["token"] += 1
            return f"<form method=post data-wci-id=login><input name=token value={state['token']}></form>", cookie
        if not state.get("user"):
            state["next"] = request.path
            return redirect("/login"), cookie
        return {"orders": PAY, "wci.txt": "Deny-Scope: pay"}.get(page, ("", 404))

    session = Session(app)
    session.open("/orders")
    assert session.submit("login").navigation.url == "http://site.test/orders"
    assert session.click("pay").error.code == "SCOPE_DENIED"


def test_rules_that_stay_hidden_are_not_looked_for_on_every_page():
    app, asked = Flask(__name__), []
    app.before_request(lambda: asked.append(request.path) or (None if request.path == "/" else ("No", 403)))
    app.add_url_rule("/", "home", lambda: ("Home", {"Set-Cookie": f"visits={len(asked)}"}))
    session = opened(app)
    for _ in range(3):
        session.reload()
    assert len(asked) == 4 + 6
