import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scripts.helpers import logged, text_of
from wci_sim.scripts.realm import Realm

COUNTER = """<button id=add></button><p id=total></p><script>
    let count = 0;
    add.onclick = async () => { await 0; total.textContent = ++count };
</script>"""


def count_to(session, end):
    for _ in range(end):
        session.click("add")
    return text_of(session, "total")


def test_sessions_run_side_by_side_in_threads(visit):
    sessions = [visit(COUNTER) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count_to, sessions, (30, 31, 32))) == ["30", "31", "32"]


def test_one_page_s_promise_jobs_wait_while_another_page_runs(visit):
    first, second = visit(COUNTER), visit(COUNTER)
    first.on("#add", "click", lambda event: count_to(second, 2))
    assert (count_to(first, 2), text_of(second, "total")) == ("2", "4")


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs os.fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_goes_on_alone(visit):
    session, processes = visit(COUNTER), multiprocessing.get_context("fork")
    count_to(session, 1)
    totals = processes.SimpleQueue()
    child = processes.Process(target=lambda: totals.put(count_to(session, 10)))
    child.start()
    child.join(30)
    assert child.exitcode == 0
    assert (totals.get(), count_to(session, 1)) == ("11", "2")


def test_a_stack_trace_leads_nowhere(visit):
    session = visit("""<script>
        const plain = new Error().stack;
        Error.prepareStackTrace = (_, frames) => frames;
        const [frame] = new Error().stack;
        console.log(plain.includes("file:"), typeof frame.getFileName.constructor?.("return this")?.().Deno);
    </script>""")
    assert logged(session) == ["false undefined"]


def test_every_clock_is_the_session_s(visit):
    session = visit("""<script>
        const show = new Intl.DateTimeFormat("de", { timeZone: "Asia/Tokyo", dateStyle: "short", timeStyle: "short" });
        console.log(show.format(), Temporal.Now.plainDateISO().toString(), (1234.5).toLocaleString());
    </script>""")
    assert logged(session) == ["01.01.26, 09:00 2026-01-01 1,234.5"]


def test_dead_nodes_are_freed_and_those_that_a_script_can_reach_are_not(visit):
    session = visit("""<button id=add></button><ul id=list></ul><b id=show></b><script>
        const kept = document.createElement("p").appendChild(document.createElement("i"));
        kept.parentNode.appendChild(document.createElement("u")).addEventListener("ask", () => console.log("heard"));
        kept.parentNode.own = "mine";
        add.onclick = () => list.replaceChildren(...Array.from({ length: 50 }, () => {
            const item = document.createElement("li");
            item.onclick = () => item.remove();
            return item;
        }));
        show.onclick = () => { console.log(kept.parentNode.own); kept.nextSibling.dispatchEvent(new Event("ask")) };
    </script>""")
    for _ in range(20):
        session.click("add")
    assert len(session.document.observer(Realm).calls.handles.objects) < 500
    for each in (session.fork(), session):
        each.click("show")
        assert (logged(each), each.scripts.errors) == (["mine", "heard"], [])
