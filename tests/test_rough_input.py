"""Input that would hang, exhaust or overflow a careless reader. Each case runs in a child process, under caps."""

import functools
import json
import multiprocessing
import signal
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim import Session, handle_tool_call, limits, parse_html, validate_document
from wci_sim.distiller import FORMATS
from wci_sim.errors import ContextError, LimitError, RequestError, UsageError
from wci_sim.session import replay
from wci_sim.session.steps import read_steps

resource = pytest.importorskip("resource", reason="the caps are POSIX resource limits")

# Far above what any case needs, and far below what a runaway takes. CPU time does not depend on the machine's load.
MEMORY_BYTES = 2 * 1024**3
CPU_SECONDS = 60
WALL_SECONDS = 600

# Children are forked from a process that has imported this module and done nothing else.
CHILDREN = multiprocessing.get_context("forkserver")
CHILDREN.set_forkserver_preload([__name__])

BUTTON = '<button data-wci-id="go" data-wci-role="action">Go</button>'
DENIES_ADMIN = {"/wci.txt": "Deny-Scope: admin\nRate-Limit-Actions: 100000"}

with_and_without_annotating = pytest.mark.parametrize("annotate", [False, True], ids=["as-written", "annotated"])


def capped(test):
    @functools.wraps(test)
    def in_child(**arguments):
        with ProcessPoolExecutor(1, CHILDREN) as child:
            child.submit(run_under_caps, test.__name__, arguments).result()

    return in_child


def run_under_caps(name, arguments):
    signal.alarm(WALL_SECONDS)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    globals()[name].__wrapped__(**arguments)


def opened(html, **options):
    session = Session({"/": html, "/done": "<title>Done</title>", **DENIES_ADMIN}, **options)
    session.open()
    return session


def look_every_way(session, node_id):
    """Every format shows the node, in a fork too, and the trace can be saved. Returns the validator's rule ids."""
    for each in (session, session.fork()):
        for format in FORMATS:
            assert node_id.encode() in each.render(format, max_nodes=None).text.encode()
    assert read_steps(session.trace.to_jsonl().encode(), "trace").steps
    return {finding.rule for finding in validate_document(session.document).findings}


def serving(answer):
    """An app whose first page links to /rough, where `answer(environ)` gives the status, headers and body."""

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/":
            status, headers, body = "200 OK", [], [b'<!doctype html><a data-wci-id="link" href="/rough">Go</a>']
        elif environ["PATH_INFO"] == "/rough":
            status, headers, body = answer(environ)
        else:
            status, headers, body = "404 Not Found", [], []
        start_response(status, [("Content-Type", "text/html"), *headers])
        return body

    return app


def assert_is_refused(app, reason):
    session = Session(app)
    session.open()
    error = session.click("link").error
    assert (error.code, reason in error.message) == ("UNKNOWN_ERROR", True)
    with pytest.raises(RequestError, match=reason):
        session.open("/rough")
    assert session.open("/").status == 200
    look_every_way(session, "link")


# Depth


@with_and_without_annotating
@pytest.mark.parametrize("tag", ["div", "label", "table><tr><td"])
@capped
def test_20000_nested_elements(tag, annotate):
    html = f'<form action="/done">{f"<{tag}>" * 20_000}<input name="q" data-wci-id="q">{BUTTON}'
    session = opened(html, annotate=annotate)
    assert session.fill("q", "deep")
    look_every_way(session, "go")
    assert "</button>" in session.document.body.inner_html
    assert session.submit("q").navigation.url == "http://site.test/done?q=deep"


@with_and_without_annotating
@capped
def test_20000_nested_landmarks(annotate):
    landmarks = "".join(f'<div data-wci-role="landmark" data-wci-id="l{n}" data-wci-desc="">' for n in range(20_000))
    session = opened(f'<div data-wci-role="landmark" data-wci-id="admin">{landmarks}{BUTTON}', annotate=annotate)
    assert session.click("go").error.code == "SCOPE_DENIED"
    assert session.distil(scope="l0", max_nodes=None).node_count == 20_001
    look_every_way(session, "go")


