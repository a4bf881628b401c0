import pytest

from tests.scripts.helpers import logged, text_of
from wci_sim import Session, parse_html
from wci_sim.dom import CustomEvent
from wci_sim.scripts import Dialog
from wci_sim.session.page import has_scripts


def test_errors_name_their_file_and_line(visit):
    page = """<script src=/lib.js></script>
        <script>
            first();
        </script>
        <b id=go onclick="
            third()"></b><script>
            (async () => { await 0; fourth() })();
            document.querySelector("p[");
        </script><script>
            ]</script>"""
    session = visit(page, {"/lib.js": "\nfunction first() { null.x }"})
    assert session.click("go").success
    places = [(error.url.removeprefix("http://site.test"), error.line) for error in session.scripts.errors]
    assert places == [("/lib.js", 2), ("/", 8), ("/", 7), ("/", 10), ("/", 6)]
    assert str(session.scripts.errors[-1]) == "http://site.test/:6: Uncaught ReferenceError: third is not defined"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("throw 'no luck'", "no luck"),
        ("throw 404", "404"),
        ("throw undefined", "undefined"),
        ("throw {}", "{}"),
        ("var AppError = {}; throw Object.assign(new Error('x'), { name: 'AppError' })", "AppError: x"),
        ("class AppError extends Error {} throw new AppError('x')", "Error: x"),
    ],
)
def test_whatever_a_script_throws_the_next_one_runs(visit, code, message):
    session = visit(f"<script>{code}</script><script>console.log('on')</script>")
    assert [error.message for error in session.scripts.errors] == [f"Uncaught {message}"]
    assert logged(session) == ["on"]


@pytest.mark.parametrize(
    "markup",
    [
        "<script type=module src=http://cdn.test/a.js></script>",
        "<script src=http://cdn.test/a.js></script>",
    ],
)
def test_what_cannot_run_is_reported(visit, markup):
    (error,) = visit(markup).scripts.errors
    assert error.is_unsupported
    assert error.line == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_script_file_is_read_however_it_was_saved(visit, encoding, newline):
    code = f"// a{newline}throw new Error('é')".encode(encoding)
    (error,) = visit("<meta charset=utf-8><script src=/a.js></script>", {"/a.js": code}).scripts.errors
    assert (error.message, error.line) == ("Uncaught Error: é", 2)


def test_a_missing_script_is_the_pages_own_error(visit):
    (error,) = visit("<script src=/gone.js></script>").scripts.errors
    assert "404" in error.message
    assert not error.is_unsupported


def test_records_are_bounded_and_errors_stay_on_one_line(visit):
    scripts = visit(r"<script>for (let i = 0; i < 600; i++) reportError('a\n\x1b\ud800')</script>").scripts
    assert (len(scripts.errors), scripts.error_count) == (500, 600)
    assert str(scripts.errors[0]).endswith("a  \ufffd")


def test_dialogs_are_recorded_and_answered(visit):
    session = visit("""<b id=go onclick="alert(confirm('Sure?') + prompt('Name?'))"></b>""")
    session.scripts.confirm_answer, session.scripts.prompt_answer = False, "Ada"
    session.click("go")
    assert session.scripts.dialogs == [
        Dialog("confirm", "Sure?", False),
        Dialog("prompt", "Name?", "Ada"),
        Dialog("alert", "falseAda", None),
    ]


def test_due_work_is_among_an_actions_side_effects(visit):
    session = visit("""<input id=a><input id=b><input id=c>
        <b id=go onclick="Promise.resolve().then(() => a.value = 1); setTimeout(() => b.value = 2);
            setTimeout(() => c.value = 3, 1)"></b>""")
    assert [effect.node_id for effect in session.click("go").side_effects] == ["a", "b"]


def test_python_and_script_listeners_share_one_dispatch(visit):
    session = visit("""<p id=out></p><script>
        out.addEventListener("ask", (event) => {
            const told = new CustomEvent("tell", { detail: [event.detail.n, out], cancelable: true });
            out.textContent = out.dispatchEvent(told);
        });
    </script>""")
    heard = []
    session.on("#out", "tell", lambda event: (heard.append(event.detail), event.prevent_default()))
    session.document.get_element_by_id("out").dispatch_event(CustomEvent("ask", detail={"n": 1}))
    assert (heard, text_of(session, "out")) == ([[1, None]], "false")


