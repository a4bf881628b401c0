"""What counts as a fault and what does not, each on a site that has little else."""

import html
import re
from functools import partial

import pytest
from flask import Flask, abort, redirect, request, session

from wci_sim import Session
from wci_sim.errors import UsageError
from wci_sim.fuzz import assert_no_faults, fuzz


def site(page, api=lambda: "Done"):
    """`page` at /, and `api` at /api."""
    app = Flask(__name__)
    app.add_url_rule("/", "home", lambda: page)
    app.add_url_rule("/api", "api", api, methods=["GET", "POST"])
    return app


def run(app, *, scripts=False, examples=4, **options):
    """Each finding is checked to replay."""
    make_app = app if not isinstance(app, Flask) else lambda: app

    def make_session():
        return Session(make_app(), annotate=True, scripts=scripts)

    report = fuzz(make_session, examples=examples, steps=10, **options)
    for finding in report.findings:
        passwords = {"password-field": "ann-secret", "password-field.2": "bob-secret"}
        with make_session() as again, pytest.raises(AssertionError, match=re.escape(finding.message[:25])):
            assert_no_faults(again, finding.steps, passwords=passwords, invariants=options.get("invariants", ()))
    return report


def kinds(app, **options):
    report = run(app, **options)
    assert report.obstacles == []
    return [finding.kind for finding in report.findings]


def form(fields="<input name=text aria-label=Text>", action="/api"):
    return f"<form method=post action={action}>{fields}<button>Send</button></form>"


@pytest.mark.parametrize(
    ("page", "status", "expected"),
    [
        (form(action="/gone"), 200, ["broken-link"]),
        (form(""), 403, ["request-refused"]),
        (form(), 403, ["request-refused"]),
        ("<a href=/api>Go</a>", 403, ["request-refused"]),
        (form(), 422, []),
        (form(""), 429, []),
        (form().replace("post", "get"), 404, []),
    ],
)
def test_a_refusal_is_a_fault_unless_it_was_provoked(page, status, expected):
    report = run(site(page, lambda: ("No", status)), examples=2)
    assert [finding.kind for finding in report.findings] == expected
    assert ("refused every form" in "".join(report.obstacles)) == (status in (422, 429))


def test_a_form_that_finds_some_things_may_miss_others():
    assert kinds(site(form(), lambda: "Yes" if request.form["text"] == "hello" else abort(404))) == []


@pytest.mark.parametrize(
    ("page", "status", "kind"),
    [
        (
            """<input aria-label=Q oninput="clearTimeout(window.t); t = setTimeout(fetch, 300, '/api')">""",
            500,
            "server-error",
        ),
        ("""<button onclick="fetch('/api', {method: 'POST'})">Cancel</button>""", 403, "request-refused"),
        (
            """<input type=checkbox aria-label=Gift onchange="this.checked || null.x"><button>Go</button>""",
            200,
            "script-error",
        ),
    ],
)
def test_faults_of_scripts(page, status, kind):
    pytest.importorskip("deno")
    assert kinds(site(page, lambda: ("", status)), scripts=True, examples=2) == [kind]


@pytest.mark.parametrize(
    ("field", "is_faulty"),
    [
        ("<input name=n aria-label=N type=number min=1 max=9>", lambda n: n == "0"),
        ("<input name=n type=hidden value=18>", lambda n: n == "17"),
    ],
)
def test_what_a_form_forbids_is_forged(field, is_faulty):
    (finding,) = run(site(form(field), lambda: ("", 500 if is_faulty(request.form["n"]) else 200)), examples=8).findings
    assert is_faulty(finding.steps[-1]["forge"]["fields"]["n"])


def test_a_neighbouring_id_is_forged_but_not_on_a_site_with_denied_scopes():
    app = partial(
        site, "<a href=/api?id=7>Go</a>", lambda: ("<a href=/>Home</a>", 500 if request.args["id"] == "8" else 200)
    )
    assert run(app()).findings[0].steps[-1] == {"forge": {"url": "/api?id=8"}}
    guarded = app()
    guarded.add_url_rule("/wci.txt", "policy", lambda: ("Deny-Scope: admin", {"Content-Type": "text/plain"}))
    assert kinds(guarded) == []


def test_a_form_is_sent_twice():
    def make_app():
        app, unpaid = Flask(__name__), [1]
        app.add_url_rule("/", "home", lambda: form("") if unpaid else "<a href=/>Paid</a>")
        app.add_url_rule("/api", "pay", lambda: unpaid.pop() and redirect("/"), methods=["POST"])
        return app

    assert kinds(make_app) == ["exception"]


def test_values_come_from_the_code_and_from_the_user():
    def api():
        return "<a href=/>Home</a>", 500 if request.form["text"] == "open sesame" else 200

    assert kinds(site(form(), api)) == ["server-error"]
    reversed_code = partial(site, form(), lambda: ("", 500 if request.form["text"][::-1] == "01gnirps" else 200))
    assert (kinds(reversed_code()), kinds(reversed_code(), values=["spring10"])) == ([], ["server-error"])


def test_the_report_has_the_lines_never_reached():
    def api():
        if request.method == "DELETE":
            return "Never"
        return "Always"

    report = run(site(form(""), api), examples=1)
    (missed,) = [lines.missed for path, lines in report.coverage.lines.items() if path.endswith("test_checks.py")]
    first = api.__code__.co_firstlineno
    assert (first + 2 in missed, first + 3 in missed) == (True, False)
    assert "lines never reached in" in str(report)


