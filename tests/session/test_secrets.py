"""Nothing that a session gives out holds a secret, while the site gets it whole."""

from base64 import b64encode
from urllib.parse import quote_plus

import pytest

from wci_sim import Session, replay
from wci_sim.errors import OffSiteError

SECRET = "4111111111111111"


def opened(page, **options):
    session = Session({"/": page} if isinstance(page, str) else page, **options)
    session.open()
    return session


def all_that_it_says(session):
    views = [session.render(format).text for format in ("json", "markdown", "compact", "outline")]
    scripts = session.scripts and (session.scripts.errors, session.scripts.console, session.scripts.dialogs)
    return f"{views} {session.history} {session.requests} {session.url} {session.trace.to_jsonl()} {scripts}"


@pytest.mark.parametrize(
    "kind",
    ["type=password", *(f"autocomplete='billing {each}'" for each in ("cc-number", "CC-CSC", "one-time-code"))],
)
@pytest.mark.parametrize("form", ["", "method=post", "method=post enctype=multipart/form-data"])
@pytest.mark.parametrize("secret", [SECRET, "739"])
def test_a_field_that_declares_a_secret_keeps_it(kind, form, secret):
    received = []

    def app(environ, start):
        received.append(environ["QUERY_STRING"] + environ["wsgi.input"].read().decode())
        start("200 OK", [("Content-Type", "text/html")])
        return [f"<form data-wci-id=form {form}><input {kind} name=n data-wci-id=field></form>".encode()]

    session = opened(app)
    session.fill("field", secret)
    assert secret not in all_that_it_says(session)
    session.submit("form")
    assert secret in received[-1]
    assert secret not in all_that_it_says(session)


@pytest.mark.parametrize(
    "leak",
    [
        "out.textContent = `You typed ${p.value}`",
        "out.dataset.wciState = JSON.stringify({ typed: p.value })",
        "document.title = p.value",
        "copy.value = p.value",
        "fetch('/', { method: 'POST', body: btoa('ann:' + p.value) })",
        "location = '/?key=' + btoa(p.value)",
        "throw new Error(p.value)",
    ],
)
@pytest.mark.parametrize("annotate", [False, True])
def test_a_secret_that_a_script_passes_on_is_masked(leak, annotate):
    page = f"""<input type=password id=p data-wci-id=p><input id=copy data-wci-id=copy><p id=out data-wci-id=out></p>
               <button data-wci-id=go onclick="{leak}">Go</button>"""
    with opened(page, scripts=True, annotate=annotate) as session:
        session.fill("p", "hunter2hunter2")
        session.click("go")
        said = all_that_it_says(session)
    assert said.count("********") > 6
    assert not [
        each for each in ("hunter2", b64encode(b"hunter").decode(), b64encode(b"nter2h").decode()) if each in said
    ]


@pytest.mark.parametrize(("node", "verb"), [("passwd", "type"), ("passwd", "select"), ("label", "type")])
def test_a_secret_that_misses_its_field_is_masked(node, verb):
    session = opened("<input type=password data-wci-id=password><p data-wci-id=label>Password")
    assert not session.dispatch({"nodeId": node, "action": verb, "value": SECRET})
    assert SECRET not in all_that_it_says(session)


def test_a_secret_is_masked_in_every_hop_and_in_errors():
    def app(environ, start):
        echo = quote_plus(f"/a?{environ['QUERY_STRING']}")
        location = {"/a": f"/b?next={echo}", "/b": f"http://other.test/?{echo}"}.get(environ["PATH_INFO"])
        start("302 Found" if location else "200 OK", [("Content-Type", "text/html"), ("Location", location or "")])
        return [b"<form action=/a data-wci-id=form><input type=password name=pw data-wci-id=pw></form>"]

    session = opened(app)
    session.fill("pw", "my s\xe9same")  # The page is not in UTF-8.
    assert not session.submit("form")
    with pytest.raises(OffSiteError) as raised:
        session.open("/a?pw=my+s%E9same")
    assert "same" not in f"{all_that_it_says(session)} {raised.value}"


def test_a_common_password_leaves_the_page_readable():
    session = opened("<input type=password data-wci-id=pw><p data-wci-id=help>Forgot your password? Ask the admin")
    for common in ("password", "admin", "Forgot"):
        session.fill("pw", common)
    assert "Forgot your password? Ask the admin" in session.distil_markdown()


def test_a_password_typed_key_by_key_stays_out_of_the_trace():
    site = {"/": "<input type=password id=pw>"}
    with Session(site, annotate=True) as session:
        session.open()
        assert all(session.press("pw", key) for key in ("x", "7", "Backspace", "Q"))
        values = [step["value"] for step in list(session.trace)[1:]]
    assert values == ["{{password:pw}}", "{{password:pw.2}}", "Backspace", "{{password:pw.3}}"]
    replay(session.trace, site, passwords={"pw": "x", "pw.2": "7", "pw.3": "Q"})