@with_and_without_annotating
@capped
def test_20000_elements_nested_by_a_listener(annotate):
    def bury(event):
        document, inner = event.target.owner_document, event.target
        for _ in range(20_000):
            outer = document.create_element("div")
            outer.append_child(inner)
            inner = outer
        document.body.append_child(inner)

    session = opened(BUTTON, annotate=annotate)
    session.document.query_selector("button").add_event_listener("click", bury, once=True)
    assert session.click("go")
    assert session.click("go")
    look_every_way(session, "go")
    assert session.document.body.inner_html.count("<div>") == 20_000
    assert session.document.body.clone_node(True).text_content == "Go"
    assert session.document.query_selector("body div div button").closest("body") is session.document.body


@capped
def test_the_second_parser_refuses_deep_nesting():
    with pytest.raises(LimitError, match="nested over 512 deep"):
        opened("<div>" * 20_000, parser="html5lib")


@with_and_without_annotating
@capped
def test_json_nested_50000_deep_in_a_page(annotate):
    state, options = '{"a":' * 50_000 + "1" + "}" * 50_000, "[" * 50_000 + "]" * 50_000
    html = f"<input data-wci-id='deep' data-wci-state='{state}' data-wci-options='{options}'>"
    session = opened(html, annotate=annotate)
    assert "a" not in session.distil().nodes[0].state
    assert annotate or "malformed-state" in look_every_way(session, "deep")
    assert session.fill("deep", "x").state_change.after == {"value": "x"}
    look_every_way(session, "deep")


@capped
def test_json_nested_50000_deep_in_a_manifest_a_step_and_a_call():
    deep = "[" * 50_000 + "]" * 50_000
    with pytest.raises(ContextError, match="nested more than 64 deep"):
        Session({"/": BUTTON, "/wci.json": f'{{"site": {deep}}}'}).open()
    request = f'{{"nodeId": "go", "action": "click", "value": {deep}}}'
    with pytest.raises(UsageError, match="steps:1"):
        read_steps(request.encode(), "steps")
    session = opened(BUTTON)
    assert handle_tool_call(session, request).error.code == "VALIDATION_FAILED"
    value = functools.reduce(lambda inner, _: [inner], range(50_000), [])
    assert session.dispatch({"nodeId": "go", "action": "click", "value": value}).error.code == "VALIDATION_FAILED"
    look_every_way(session, "go")


# Work without end


@with_and_without_annotating
@capped
def test_a_pattern_that_backtracks_without_end(annotate):
    session = opened('<form action="/done"><input data-wci-id="code" pattern="(a+)+b"></form>', annotate=annotate)
    assert session.fill("code", "a" * 100)
    assert session.submit("code").error.code == "VALIDATION_FAILED"
    look_every_way(session, "code")
    session.fill("code", "aab")
    assert session.submit("code").navigation.status == 200


