"""What is sent ahead, or together, must not change what scripts see."""

import json

import pytest

from tests.scripts.helpers import logged
from wci_sim.scripts.engine import ScriptContext

TYPES = "pointerover mouseover pointermove mousemove pointerdown mousedown pointerup mouseup click"
BUTTON = f"""<p><button id=go>Go</button></p><script>
    const button = go, tell = (event) => heard.push(event.type), heard = [];
    for (const type of "{TYPES}".split(" ")) document.addEventListener(type, tell);
    addEventListener("click", () => console.log(...heard.splice(0)));
    CODE
</script>"""


@pytest.fixture
def messages(monkeypatch):
    sent, send = [], ScriptContext.send
    monkeypatch.setattr(ScriptContext, "send", lambda context, message: sent.append(message) or send(context, message))
    return sent


def test_a_click_goes_in_runs_of_events(visit, messages):
    session = visit(BUTTON.replace("CODE", ""), acts_as="person")
    messages.clear()
    session.click("go")
    assert logged(session) == [TYPES]
    assert len(messages) == 4


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("onpointerover = () => button.onmouseenter = tell", "mouseover", "mouseover mouseenter"),
        (
            "onpointerover = () => button.setAttribute('onmouseenter', 'tell(event)')",
            "mouseover",
            "mouseover mouseenter",
        ),
        ("onpointerdown = (event) => event.preventDefault()", "mousedown pointerup mouseup", "pointerup"),
        ("onpointerover = (event) => event.preventDefault()", "", ""),
        ("button.onmouseover = (event) => event.stopPropagation()", "mouseover ", ""),
        ("onpointerup = async () => heard.push(await 'job')", "pointerup", "pointerup job"),
    ],
)
def test_a_run_takes_account_of_what_each_listener_does(visit, code, old, new):
    session = visit(BUTTON.replace("CODE", code), acts_as="person")
    session.click("go")
    assert (logged(session), session.scripts.errors) == ([TYPES.replace(old, new)], [])


def test_a_python_listener_is_heard_in_its_place_in_a_run(visit):
    session = visit(BUTTON.replace("CODE", ""), acts_as="person")
    session.on("p", "pointermove", lambda event: event.stop_propagation())
    session.click("go")
    assert logged(session) == [TYPES.replace("pointermove ", "")]


def test_a_listener_s_usual_reads_come_with_the_event_and_are_current(visit, messages):
    session = visit("""<input id=field><b id=go></b><script>
        const input = field, read = () => `${input.value} ${document.querySelectorAll("i").length}`;
        go.onclick = () => { const before = read(); input.value += "!"; console.log(before, read()) };
    </script>""")
    counts = []
    for text in "abc":
        session.document.get_element_by_id("field").value = text
        session.document.body.append(session.document.create_element("i"))
        messages.clear()
        session.click("go")
        counts.append(len(messages))
    assert logged(session) == ["a 1 a! 1", "b 2 b! 2", "c 3 c! 3"]
    assert counts[1:] == [counts[0] - 2] * 2


def test_a_read_that_is_no_longer_made_is_no_longer_answered(visit, messages):
    session = visit(
        "<b id=go></b><script>let n = 0; go.onclick = () => n++ || document.querySelector('.rare')</script>"
    )
    for _ in range(3):
        messages.clear()
        session.click("go")
    assert b".rare" not in b"".join(messages)


def test_what_was_read_of_the_focused_field_is_not_asked_of_a_focused_button(visit):
    code = "onkeydown = ({ target }) => console.log(target.selectionStart)"
    session = visit(f"<input id=field><button id=go></button><script>{code}</script>", acts_as="person")
    assert all(session.press(name, "x") for name in ("field", "field", "go", "field"))
    assert logged(session) == ["0", "1", "undefined", "2"]


def test_what_one_origin_reads_is_not_sent_to_another(visit, messages):
    other = {"/": "<b data-wci-id=go onclick=0></b>"}
    session = visit("<b id=go onclick='document.querySelector(`.private`)'></b>", routes={"http://other.test": other})
    session.click("go")
    messages.clear()
    session.open("http://other.test/")
    assert session.click("go")
    assert b".private" not in b"".join(messages)


