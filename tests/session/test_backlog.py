"""Each dialog and each problem is in exactly one result."""

import pytest

from wci_sim import Session
from wci_sim.spec.results import Dialog

LATER = "<button id=go>Go</button><script>setTimeout(() => { alert('Late'); fetch('/missing') }, 200)</script>"
LATE = Dialog("alert", "Late", None)


def visit(page, **files):
    return Session({"/": page, "/2": "Two", **files}, annotate=True, scripts=True)


def test_an_action_has_its_dialogs_with_their_answers():
    with visit("""<button id=go onclick="confirm('Delete?'); prompt('Why?'); alert('Gone')">Go</button>""") as session:
        assert "dialogs" not in session.open().to_dict()
        assert session.click("go").to_dict()["dialogs"] == [
            {"kind": "confirm", "message": "Delete?", "answer": True},
            {"kind": "prompt", "message": "Why?", "answer": None},
            {"kind": "alert", "message": "Gone", "answer": None},
        ]
        assert "dialogs" not in session.focus("go").to_dict()


def test_each_move_has_its_dialogs():
    with visit("<script>onpageshow = () => { alert('Hello'); setTimeout(alert, 5000, 'Late') }</script>") as session:
        hello = [Dialog("alert", "Hello", None)]
        assert (session.open().dialogs, session.reload().dialogs, session.wait(5).dialogs) == (hello, hello, [LATE])
        assert (session.open("/2").dialogs, session.back().dialogs) == ((), hello)


def test_a_dialog_is_masked_and_a_flood_is_cut():
    page = "<input id=pw type=password oninput='for (let i = 0; i < 99; i++) prompt(i + ` ${this.value}`)'>"
    with visit(page) as session:
        session.open()
        session.scripts.prompt_answer = "tr0ub4dor&3"
        dialogs = session.fill("pw", "tr0ub4dor&3").dialogs
        assert (len(dialogs), dialogs[-1]) == (20, Dialog("prompt", "98 ********", "********"))


@pytest.mark.parametrize("reason", ["rate limit", "clock"])
def test_what_happens_during_a_view_is_in_the_next_result(reason):
    with visit(LATER, **{"/wci.txt": "Rate-Limit-Distil: 1"}) as session:
        session.open()
        if reason == "clock":
            session.clock.sleep(1)
        else:
            session.distil_outline()
        session.distil_outline()
        with session.fork() as fork:
            for each in session, fork:
                result = each.click("go")
                assert [problem.message for problem in result.problems] == ["GET http://site.test/missing answered 404"]
                assert result.dialogs == [LATE]
                assert each.wait(0).to_dict() == {}
