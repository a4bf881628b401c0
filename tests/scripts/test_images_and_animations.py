from tests.scripts.helpers import logged
from wci_sim import Session

FADING = """<style>@keyframes fade { to { opacity: 0 } } .leaving { animation: fade 2s }</style>
    <p id=notice onclick="this.className = 'leaving'">Saved</p>"""


def test_an_image_is_fetched_once_and_only_for_a_listener():
    asked = []
    page = b"""<img src=/quiet.png><img src=/heard.png onerror="console.log('error')"><img src=/heard.png onload=0>
        <img src=https://cdn.example/a.png onload="console.log('load')">"""

    def app(environ, start_response):
        asked.append(environ["PATH_INFO"])
        start_response("200 OK", [("Content-Type", "text/html")])
        return [page]

    with Session(app, scripts=True, context=False) as session:
        assert not session.open().problems
    assert (asked, logged(session)) == (["/", "/heard.png"], ["error", "load"])


def test_an_image_is_no_way_to_a_denied_address(visit):
    page = """<a href=/other data-wci-scope=admin id=admin>Admin</a>
        <b id=go onclick="Object.assign(new Image(), { onload() {}, src: '/other' })"></b>"""
    assert visit(page, {"/wci.txt": "Deny-Scope: admin"}).click("go").error.code == "SCOPE_DENIED"


def test_an_animation_takes_its_time_in_a_fork_too(visit):
    session = visit(FADING + "<script>notice.onanimationend = () => notice.remove()</script>")
    session.click("notice")
    session.wait(1.9)
    fork = session.fork()
    fork.wait(0.2)
    assert ["Saved" in each.distil_outline() for each in (session, fork)] == [True, False]


def test_a_listener_that_comes_late_hears_the_end_on_time(visit):
    session = visit(FADING)
    session.click("notice")
    session.wait(1)
    session.evaluate("void (notice.onanimationend = () => console.log(performance.now()))")
    session.wait(5)
    assert logged(session) == ["2000"]


def test_an_animation_in_a_shadow_tree_ends_once_it_is_let_go_on(visit):
    session = visit("""<div id=host></div><script>const root = host.attachShadow({ mode: "open" });
        root.innerHTML = "<style>@keyframes a { to { top: 0 } }</style><p style='animation: a 1s paused'>Hi";
        root.addEventListener("animationend", () => console.log("end"))</script>""")
    session.wait(2)
    assert logged(session) == []
    session.evaluate("root.lastChild.style.animationPlayState = 'running'")
    session.wait(2)
    assert logged(session) == ["end"]


def test_a_start_time_starts_an_animation_which_ends_by_the_clock(visit):
    session = visit("""<p id=box>Here</p><script>
        const slide = new Animation(new KeyframeEffect(box, { transform: ["none", "scale(0)"] }, 300));
        slide.startTime = performance.now(); slide.onfinish = () => box.remove()</script>""")
    session.wait(0.2)
    assert session.evaluate("slide.playState") == "running"
    session.wait(0.2)
    assert session.document.get_element_by_id("box") is None
