from tests.scripts.helpers import logged, paths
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