@pytest.mark.parametrize(
    ("name", "show", "expected"),
    [
        ("text", str, ["injection"]),
        ("text", lambda text: f'<input value="{html.escape(text, quote=False)}">', ["injection"]),
        ("text", html.escape, []),
        ("text", lambda text: re.sub(r"&lt;(/?b)\b.*?&gt;", r"<\1>", html.escape(text)), []),
        ("html", str, []),
    ],
)
def test_injection(name, show, expected):
    page = form(f"<textarea name={name} aria-label=Body></textarea>")
    assert kinds(site(page, lambda: page + show(request.form[name])), examples=8) == expected


def test_injection_on_the_page_of_a_new_record_among_many():
    def make_app():
        app, notes = Flask(__name__), ["Buy milk"] * 100

        @app.route("/", methods=["GET", "POST"])
        def listing():
            notes.extend(request.form.values())
            links = (f"<a href=/{number}>Note {number}</a>" for number in range(len(notes))[::-1][:30])
            return form(action="/") + "".join(links)

        @app.route("/<int:number>")
        def note(number):
            return f"<a href=/>All</a>{notes[number]}" if number < len(notes) else abort(404)

        return app

    assert kinds(make_app, examples=3) == ["injection"]


def login(name):
    return [
        {"open": "/login"},
        {"nodeId": "password-field", "action": "fill", "value": f"{name}-secret"},
        {"nodeId": "send-button", "action": "click"},
    ]


def make_notes(fault=None, leave="Sign out"):
    """Private notes, public profiles that only their owner is led to, and pages for all members."""
    app, notes = Flask(__name__), {1: ("ann", "Buy a ring"), 2: ("bob", "Sell the car")}
    app.secret_key = "for tests"

    @app.before_request
    def require_a_user():
        return None if "user" in session or request.endpoint in ("enter", "profile") else redirect("/login")

    @app.route("/login", methods=["GET", "POST"])
    def enter():
        if (password := request.form.get("p")) not in ("ann-secret", "bob-secret"):
            return form("<input name=p type=password aria-label=Password>", "/login")
        session["user"] = password[:3]
        return redirect("/")

    @app.post("/bye")
    def bye():
        session.clear()
        return redirect("/login")

    @app.get("/")
    def home():
        own = "".join(f"<a href=/notes/{n}>Note</a>" for n, (user, _) in notes.items() if user == session["user"])
        others = f"<a href=/people/{1 + (session['user'] == 'bob')}>Profile</a><a href=/news/1>News</a>"
        return f"<form method=post action=/bye><button>{leave}</button></form>{own}{others}"

    app.add_url_rule("/people/<int:n>", "profile", lambda n: f"<h1>Person {n}</h1><a href=/>Home</a>")
    app.add_url_rule(
        "/news/<int:n>", "news", lambda n: ("<h1>News</h1><a href=/>Home</a>", 500 if fault == "news" else 200)
    )

    @app.route("/notes/<int:n>", methods=["GET", "POST"])
    def note(n):
        if n not in notes or (notes[n][0] != session["user"] and fault != request.method):
            abort(404)
        if request.method == "POST":
            del notes[n]
            return redirect("/")
        return f"<p>{notes[n][1]}</p><a href=/>Home</a>{form('', request.path)}"

    return app


@pytest.mark.parametrize(("fault", "deed"), [("GET", "reads"), ("POST", "changes")])
def test_what_the_other_user_gets_at(fault, deed):
    (finding,) = run(partial(make_notes, fault), setup=login("ann"), other_user=login("bob"), examples=10).findings
    assert (finding.kind, finding.message.split()[3]) == ("other-user", deed)
    assert "secret" not in finding.to_jsonl()
    passwords = {"password-field": "ann-secret", "password-field.2": "bob-secret"}
    with Session(make_notes(), annotate=True) as mended:
        assert_no_faults(mended, finding.steps, passwords=passwords)


def test_public_pages_are_no_fault():
    assert kinds(make_notes, setup=login("ann"), other_user=login("bob"), examples=10) == []


def test_a_second_user_who_cannot_sign_in_is_no_pass():
    with pytest.raises(UsageError, match="second user"):
        run(make_notes, setup=login("ann"), other_user=login("eve"))


@pytest.mark.parametrize("leave", ["Sign out", "Goodbye"])
def test_signing_out_does_not_use_up_a_run(leave):
    report = run(partial(make_notes, "news", leave), setup=login("ann"))
    assert [finding.kind for finding in report.findings] == ["server-error"]
    assert "fill" not in report.coverage.verbs


@pytest.mark.parametrize("setup", [[], login("eve")])
def test_a_run_that_saw_only_the_sign_in_page_is_no_pass(setup):
    report = run(make_notes, setup=setup, examples=2)
    assert (bool(report), report.findings, "sign-in page" in report.obstacles[0]) == (False, [], True)


def test_a_link_that_leads_to_the_sign_in_page_is_not_covered():
    app = site("<a href=/api>Account</a>", lambda: redirect("/login"))
    app.add_url_rule("/login", "login", lambda: form("<input name=p type=password aria-label=Password>", "/"))
    assert run(app, examples=1).coverage.missed_pages == ["/api"]


def test_an_invariant_cannot_pass_by_accident():
    async def never_awaited(session):
        return False

    with pytest.raises(UsageError, match="cannot be async"):
        fuzz(lambda: Session(site("Hello")), invariants=[never_awaited])
    with pytest.raises(AssertionError, match="does not hold"):
        assert_no_faults(Session(site("Hello")), [{"open": "/"}], invariants=[lambda session: 0])