def test_a_value_that_the_page_undid_is_recorded_so_that_it_is_undone_again():
    site = {"/": "<input id=count oninput=\"value = value.replace('-5', '')\"><input id=day type=date>"}
    with Session(site, annotate=True, scripts=True) as session:
        session.open()
        assert not session.fill("count", "-5")
        assert not session.fill("day", "hunter2")
        assert [step["value"] for step in list(session.trace)[1:]] == ["-5", "********"]
        replay(session.trace, site)


@pytest.mark.parametrize(
    "echo",
    [
        "groups.join('.')",
        "groups.join('&nbsp;')",
        "groups.map(each => `<b>${each}</b>`).join(' ')",
        "groups.map(each => `<div>${each}</div>`).join('')",
        "`<ul><li>${groups.join('<li>')}</ul>`",
        "`<table><tr><td>${groups.join('<td>')}</table>`",
    ],
)
def test_a_card_number_that_the_page_shows_in_groups_is_masked(echo):
    page = f"""<input id=card autocomplete=cc-number><div id=out role=status></div><button id=go onclick="
        const groups = card.value.match(/(.{{4}})(.{{6}})(.*)/).slice(1)
        out.innerHTML = {echo}; alert(out.innerText)">Go"""
    with opened(page, scripts=True, annotate=True) as session:
        session.fill("card", "378282246310005")
        assert "822463" not in f"{session.click('go')} {all_that_it_says(session)}"
        assert "822463" in session.document.body.text_content


PASSWORD = "<input type=password id=pw name=key aria-label=Key>"


@pytest.mark.parametrize(
    ("field", "show"),
    [
        (PASSWORD, "pw.type = 'text'"),
        (PASSWORD, "pw.outerHTML = '<input id=pw>'"),
        (PASSWORD, "pw.replaceWith(document.createElement('input'))"),
        (PASSWORD, "pw.insertAdjacentHTML('afterend', '<input name=key>'); pw.remove()"),
        (PASSWORD, "form.innerHTML = '<input id=user><p><input aria-label=Key></p>'"),
        (PASSWORD + "<input hidden id=twin aria-label=Key>", "pw.hidden = true; twin.hidden = false"),
        (
            "<label>Key <input type=password><button type=button>Show</button></label>",
            "form.innerHTML = form.innerHTML.replace('password', 'text').replace('Show', 'Hide')",
        ),
    ],
)
@pytest.mark.parametrize("secret", ["hunter2hunter2", "q7z"])
def test_a_password_typed_after_show_is_masked(field, show, secret):
    page = f'<form id=form><input id=user>{field}</form><button id=show onclick="{show}">Show</button>'
    with opened(page, scripts=True, annotate=True) as original:
        original.click("show")
        with original.fork() as session:
            user, shown = (node.id for node in session.distil().nodes if node.action == "fill")
            assert session.fill(user, "annie").value == "annie"
            assert secret not in f"{session.fill(shown, secret)} {all_that_it_says(session)}"
    replay(session.trace, {"/": page}, passwords={shown: secret})


def test_a_field_that_the_server_shows_again_as_text_is_masked_on_that_page_only():
    form = "<form action=/again data-wci-id=form><input name=code data-wci-id=code {}></form>"
    session = opened({"/": form.format("type=password"), "/again": form.format(""), "/coupon": form.format("")})
    session.submit("form")
    assert session.fill("code", "hunter2").value == "********"
    session.open("/coupon")
    assert session.fill("code", "SPRING").value == "SPRING"


def test_another_field_in_the_place_of_a_password_is_no_secret():
    page = f"""{PASSWORD}<button id=next onclick="pw.outerHTML = '<input id=town name=town>'">Next</button>"""
    with opened(page, scripts=True, annotate=True) as session:
        session.click("next")
        assert session.fill("town", "Oslo").value == "Oslo"


def test_a_view_is_still_json_when_a_state_holds_a_card_as_a_number():
    session = opened(f"""<input autocomplete=cc-number data-wci-id=card data-wci-state='{{"number": {SECRET}}}'>""")
    assert SECRET not in str(session.fill("card", SECRET))
    assert session.distil().nodes[0].state == {"number": "********", "value": "********"}


@pytest.mark.parametrize(
    "code",
    ["btoa(encodeURIComponent(%s))", "btoa(JSON.stringify([%s]))", "btoa(new URLSearchParams({%s}))", "escape(%s)"],
)
def test_a_secret_that_a_script_escapes_and_encodes_is_masked(code):
    page = f"<input type=password data-wci-id=p oninput='const v = value; document.title = {code % 'v'}'>"
    with opened(page, scripts=True) as session:
        session.fill("p", 'très "secret"')
        assert "********" in session.secrets.mask(session.document.title)


def test_a_declared_secret_is_asked_for_in_replay():
    session = opened("<input data-wci-id=key>")
    session.secrets.add(SECRET)
    session.fill("key", SECRET)
    assert list(session.trace)[-1]["value"] == "{{password:secret}}"
    replay(session.trace, session.site, passwords={"secret": SECRET})