@pytest.mark.parametrize("layers", [1, 2])
@capped
def test_a_compressed_response_that_expands_past_the_memory_cap(layers):
    # After a full flush, every block of the same input is the same bytes.
    compressor, block = zlib.compressobj(wbits=31), bytes(1024**2)
    first, later = (compressor.compress(block) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    body = first + later * (2 * MEMORY_BYTES // len(block))
    body = body if layers == 1 else zlib.compress(body, wbits=31)
    headers = [("Content-Encoding", ", ".join(["gzip"] * layers))]
    assert_is_refused(serving(lambda environ: ("200 OK", headers, [body])), "larger than 32 MB")


@capped
def test_a_response_without_end():
    assert_is_refused(serving(lambda environ: ("200 OK", [], iter(lambda: b"x" * 65536, None))), "larger than 32 MB")


@capped
def test_a_page_past_the_size_limit():
    page = "x" * (limits.PAGE_BYTES + 1)
    for load in (parse_html, opened):
        with pytest.raises(LimitError, match="32 MB"):
            load(page)


@capped
def test_a_redirect_loop():
    def onward(environ):
        return "302 Found", [("Location", f"/rough?{int(environ['QUERY_STRING'] or 0) + 1}")], []

    assert_is_refused(serving(onward), "more than 20 redirects")


@capped
def test_a_refresh_loop():
    meta = b'<meta http-equiv="refresh" content="0">'
    assert_is_refused(serving(lambda environ: ("200 OK", [], [meta])), "more than 20 refreshes")
    assert_is_refused(serving(lambda environ: ("200 OK", [("Refresh", "0; url=/rough")], [])), "more than 20 refreshes")


@capped
def test_a_slow_refresh_loop_in_a_long_wait():
    session = opened(f'<meta http-equiv="refresh" content="1">{BUTTON}')
    with pytest.raises(RequestError, match="refreshed over 1000 times"):
        session.wait(10**9)
    look_every_way(session, "go")


@with_and_without_annotating
@pytest.mark.parametrize("count", [1, 2, 2000])
@capped
def test_scopes_that_name_each_other(count, annotate):
    names = ["admin", *(f"s{n}" for n in range(1, count))]
    ring = "".join(
        f'<div data-wci-role="landmark" data-wci-id="{name}" data-wci-scope="{names[n - 1]}"></div>'
        for n, name in enumerate(names)
    )
    session = opened(f'{ring}<button data-wci-id="go" data-wci-scope="{names[-1]}">Go</button>', annotate=annotate)
    assert session.click("go").error.code == "SCOPE_DENIED"
    assert session.distil(scope=names[count // 2], max_nodes=None).node_count == count + 1
    assert "unknown-scope" not in look_every_way(session, "go")


# Listeners

FORM = """<p data-wci-id="note">Note</p><form action="/done">
    <input data-wci-id="text" name="text"> <label data-wci-id="label"><input type="radio" name="r"> One</label>
    <select data-wci-id="menu"><option>a<option>b</select> <button data-wci-id="go">Go</button></form>"""
STEPS = [
    {"nodeId": "text", "action": "fill", "value": "x"},
    {"nodeId": "text", "action": "focus"},
    {"nodeId": "label", "action": "click"},
    {"nodeId": "menu", "action": "select", "value": "b"},
    {"nodeId": "go", "action": "click"},
]
EVENTS = ("input", "change", "focusin", "click", "submit", "formdata", "wci:state-change")


@with_and_without_annotating
@capped
def test_listeners_that_mutate_the_tree(annotate):
    mutations = [
        lambda target, body: target.remove(),
        lambda target, body: body.append_child(target),
        lambda target, body: setattr(body, "inner_html", FORM),
        lambda target, body: target.set_attribute("type", "file"),
        lambda target, body: target.set_attribute("data-wci-id", "renamed"),
        lambda target, body: [form.remove() for form in body.query_selector_all("form")],
    ]
    for mutate in mutations:
        for type in EVENTS:
            for step in STEPS:
                session = opened(FORM, annotate=annotate)
                body = session.document.body
                session.document.add_event_listener(type, lambda event, b=body, m=mutate: m(event.target, b), once=True)
                result = session.dispatch(step)
                # A person whose field is taken away, or whose change is undone, is told so.
                assert result.success or (annotate and result.error.code in ("PRECONDITION_UNMET", "VALIDATION_FAILED"))
                assert (result.navigation is not None) == (session.document.title == "Done")
                if result.navigation is None:
                    look_every_way(session, "note")


@with_and_without_annotating
@capped
def test_listeners_that_dispatch_again(annotate):
    for type, step in [("input", STEPS[0]), ("change", STEPS[3]), ("wci:state-change", STEPS[2])]:
        session = opened(FORM, annotate=annotate)
        # A person who picks what is already picked sets nothing off.
        looping = [step, {**step, "value": "a"}] if type == "change" else [step]
        session.on("*", type, lambda event, s=session, steps=looping: s.dispatch_sequence(steps))
        with pytest.raises(LimitError, match="over 40 deep"):
            session.dispatch(step)
        looping.clear()
        assert session.dispatch(step)
        look_every_way(session, "note")


@pytest.mark.parametrize("subscribe", ["on_result", "on_state_change"])
@capped
def test_subscribers_that_dispatch_again(subscribe):
    session = opened(FORM)
    stop = getattr(session.bridge, subscribe)(lambda news: session.fill("text", "again"))
    with pytest.raises(LimitError, match="over 40 deep"):
        session.fill("text", "x")
    stop()
    assert session.fill("text", "y")
    look_every_way(session, "note")


# A model's values

ODD_TEXTS = ["\ud800", "a\udfffb", "\0", "a\0b", "9" * 5000, "1e999", "-1e-999", "9" * 400 + "-01-01"]
ODD_NUMBERS = [10**5000, -(10**400), 10**300, 2**64, 1e307, 5e-324, float("inf"), float("nan")]
KINDS = ["text", "password", "email", "url", "number", "range", "date", "week", "time", "color", "checkbox", "file"]


@with_and_without_annotating
@pytest.mark.parametrize(
    "encoding", ['method="get"', 'method="post" enctype="multipart/form-data"'], ids=["get", "post"]
)
@capped
def test_surrogates_nuls_and_huge_numbers_in_values(encoding, annotate):
    inputs = "".join(f'<input data-wci-id="{kind}" name="{kind}" type="{kind}" min="1" step="3">' for kind in KINDS)
    html = f"""<form data-wci-id="form" action="/done" {encoding}>{inputs}
        <textarea data-wci-id="area" name="area"></textarea><select data-wci-id="menu"><option>a</select></form>"""
    for value in ODD_TEXTS + ODD_NUMBERS:
        session = opened(html, annotate=annotate)
        requests = [
            *({"nodeId": node_id, "action": "fill", "value": value} for node_id in [*KINDS, "area"]),
            {"nodeId": "menu", "action": "select", "value": value},
            {"nodeId": "checkbox", "action": "check", "value": value},
            {"nodeId": "file", "action": "upload", "value": {"name": value, "content": value, "type": value}},
            {"nodeId": value, "action": value},
        ]
        results = list(map(session.dispatch, requests))
        assert results[0].success or not isinstance(value, str)
        look_every_way(session, "area")
        results += [session.fork().navigate("form", value), session.fork().submit("form")]
        session.document.query_selector("form").no_validate = True
        results.append(session.submit("form"))
        assert results[-1].navigation.status == 200
        json.dumps([result.to_dict() for result in results], ensure_ascii=False, allow_nan=False).encode()


@capped
def test_surrogates_and_nuls_in_json_text():
    request = r'{"nodeId": "text", "action": "fill", "value": "a\ud83d\u0000"}'
    session = opened(FORM)
    assert handle_tool_call(session, request).state_change.after == {"value": "a\ufffd\0"}
    session = opened(FORM)
    replay(read_steps(request.encode(), "steps"), session)
    assert session.history[-1].state_change.after == {"value": "a\ufffd\0"}


# Number and date syntax. The other readers are fuzzed beside their own tests.

PIECES = ["0", "1", "9" * 20, "2024", "275760", "02", "29", "53", "23:59", "-", "+", ".", ":", "e", "e308", "e-400"]
SYNTAX = st.lists(st.sampled_from([*PIECES, "T", " ", "-W", "any", "\0", "\u0663", "_", "nan"]), max_size=7).map(
    "".join
)
EXAMPLES = ["1.5", "1e308", "-1e308", "5e-324", "2024-02-29", "275760-09-13", "2020-W53", "0001-01", "23:59:59.999"]
WRITTEN = SYNTAX | st.sampled_from([*EXAMPLES, "2024-02-29T23:59"])


@settings(max_examples=200)
@given(WRITTEN, WRITTEN, WRITTEN, WRITTEN)
def test_any_number_or_date_is_sanitised_once_and_for_all(value, low, high, step):
    for kind in ("number", "range", "date", "month", "week", "time", "datetime-local"):
        field = parse_html(f'<input type="{kind}" min="{low}" max="{high}" step="{step}">').query_selector("input")
        field.value = value
        sanitised = field.value
        assert sanitised.isascii()
        assert field.check_validity() == (field.validation_message == "")
        field.value = sanitised
        assert field.value == sanitised or (kind == "range" and float(field.value) == pytest.approx(float(sanitised)))
