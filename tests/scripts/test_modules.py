import pytest

from tests.scripts.helpers import logged, paths
from wci_sim.scripts import modules


def messages(session):
    return [error.message for error in session.scripts.errors]


def test_modules_run_once_after_parsing_with_live_bindings_and_cycles(visit):
    files = {
        "/js/main.js": """import { count, add } from "./count.js"; import "../js/count.js";
            export function name() { return "main" }
            add(); console.log(count, document.readyState, document.currentScript, import.meta.url, late.id)""",
        "/js/count.js": "import { name } from '/js/main.js'; export let count = 0; export const add = () => count++;"
        "console.log(name())",
    }
    page = "<script type=module src=js/main.js></script>" * 2 + "<script>console.log('classic')</script><p id=late>"
    session = visit(page, files)
    assert logged(session) == ["classic", "main", "1 interactive null http://site.test/js/main.js late"]
    assert paths(session) == ["/", "/js/main.js", "/js/count.js"]


def test_a_module_that_stands_alone_has_a_scope_of_its_own_and_runs_once(visit):
    page = "<script type=module src=/a.js></script>" * 2 + "<script type=module>import '/a.js'</script>"
    session = visit(page, {"/a.js": "var own = await 1; console.log(own, window.own, this)"})
    assert (logged(session), messages(session)) == (["1 undefined undefined"], [])


def test_an_import_map_has_prefixes_and_scopes_and_the_first_wins(visit):
    page = """<script type=importmap>{"imports": {"kit": "/new.js", "parts/": "/parts/"},
            "scopes": {"/parts/": {"kit": "/old.js"}}}</script>
        <script type=importmap>{"imports": {"kit": "/old.js"}}</script>
        <script type=module>import kit from "kit"; import other from "parts/a.js";
            console.log(kit, other, import.meta.resolve("parts/b.js"))</script>"""
    files = {
        "/new.js": "export default 2",
        "/old.js": "export default 1",
        "/parts/a.js": "export { default } from 'kit'",
    }
    assert logged(visit(page, files)) == ["2 1 http://site.test/parts/b.js"]


def test_import_works_from_a_handler_and_in_a_fork(visit):
    files = {
        "/late.js": "import data from '/data.json' with { type: 'json' }; await fetch('/next'); export default data.n",
        "/data.json": '{"n": 7}',
    }
    session = visit("""<b id=b onclick="import('./late.js').then((late) => console.log(late.default))"></b>""", files)
    session.click("b")
    fork = session.fork()
    fork.click("b")
    assert (logged(fork), paths(fork)) == (["7", "7"], ["/", "/late.js", "/data.json", "/next"])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import '/gone.js'", "gone.js answered 404"),
        ("import '/next'", "is text/html, and not javascript"),
        ("import 'bare'", 'TypeError: Failed to resolve module specifier "bare"'),
        ("import { missing } from '/a.js'", "does not provide an export named 'missing'"),
        ("import '/broken.js'", "SyntaxError"),
        ("return", "SyntaxError"),
        ("import '/a.js'; await 0; throw new Error('late')", "Uncaught Error: late"),
        ("await import('/gone.js')", "gone.js answered 404"),
    ],
)
def test_a_module_that_cannot_run_says_why_in_the_result(visit, code, message):
    page = f"<script type=module>{code}</script><script type=module>console.log('on')</script>"
    session = visit("", {"/page": page, "/a.js": "export const a = 1", "/broken.js": "let let"})
    assert any(message in problem.message for problem in session.open("/page").problems)
    assert logged(session) == ["on"]


def test_an_inserted_module_tells_whether_it_loaded(visit):
    page = """<script>for (const src of ["/a.js", "/gone.js"]) {
        const tell = (event) => console.log(event.type);
        const script = Object.assign(document.createElement("script"), { type: "module", src });
        document.head.append(Object.assign(script, { onload: tell, onerror: tell }));
    }</script>"""
    assert logged(visit(page, {"/a.js": "console.log('a')"})) == ["a", "load", "error"]


@pytest.mark.parametrize("text", ["{", "[]", '{"imports": 1}', "[" * 100_000], ids=range(4))
def test_a_broken_import_map_is_reported(visit, text):
    (message,) = messages(visit(f"<script type=importmap>{text}</script>"))
    assert message.startswith("an import map could not be read")


def test_a_graph_past_the_limit_is_refused(visit, monkeypatch):
    monkeypatch.setattr(modules, "MODULES", 20)
    files = {f"/{number}.js": f"import '/{number + 1}.js'" for number in range(30)}
    (message,) = messages(visit("<script type=module src=/0.js></script>", files))
    assert message.endswith("a page may load 20 modules")


def test_a_preloaded_module_is_requested_once(visit):
    page = """<link rel=modulepreload href=/a.js onload="console.log('ready')"><b id=b onclick="import('/a.js')"></b>"""
    session = visit(page, {"/a.js": "console.log('ran')"})
    assert (logged(session), paths(session)) == (["ready"], ["/", "/a.js"])
    session.click("b")
    assert (logged(session), paths(session)) == (["ready", "ran"], ["/", "/a.js"])
