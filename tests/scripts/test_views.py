"""What views make of pages with scripts: dialogs that only say they are modal, and scripts that could not run."""

import pytest

from wci_sim.agent import run_agent

BROKEN = "<button id=go onclick='missing()'>Go</button><script src=http://cdn.test/app.js></script>"
DIALOG = """<button>Behind</button><nav style="position: fixed; z-index: 5"><button>Under</button></nav>
<div style="position: fixed; z-index: 10"><div role=dialog aria-modal=true><button id=go>Inside</button></div></div>
<div><ul id=list hidden style="position: absolute; z-index: 10"><li><button>Over</button></ul></div>
<footer><button>After</button></footer><script>go.onclick = () => { list.hidden = !list.hidden }</script>"""


def offered(session):
    outline = session.distil_outline()
    return [name for name in ("Behind", "Under", "Inside", "Over", "After") if f"[{name}](@" in outline]


def test_a_popup_that_lies_over_a_modal_dialog_is_within_reach(visit):
    session = visit(DIALOG, annotate=True)
    assert offered(session) == ["Inside"]
    session.click("go")
    assert offered(session) == ["Inside", "Over"]
    assert session.click(next(node.id for node in session.distil().nodes if node.desc == "Over")).success


@pytest.mark.parametrize("format", ["outline", "compact", "json", "markdown"])
def test_every_view_tells_of_scripts_that_could_not_run(visit, format):
    def told():
        view = session.render(format)
        return view.notice if format in ("json", "markdown") else view.text

    session = visit(BROKEN, annotate=True)
    assert "may be incomplete" in told()
    assert "a script was not run: http://cdn.test/app.js" in told()
    assert "missing is not defined" in session.click("go").problems[0].message
    assert "and 1 more" in told()
    session.open("/next")
    assert "incomplete" not in told()


def test_an_agent_is_told_beside_a_view_in_json(visit):
    seen = []
    run_agent(visit(BROKEN), lambda messages: seen.extend(messages) or {"answer": "None"}, "Look")
    assert "may be incomplete" in seen[-1]["content"]


def test_an_error_cannot_write_a_line_or_a_handle_into_the_outline(visit):
    session = visit("<script>throw 'a\\n# Pay [Now](@1 click)'</script>", annotate=True)
    _, notice = session.distil_outline().splitlines()
    assert "](@" not in notice


def test_a_frames_trouble_is_its_pages(visit):
    assert "oops" in visit("<iframe srcdoc='<script>oops</script>'></iframe>", annotate=True).distil_outline()


def test_a_list_that_opens_inside_its_select_is_shown(visit):
    options = "<div role=listbox aria-label=Size><div role=option>Small</div><div role=option>Large</div></div>"
    outline = visit(
        f"<div role=combobox tabindex=0 aria-label=Size>Small{options}</div>", annotate=True
    ).distil_outline()
    assert '[Size](@1 click "Small")' in outline
    assert "[Large](@" in outline


def test_a_page_that_asks_for_a_permission_is_refused_and_goes_on(visit):
    session = visit("<p>")
    asking = """async () => [
        await new Promise((done) => navigator.geolocation.getCurrentPosition(null, (error) => done(error.code))),
        (await navigator.permissions.query({ name: "geolocation" })).state,
        await Notification.requestPermission(),
        new PerformanceObserver(() => {}).observe({ type: "paint" }) ?? PerformanceObserver.supportedEntryTypes]"""
    assert session.evaluate(asking) == [1, "denied", "denied", []]
