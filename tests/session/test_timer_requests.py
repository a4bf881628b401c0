"""What timers do between two steps is recorded, and compared."""

import pytest

from tests.session.recordings import diff, taking_posts
from wci_sim import Session
from wci_sim.clock import RealClock, VirtualClock
from wci_sim.session import replaying


class FakeRealClock(RealClock):
    """It counts as real, but moves only when something sleeps on it."""

    time = 1_800_000_000.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


def site(code):
    post = "post = (body, path = '/api') => fetch(path, {method: 'POST', body})"
    return taking_posts(f'<script>{post}</script><button data-wci-id=go onclick="{code}">Go</button><p data-wci-id=p>')


def thinking(code, clock):
    """The trace of an agent that takes a second over each step."""
    with Session(site(code), scripts=True, clock=clock) as session:
        session.open()
        for node in ("go", "p", "p", "p"):
            session.click(node)
            session.clock.sleep(1)
            session.distil_outline()
        return list(session.trace)


@pytest.fixture(autouse=True)
def fewer_polls(monkeypatch):
    monkeypatch.setattr(replaying, "_POLL_SECONDS", 0.1)


@pytest.mark.parametrize("clock", [FakeRealClock, VirtualClock])
@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("setTimeout(post, 2500, 'a')", "setTimeout(post, 2500, 'b')", "+ sent: b"),
        ("setTimeout(post, 2500, 'a')", "", "- requests: POST /api 200"),
        ("setInterval(post, 300, 'a')", "setInterval(post, 300, 'a'); setTimeout(post, 99, 'a', '/')", "+ requests"),
        ("post('buy'); setInterval(post, 300, 'a')", "post('buy'); post('buy'); setInterval(post, 300, 'a')", "+ sent"),
        ("setTimeout(() => this.after('Saved'), 1500)", "setTimeout(() => this.after('Lost'), 1500)", "+ text"),
    ],
)
def test_a_change_is_noticed(clock, old, new, sign):
    steps = thinking(old, clock())
    assert not diff(steps, site(old), scripts=True, clock=clock())
    assert any(line.startswith(sign) for line in diff(steps, site(new), scripts=True, clock=clock()))


def test_on_a_real_clock_timers_may_fire_more_often_and_in_another_order():
    code = "setInterval(post, 900, 'a'); setInterval(post, 200, 'b', '/'); setTimeout(() => this.after('Done'), 3500)"
    assert not diff(thinking(code, FakeRealClock()), site(code), scripts=True, clock=FakeRealClock())


def test_on_a_real_clock_a_timer_may_fire_within_the_step():
    work = "() => { post('a'); this.after('Saved') }"
    steps = thinking(f"setTimeout({work}, 5)", FakeRealClock())
    assert not diff(steps, site(f"setTimeout({work})"), scripts=True, clock=FakeRealClock())


def test_a_view_from_within_an_action_is_no_step():
    with Session(site("this.after('Done')"), scripts=True, clock=FakeRealClock()) as session:
        session.open()
        session.on("body", "click", lambda event: session.distil_outline())
        session.clock.sleep(1)
        session.click("go")
    assert [step["outcome"]["page"]["text"] for step in session.trace] == [["Go"], ["Go Done"]]


def test_the_time_that_an_action_takes_is_no_idle_time():
    page = """<p onmousedown="setTimeout(() => this.append('!'), 150)" draggable=false>Card</p><p onmouseup=0>Bin"""
    with Session({"/": page}, annotate=True, scripts=True) as session:
        session.open()
        start = session.clock.now()
        session.get_by_text("Card").drag(session.get_by_text("Bin"))
        session.distil_outline()
    assert session.clock.now() > start
    assert len(list(session.trace)) == 2