def test_an_exception_in_a_python_listener_comes_out_through_the_script(visit):
    session = visit("<b id=outer onclick='inner.click()'></b><b id=inner></b><b id=log onclick='console.log(1)'></b>")
    session.on("#inner", "click", lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        session.click("outer")
    session.click("log")
    assert (logged(session), session.scripts.errors) == (["1"], [])


@pytest.mark.parametrize("password", ['p@ss "wörd"&+/', "next"])
def test_passwords_reach_the_site_and_no_log(password):
    page = """<form data-wci-id=form><input type=password name=p data-wci-id=p></form><script>
        onsubmit = ({ target: form }) => {
            const data = new FormData(form), value = form.p.value;
            form.reset();
            for (const body of [data, new URLSearchParams(data), JSON.stringify({ value }), value])
                fetch("/in", { method: "POST", body });
            fetch(`/in?a=${encodeURIComponent(value)}`);
            console.log(value, { value });
            alert(value);
            reportError(value);
            return false;
        }</script>"""
    bodies = []

    def app(environ, start_response):
        bodies.append(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)))
        start_response("200 OK", [("Content-Type", "text/html")])
        return [page.encode()]

    with Session(app, scripts=True) as session:
        session.open("/")
        session.fill("p", password)
        session.submit("form")
        scripts = session.scripts
        records = [*session.requests[1:], *scripts.console, *scripts.dialogs, *scripts.errors]
        assert len(records) == 8
        assert all("********" in repr(each) and password[:4] not in repr(each) for each in records)
        assert password.encode() in bodies
        assert session.open("/next").url == "http://site.test/next"


def test_a_password_copied_into_a_hidden_field_is_masked(visit):
    page = "<form id=f action=/next onsubmit='h.value = p.value'><input type=hidden name=h><input type=password id=p>"
    session = visit(page)
    session.fill("p", "open sesame")
    assert session.submit("f").navigation.url == session.requests[-1].url == "http://site.test/next?h=********"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<script>0</script>", True),
        ("<script type=module src=a.js></script>", True),
        ("<p onclick=go()>", True),
        ("<a href='javascript:go()'>", True),
        ("<script type=application/ld+json>{}</script><template><script>0</script></template><p online>", False),
    ],
)
def test_has_scripts(markup, expected):
    assert has_scripts(parse_html(markup)) is expected


def test_a_password_in_an_address_within_an_address_is_masked(visit):
    go = "location = `/next?then=${encodeURIComponent(`/in?p=${encodeURIComponent(p.value)}`)}`"
    session = visit(f"<input type=password id=p><b id=go onclick='{go}'></b>")
    session.fill("p", "open sesame!")
    assert session.click("go").navigation.url == "http://site.test/next?then=%2Fin%3Fp%3D********"


def test_a_common_word_as_password_does_not_hide_addresses(visit):
    page = "<form id=f method=post action=/next?to=/next oninput=p.value><input type=password name=p id=p></form>"
    session = visit(page)
    session.fill("p", "next")
    assert session.submit("f").navigation.url == "http://site.test/next?to=/next"


@pytest.mark.parametrize(
    "copy", ["t.value = p.value", "t.setAttribute(`value`, p.value)", "[t.value] = [p.value, old.value]"]
)
def test_a_password_that_a_script_copies_into_a_plain_field_stays_masked(visit, copy):
    session = visit(f"<input type=password id=p oninput='{copy}'><input id=t><input type=password id=old value=before>")
    result = session.fill("p", "open sesame")
    assert session.document.get_element_by_id("t").value == "open sesame"
    assert "sesame" not in f"{result.to_dict()} {session.distil_json()}"


@pytest.mark.parametrize(
    ("handler", "left"),
    [
        ("addEventListener('error', (event) => event.preventDefault())", ["(in promise) Error: late"]),
        ("onerror = () => true", ["(in promise) Error: late"]),
        ("onunhandledrejection = (event) => event.preventDefault()", ["Error: now"]),
        ("onerror = () => false", ["Error: now", "(in promise) Error: late"]),
    ],
)
def test_an_error_that_the_page_has_dealt_with_is_not_reported(visit, handler, left):
    session = visit(f"<script>{handler}; Promise.reject(Error('late')); throw Error('now')</script>")
    assert [error.message.removeprefix("Uncaught ") for error in session.scripts.errors] == left