@pytest.mark.parametrize(
    "first", ["document.createElement('script')", "customElements.define('x-y', class extends HTMLElement {})"]
)
def test_writes_that_can_run_no_script_still_travel_together(visit, messages, first):
    session = visit(f"""<script>{first};
        for (let count = 0; count < 100; count++) {{
            const item = document.body.appendChild(document.createElement("p"));
            item.textContent = item.title = count;
            if (count) item.remove();
        }}
    </script>""")
    assert [each.outer_html for each in session.document.query_selector_all("p")] == ['<p title="0">0</p>']
    assert len(messages) < 15


def test_a_script_starts_as_soon_as_what_holds_it_is_in_the_page(visit):
    session = visit("""<script>
        const [outer, inner, script] = ["div", "p", "script"].map((name) => document.createElement(name));
        inner.appendChild(script).appendChild(new Text("order.push('inserted')"));
        outer.appendChild(inner);
        const order = ["before"];
        document.body.appendChild(outer);
        console.log(...order, "after");
    </script>""")
    assert logged(session) == ["before inserted after"]


def test_a_prepared_context_knows_nothing_of_the_page_before(visit):
    marks = "window.mark, Array.prototype.mark, HTMLElement.prototype.mark, Event.mark"
    for _ in range(3):
        session = visit(f"<script>console.log({marks}); [{marks}] = [1, 2, 3, 4]</script>")
        session.reload()
        assert logged(session) == ["undefined undefined undefined undefined"] * 2


def test_the_address_of_a_link_follows_its_attribute_and_the_base(visit):
    session = visit("""<base id=base href=/a/><link id=icon href=x><script>
        const seen = [icon.href];
        base.href = "/b/", seen.push(icon.href);
        icon.href = "y", seen.push(icon.href);
        console.log(...seen.map((url) => new URL(url).pathname));
    </script>""")
    assert logged(session) == ["/a/x /b/x /b/y"]


@pytest.mark.parametrize("data", ["aé%41€😀\0".encode(), b"\xef\xbb\xbfa", b"a\xc3", b"\xed\xa0\x80%", b"\xc0\x80z"])
def test_utf_8_is_read_and_written_alike_on_both_sides(visit, data):
    session = visit("<script>function escape() {} function decodeURI() {} function encodeURI() {}</script>")
    text = data.decode("utf-8-sig", "replace")
    assert session.evaluate(f"new TextDecoder().decode(new Uint8Array({list(data)}))") == text
    written = session.evaluate(f"[...new TextEncoder().encode({json.dumps(text)} + '\\ud800')]")
    assert bytes(written).decode() == f"{text}\ufffd"


SELECTORS = ["p", "[x\\:y], [TITLE]", ".A", "#in", "b:not(.a)", "p b", ":is(svg, [viewBox])", "[open]", "*", ":scope"]


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_selector_that_is_ruled_out_at_once_would_not_have_matched(visit, selector):
    session = visit('<details open><p class="A b" x:y><b id=in title></b><svg viewBox="0 0 1 1"><g></g></svg></p>')
    read = "[...document.querySelectorAll('*')].map((each) => [each.matches(s), each.closest(s)?.localName ?? null])"
    expected = [
        [each.matches(selector), getattr(each.closest(selector), "local_name", None)]
        for each in session.document.query_selector_all("*")
    ]
    assert session.evaluate(f"const s = {json.dumps(selector)}; {read}") == expected


def test_a_selector_follows_writes_and_a_bad_one_still_throws(visit):
    session = visit("<b id=b></b>")
    assert session.evaluate("b.style.color = 'red'; b.className = 'x'; b.matches('.x[style]')") is True
    for selector in ("p >", "", "p:nothing", "i, ,", "> i"):
        assert session.evaluate(f"try {{ b.closest({selector!r}) }} catch (error) {{ error.name }}") == "SyntaxError"


def test_what_nothing_hears_or_matches_costs_no_round_trip(visit, messages):
    session, heard = visit("<p><b id=b></b></p>"), []
    code = "for (let n = 0, e = b; n < 50; n++) e.dispatchEvent(new Event('own')), e.closest('[a], i'), (e.title = n)"
    messages.clear()
    session.evaluate(code)
    assert len(messages) < 10
    session.on("b", "own", heard.append)
    session.evaluate(code)
    assert len(heard) == 50
