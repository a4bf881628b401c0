import pytest

from tests.scripts.helpers import logged, paths
from wci_sim import Session
from wci_sim.clock import VirtualClock


def test_a_chain_of_requests_ends_with_its_action_though_the_clock_runs(visit, monkeypatch):
    def running(clock):
        clock._now += 0.001
        return clock._now

    chain = "fetch('/other').then(() => fetch('/other')).then(() => setTimeout(() => location = '/next'))"
    session = visit(f'<button id=buy onclick="{chain}"></button>')
    monkeypatch.setattr(VirtualClock, "now", running)
    assert session.click("buy").navigation is not None
    assert paths(session) == ["/", "/other", "/other", "/next"]


def test_scripts_that_are_inserted_together_run_once_each_in_order(visit):
    session = visit("""<script>
        const script = (text) => Object.assign(document.createElement("script"), { text });
        document.body.append(script("console.log(1, document.title)"), script("console.log(2, document.title)"));
    </script>""")
    assert (logged(session), session.scripts.errors) == (["1 ", "2 "], [])


@pytest.mark.parametrize(("timeout", "outcome"), [(0, "load 200"), (1000, "timeout 0"), (3000, "load 200")])
def test_a_request_times_out_by_the_sessions_clock(timeout, outcome):
    page = f"""<script>const request = new XMLHttpRequest(); request.open("GET", "/slow"); request.timeout = {timeout};
        request.onload = request.ontimeout = (event) => console.log(event.type, request.status);
        request.send()</script>"""

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/slow":
            session.clock.sleep(2)
        start_response("200 OK", [("Content-Type", "text/html")])
        return [page.encode() if environ["PATH_INFO"] == "/" else b""]

    with Session(app, scripts=True, context=False) as session:
        session.open("/")
    assert logged(session) == [outcome]


def test_a_file_that_is_chosen_again_is_another_object(visit):
    session = visit("<input id=f type=file onchange='console.log(files[0] === window.last); last = files[0]'>")
    for _ in range(2):
        session.upload("f", {"name": "a.txt"})
    assert logged(session) == ["false", "false"]
