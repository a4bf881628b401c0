import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import deno
import pytest

from tests.scripts.helpers import logged, text_of
from wci_sim.scripts import engine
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


def test_pages_go_on_when_someone_kills_the_engine(visit):
    session = visit(COUNTER)
    count_to(session, 2)
    for process in engine._pool.processes:
        process._popen.kill()
    assert (count_to(session, 1), session.scripts.errors) == ("3", [])


def test_a_library_goes_to_the_engine_once(visit, monkeypatch):
    files = {"/library.js": f"console.log('{'long ' * 1000}'.length)"}
    page = "<script src=/library.js></script><script type=module src=/library.js></script><b id=b onclick=0></b>"
    visit(page, files)
    sent, write = [], engine._Process.write
    monkeypatch.setattr(engine._Process, "write", lambda *given: (sent.extend(given[0]._unsent), write(*given)))
    session = visit(page, files)
    assert logged(session) == ["5000", "5000"]
    assert sent
    assert b"long long" not in b"".join(sent)
    engine.end_processes()
    assert (session.click("b").success, session.scripts.errors) == (True, [])


@pytest.mark.parametrize(
    "text", ["'import(1)'", "`import(1)`", "String.raw`import(1)`", "/import(1)/.source", "/* import(1) */ 'import(1)'"]
)
def test_only_a_real_import_is_taken_for_one(visit, text):
    code = f"console.log({text}, (await import('/a.js')).a, {{ import: (x) => x }}.import(2))"
    session = visit(f"<script type=module>{code}</script>", {"/a.js": "export const a = 1"})
    assert (logged(session), session.scripts.errors) == (["import(1) 1 2"], [])


PROGRAM = """
import signal, sys
from wci_sim import Session
from wci_sim.scripts import engine

signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts out ignoring it.
session = Session({"/": f"<b data-wci-id=b onclick='{sys.argv[1]}'></b><script>0</script>"}, scripts=True)
session.open("/")
print(*(each._popen.pid for each in engine._pool.processes), flush=True)
session.click("b")
print(*(each.text for each in session.scripts.console))
"""


def start_program(code, **options):
    command = [sys.executable, "-c", PROGRAM, code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options)


def test_the_host_s_settings_change_nothing_and_its_folders_stay_empty(tmp_path):
    code = "console.log(new Date(0).toString(), 1234.5.toLocaleString(), [...`zäa`].sort(Intl.Collator().compare) + ``)"
    folders = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "DENO_DIR"), str(tmp_path))
    settings = os.environ | folders | {"TZ": "Asia/Tokyo", "LANGUAGE": "sv", "LANG": "sv_SE.UTF-8"}
    with start_program(code, env=settings, cwd=tmp_path) as program:
        said = program.stdout.readlines()[1]
    assert said == "Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time) 1,234.5 a,ä,z\n"
    assert [*tmp_path.iterdir(), *engine._HERE.glob(".*")] == []


def test_the_engine_is_found_where_pip_install_target_puts_it(tmp_path):
    shutil.copytree(Path(deno.__file__).parent, tmp_path / "deno")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/deno").symlink_to(engine.find_program())
    (info := tmp_path / "deno-2.9.9.dist-info").mkdir()
    (info / "METADATA").write_text("Name: deno\nVersion: 2.9.9\n")
    (info / "RECORD").write_text("../../bin/deno,,\n")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with start_program("console.log(`ran`)", env=os.environ | {"PYTHONPATH": path}) as program:
        assert program.stdout.readlines()[1] == "ran\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_an_engine_that_cannot_start_is_not_the_page_s_fault():
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30)){PROGRAM}"
    said = subprocess.run([sys.executable, "-c", limited, "0"], capture_output=True, text=True).stderr
    assert re.search("UsageError: the JavaScript engine could not start.*ulimit -v", said.splitlines()[-1])


def is_running(pid):
    """One whose parent has died may stay a zombie."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(
    ("code", "ending"), [("0", None), ("for (;;);", "SIGINT"), ("for (;;) document.cookie", "SIGKILL")]
)
def test_the_engine_ends_with_its_program(code, ending):
    with start_program(code) as program:
        pid = program.stdout.readline().strip()
        if ending:
            assert is_running(pid)
            program.send_signal(getattr(signal, ending))
        program.stdout.read()
    assert any(not is_running(pid) or time.sleep(0.1) for _ in range(200))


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
    session.fork()
    for _ in range(20):
        session.click("add")
    assert len(session.document.observer(Realm).calls.remote.objects) < 600
    for each in (session.fork(), session):
        each.click("show")
        assert (logged(each), each.scripts.errors) == (["mine", "heard"], [])
