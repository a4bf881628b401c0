import subprocess
import sys
from functools import partial

import pytest

from tests.scripts.helpers import logged
from wci_sim import Session, WciError
from wci_sim.errors import LimitError
from wci_sim.scripts import engine, runner


@pytest.fixture
def visit(visit):
    engine.end_processes()
    yield partial(visit, script_limits={"seconds": 0.3, "megabytes": 64, "requests": 300})
    engine.end_processes()


@pytest.fixture
def processes(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


# A module with a shared memory, whose start function is `memory.atomic.wait32` without a time-out.
WAITS_FOR_EVER = "0061736d01000000010401600000030201000504010301010801000a0f010d0041004100427ffe0102001a0b"
RUNAWAYS = {
    "loop": "for (;;) try { for (;;); } catch {}",
    "reading loop": "while (document.title !== null);",
    "writing loop": "for (;;) document.body.title = 'x'",
    "growing page": "for (;;) document.body.append(document.createElement('p'))",
    "large writes": "for (const text = '<i></i>'.repeat(500);;) document.head.innerHTML = text",
    "promise chain": "(function again() { Promise.resolve().then(again) })()",
    "timer bomb": "(function again() { for (let i = 0; i < 50; i++) setTimeout(again) })()",
    "regex": "/(a+)+b/.test('a'.repeat(60))",
    "xpath": "document.body.innerHTML = '<i></i>'.repeat(300); document.evaluate('//*[//*[//*[//*[//b]]]]', document)",
    "built-in": "Array.prototype.reverse.call({ length: 2 ** 53 })",
    "blocked": f"new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.fromHex('{WAITS_FOR_EVER}')))",
    "large allocations": "const kept = []; for (;;) kept.push(new Array(1e6).fill(0))",
    "small allocations": "for (window.kept = null;;) kept = { kept, more: new ArrayBuffer(1000) }",
    "huge text": "document.body.title = 'x'.repeat(9e6)",
    "huge markup": "document.body.innerHTML = '<i>'.repeat(4e5)",
    "requests": "for (;;) { const x = new XMLHttpRequest(); x.open('GET', '/next', false); x.send() }",
    "observer": "p = document.body; new MutationObserver(() => p.id++).observe(p, { attributes: true }); p.id = 1",
    "broken built-ins": "Array.prototype.toJSON = () => 1; document.title",
}


@pytest.mark.parametrize("code", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_script_fails_its_action_and_the_session_goes_on(visit, code):
    page = f"<button id=go onclick='run()'></button><script>function run() {{ {code} }}</script>"
    session = visit(page, {"/next": "<script>console.log('well')</script>"})
    error = session.click("go").error
    assert error.code == "UNKNOWN_ERROR"
    assert "scripts were stopped" in error.message
    assert "crashed" not in error.message
    assert "scripts were stopped" in session.scripts.errors[-1].message
    session.open("/next")
    assert logged(session) == ["well"]


def test_each_session_has_its_own_limits(visit):
    page = """<b id=text onclick="this.title = 'x'.repeat(9e6)"></b>
        <b id=ask onclick="fetch('/next'), fetch('/other')"></b>"""
    low, usual = visit(page), visit(page, script_limits={"requests": 1})
    assert "raise megabytes in script_limits" in low.click("text").error.message
    assert usual.click("text").success
    assert "raise requests in script_limits" in usual.click("ask").error.message


@pytest.mark.parametrize("limits", [{"seconds": 0}, {"seconds": float("nan")}, {"megabytes": 1.5}, {"second": 1}, 5])
def test_a_bad_limit_is_refused(limits):
    with pytest.raises(WciError, match="script_limits takes"):
        Session({}, scripts=True, script_limits=limits)


def test_a_runaway_worker_is_stopped_and_its_page_goes_on(visit):
    page = """<b id=hang onclick="new Worker('/w.js')"></b><b id=log onclick="console.log('on')"></b>"""
    session = visit(page, {"/w.js": "for (;;);"})
    assert "worker's scripts were stopped" in session.click("hang").error.message
    assert session.click("log").success
    assert logged(session) == ["on"]


def test_opening_a_page_that_never_loads_raises(visit):
    session = visit("", {"/next": "<script>for (;;);</script><p id=after>"})
    with pytest.raises(LimitError, match="without a break"):
        session.open("/next")
    assert session.document.get_element_by_id("after")


@pytest.mark.parametrize(
    "code",
    [
        "(function deeper() { deeper() })()",
        "document.onclick = () => document.dispatchEvent(new Event('click')); document.onclick()",
        "function add() { s = document.createElement('script'); s.text = 'add()'; document.body.append(s) } add()",
        "(function deeper() { document.body.matches('p'); deeper() })()",
    ],
)
def test_deep_recursion_is_an_ordinary_error(visit, code):
    session = visit(f"<script>{code}</script><script>console.log('on')</script>")
    assert "RangeError" in session.scripts.errors[0].message
    assert logged(session) == ["on"]


@pytest.mark.parametrize("again", ["setTimeout(poll)", "fetch('/next').then(poll)"])
def test_endless_polling_only_takes_clock_time(visit, again):
    session = visit(f"<script>function poll() {{ {again} }} poll()</script>")
    session.wait(0.2)
    assert session.scripts.errors == []


def test_busy_timers_sleep_through_a_very_long_wait(visit, monkeypatch):
    monkeypatch.setattr(runner, "WAKE_UPS_IN_A_WAIT", 20)
    session = visit("<script>setInterval(() => console.log(performance.now()), 1000)</script>")
    session.wait(10**6)
    assert logged(session)[-2:] == ["20000", "1000000000"]
    assert session.scripts.errors[0].is_unsupported


def test_a_stopped_fork_leaves_the_others_whole(visit):
    session = visit("<script>n = 0</script><b id=add onclick='console.log(++n)'></b><b id=hang onclick='for(;;);'>")
    session.click("add")
    assert not session.fork().click("hang").success
    session.click("add")
    assert logged(session) == ["1", "2"]


def test_a_script_has_no_way_out(visit):
    names = "std os require process Deno engine gc host table"
    session = visit(f"""<script>
        const isThere = (name) => eval(`typeof ${{name}}`) !== "undefined";
        console.log("{names}".split(" ").filter(isThere), document.__class__);
        import("os").catch(() => console.log("no modules"));
        fetch("file:///nowhere").catch(() => console.log("no files"));
    </script>""")
    assert logged(session) == ["[] undefined", "no modules", "no files"]


@pytest.mark.parametrize("specifier", ["node:fs", "node:process", "data:text/javascript,0", "/next", "npm:left-pad"])
def test_an_import_that_belongs_to_no_script_reaches_nothing(visit, specifier):
    session = visit(f"""<script>
        Promise.resolve("import('{specifier}')").then(eval).then(
            () => console.log("imported"),
            (error) => console.log(error.constructor.constructor?.("return typeof Deno")() ?? "undefined"),
        );
    </script>""")
    assert (logged(session), session.scripts.errors) == ([], [])


def test_sessions_share_one_process_which_ends_with_the_program(visit, processes):
    for _ in range(3):
        visit("<b id=b onclick='console.log(1)'></b><script>0</script>").fork().click("b")
    assert [each.poll() for each in processes] == [None]
    engine.end_processes()
    assert processes[0].poll() is not None


def test_a_page_is_not_stopped_for_the_memory_of_others(visit):
    sessions = [
        visit("<script>kept = new Array(3e6).fill(0.5)</script><b id=b onclick='console.log(kept.length)'>")
        for _ in range(4)
    ]
    for session in sessions:
        assert session.click("b").success
        assert (logged(session), session.scripts.errors) == (["3000000"], [])


def test_a_page_without_scripts_starts_no_process(visit, processes):
    assert visit("<button id=go>").click("go").success
    assert processes == []


def test_with_scripts_off_nothing_of_them_is_imported():
    code = "import sys, wci_sim; wci_sim.Session({'/': '<script>0</script>'}).open(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "wci_sim.session" in modules
    assert "wci_sim.scripts" not in modules


def test_a_missing_engine_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "deno", None)
    engine.find_program.cache_clear()
    with pytest.raises(WciError, match=r'pip install "\.\[js\]"'):
        Session({"/": ""}, scripts=True)
