import pytest

from wci_sim import DivergenceError, Session, UsageError, WaitError, replay
from wci_sim.clock import START

PAGE = """<h1>Order</h1><p hidden>Saved</p><input value=Saved>
<script>setTimeout(() => document.body.append('{}'), 1500)</script>"""


def opened(page, **options):
    session = Session({"/": page, "/next": "Moved on"}, **options)
    session.open("/")
    return session


def test_it_stops_as_soon_as_the_text_is_shown():
    with opened(PAGE.format("All  SAVED now"), scripts=True) as session:
        session.wait_for("order")
        assert session.clock.now() == START
        session.wait_for("all saved")
        assert session.clock.now() == START + 1.5


def test_it_raises_and_shows_the_page():
    with opened(PAGE.format("Failed"), scripts=True) as session:
        with pytest.raises(WaitError, match=r'(?s)"Saved" did not appear within 2 seconds.*Order.*Failed'):
            session.wait_for("Saved", timeout=2)
        assert session.clock.now() == START + 2


def test_it_reads_buttons_and_rows():
    page = "<input type=submit value=Send><input type=reset value=Undo hidden><table><tr><td>Lamp<td>2 kg</table>"
    with opened(page, annotate=True) as session:
        session.wait_for("send")
        session.wait_for("Lamp 2 kg")
        with pytest.raises(WaitError):
            session.wait_for("Undo")


def test_it_follows_a_refresh_without_scripts():
    with opened("<meta http-equiv=refresh content='3; url=/next'>") as session:
        session.wait_for("Moved on")
        assert session.clock.now() == START + 3


def test_it_is_a_step_that_replays():
    with opened(PAGE.format("Saved"), scripts=True) as session:
        session.wait_for("Saved", timeout=2)
    assert '{"wait_for": "Saved", "timeout": 2' in session.trace.to_jsonl()
    replay(session.trace, {"/": PAGE.format("Saved")})
    with pytest.raises(DivergenceError):
        replay(session.trace, {"/": PAGE.format("Failed")})


@pytest.mark.parametrize(
    "step", [{"wait_for": 5}, {"wait_for": " "}, {"wait_for": "a", "timeout": -1}, {"wait_for": "a", "timeout": "2"}]
)
def test_a_bad_wait_is_refused(step):
    with opened("a") as session, pytest.raises(UsageError):
        session.wait_for(step["wait_for"], timeout=step.get("timeout", 1))
    with pytest.raises(UsageError, match="steps:1"):
        replay([step], {"/": "a"})
