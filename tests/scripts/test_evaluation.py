import pytest

from tests.scripts.helpers import logged
from wci_sim import DivergenceError, JavaScriptError, LimitError, Session, UsageError, replay

VALUES = {
    "const a = 1; a + 1": 2,
    "const a = 2; ({ a, b: [null, undefined, 1.5, 'é😀'] })": {"a": 2, "b": [None, None, 1.5, "é😀"]},
    "undefined": None,
    "2n ** 70n": 2**70,
    "() => declared // of the page": True,
    "async function () { return new Date(0) }": "1970-01-01T00:00:00.000Z",
    "[new Set([1]), new Map([['a', 1]]), new TypeError('no')]": [[1], {"a": 1}, "TypeError: no"],
    "document.querySelectorAll('b')": ["<b>Hi</b>"],
    "new Promise(resolve => setTimeout(resolve, 2000, 'late'))": "late",
}


def test_values_come_back_as_data_whatever_the_page_forbids(visit):
    policy = """<head><meta http-equiv=content-security-policy content="script-src 'unsafe-inline'"></head>"""
    session = visit("", {"/next": policy + "<b>Hi</b><script>const declared = true</script>"})
    session.open("/next")
    assert {source: session.evaluate(source) for source in VALUES} == VALUES


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing", "ReferenceError: missing is not defined"),
        ("1 +", "SyntaxError"),
        ("Promise.reject('no')", "no"),
        ("a = {}; a.a = a", "circular"),
        ("new Promise(() => {})", "did not settle"),
        ("location = '/next'; new Promise(resolve => setTimeout(resolve, 100))", "left"),
    ],
)
def test_a_failure_is_raised_and_is_not_the_pages(visit, source, message):
    session = visit("")
    with pytest.raises(JavaScriptError, match=message):
        session.evaluate(source)
    assert (session.evaluate("1"), session.scripts.errors) == (1, [])


def test_stopped_scripts_give_no_value(visit):
    session = visit("", script_limits={"requests": 0})
    with pytest.raises(LimitError):
        session.evaluate("fetch('/next')")
    with pytest.raises(JavaScriptError, match="stopped"):
        session.evaluate("1")


def test_what_it_causes_happens_and_is_in_the_next_result(visit):
    session = visit("")
    session.evaluate("alert('Bye'); location = '/next'")
    assert session.url.endswith("/next")
    assert [dialog.message for dialog in session.wait(0).dialogs] == ["Bye"]


def test_init_scripts_run_first_in_each_page_and_frame(visit, tmp_path):
    (file := tmp_path / "init.js").write_text("console.log(seen, location.pathname, document.body)", "utf-16")
    session = visit("<script>console.log('own')</script><iframe src=/other>", init_scripts=["seen = 'é'", file])
    session.open("/next")
    assert [line for line in logged(session) if "blank" not in line] == [
        "é / null",
        "own",
        "é /other null",
        "é /next null",
    ]


def test_an_init_script_can_watch_the_page_arrive(visit):
    init = """new MutationObserver(records => records.forEach(each => each.addedNodes.forEach(
        node => console.log(node.localName)))).observe(document, { childList: true, subtree: true })"""
    assert logged(visit("<p>", init_scripts=init)) == ["head", "body"]


def test_a_trace_replays_them_without_a_secret(visit):
    site = {"/": "<input type=password id=pw data-wci-id=pw><p id=out></p>"}
    with Session(site, scripts=True, init_scripts=["word = 'Hi'"], script_limits={"requests": 5}) as session:
        session.open()
        session.fill("pw", "tern-4711")
        session.evaluate("out.textContent = word + (pw.value === 'tern-4711')")
    assert "tern-4711" not in session.trace.to_jsonl()
    replay(session.trace, site, passwords={"pw": "tern-4711"})
    with pytest.raises(DivergenceError, match="Hitrue"):
        replay(session.trace, site, passwords={"pw": "tern-4711"}, init_scripts=["word = 'Bye'"])


def test_an_error_has_the_stack_of_the_pages_own_calls(visit):
    app = "function save() { null.x }\nfunction submit() { save() }"
    session = visit("<script src=/app.js></script><script>setTimeout(submit)</script>", {"/app.js": app})
    assert session.scripts.errors[0].stack.splitlines() == [
        "    at save (http://site.test/app.js:1:24)",
        "    at submit (http://site.test/app.js:2:21)",
    ]


@pytest.mark.parametrize("options", [{"init_scripts": ["1"]}, {"scripts": True, "init_scripts": [1]}])
def test_bad_init_scripts_are_refused(options):
    with pytest.raises(UsageError, match="init"):
        Session({}, **options)


def test_a_rules_style_outlives_a_sweep(visit):
    session = visit("""<script>const sheet = new CSSStyleSheet(), { style } = sheet.cssRules[sheet.insertRule("p {}")];
        document.adoptedStyleSheets = [sheet]; style.color = "red"</script><p>Shown""")
    for _ in range(2):
        session.evaluate("for (let i = 0; i < 6000; i++) document.createElement('p').matches('p')")
    assert session.evaluate("style.display = 'none'; style.color") == "red"
    assert "Shown" not in session.distil_outline()
