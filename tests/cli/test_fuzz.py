import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from click.testing import CliRunner

from tests.fuzz.apps import LOGIN, make_shop
from wci_sim.cli import main
from wci_sim.fuzz import example
from wci_sim.session.steps import format_line

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("fuzzed.py").write_text("from tests.fuzz.apps import make_shop\ndef make(): return make_shop('login')")
    Path("login.jsonl").write_text("\n".join(map(format_line, LOGIN)))


@pytest.fixture
def live_url():
    quiet = type("Quiet", (WSGIRequestHandler,), {"log_message": lambda *arguments: None})
    with make_server("127.0.0.1", 0, make_shop("link"), handler_class=quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def python(*arguments, **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1", **variables}
    return subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True, env=environment)


def test_a_finding_is_the_same_in_every_process_and_can_be_run_and_tested():
    command = ["wci_sim", "fuzz", "fuzzed:make()", "--setup", "login.jsonl", "--seed=7", "--examples=10", "--out=out"]
    first, second = (python(*command, PYTHONHASHSEED=seed) for seed in "12")
    assert (first.returncode, first.stdout) == (1, second.stdout)
    assert first.stderr.splitlines()[1:] == [f"wci-sim: wrote the steps and the tests to out{os.sep}"]
    written = sorted(str(path) for path in Path().rglob("*") if path.is_file())
    assert written == ["fuzzed.py", "login.jsonl", "out/fault-1.jsonl", "out/test_faults.py"]
    assert "hunter2" not in first.stdout + "".join(path.read_text() for path in Path("out").iterdir())

    run = cli("run", "fuzzed:make()", "out/fault-1.jsonl", "--password", "password=hunter2-hunter2")
    assert (run.exit_code, "fault: POST http://site.test/stock answered 500" in run.stdout) == (1, True)
    test = python("pytest", "out", WCI_SIM_PASSWORD_PASSWORD="hunter2-hunter2")
    assert "AssertionError: POST http://site.test/stock answered 500" in test.stdout


def test_earlier_findings_are_not_written_over():
    for page in ("<p data-wci-id=a data-wci-state=x>", "<p data-wci-id=b data-wci-state=x>"):
        Path("page.html").write_text(page)
        assert cli("fuzz", "page.html", "--examples", 1, "--out", "out").exit_code == 1
    assert ['\\"a\\"' in path.read_text() for path in sorted(Path("out").glob("*.jsonl"))] == [True, False]


def test_a_sound_site_exits_0():
    result = cli("fuzz", ROOT / "corpora" / "shop", "--examples", 5)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.startswith("No fault in 5 examples")


def test_missing_options_are_pointed_out_once():
    Path("page.html").write_text("<button>Go</button><script>1</script>")
    result = cli("fuzz", "page.html", "--examples", 3)
    assert (result.stderr.count("add --annotate"), result.stderr.count("add --scripts")) == (1, 1)
    assert (result.exit_code, "no action could be taken" in result.stderr) == (2, True)


def test_an_uncaught_script_error_is_a_finding():
    pytest.importorskip("deno")
    Path("page.html").write_text('<button data-wci-id=go onclick="null.x">Go</button>')
    result = cli("fuzz", "page.html", "--scripts", "--examples", 2)
    assert result.stdout.startswith("Fault 1 (script-error)")
    assert "scripts=True" in result.stdout


def test_a_finding_leaves_out_the_credentials_of_an_init_script_and_its_test_gets_them_back():
    pytest.importorskip("deno")
    Path("init.js").write_text("localStorage.setItem('token', 'hunter2-hunter2-99')")
    Path("page.html").write_text('<button data-wci-id=go onclick="localStorage.token.length == 18 && null.x">Go')
    result = cli("fuzz", "page.html", "--scripts", "--init-script=init.js", "--examples=1", "--steps=2", "--out=out")
    assert "hunter2" not in result.output + "".join(path.read_text() for path in Path("out").iterdir())
    assert "set WCI_SIM_PASSWORD_TOKEN" in result.stdout
    assert "Uncaught TypeError" in python("pytest", "out", WCI_SIM_PASSWORD_TOKEN="hunter2-hunter2-99").stdout


def test_a_loopback_site_is_fuzzed(live_url):
    result = cli("fuzz", live_url, "--examples", 10)
    assert f"GET {live_url}/products/5, which answered 404" in result.stdout


def test_a_site_elsewhere_needs_consent(live_url, monkeypatch):
    monkeypatch.setattr(example, "is_loopback", lambda origin: False)
    refused = cli("fuzz", live_url)
    assert (refused.exit_code, "--allow-remote" in refused.stderr) == (2, True)
    assert "1 example and" in cli("fuzz", live_url, "--allow-remote", "--examples", 1).stdout


def test_which_origins_are_loopback():
    hosts = ["localhost:8000", "127.0.0.1", "[::1]:80", "127.0.0.1.example.test", "localhost.test", "192.0.2.1"]
    assert [example.is_loopback(f"http://{host}") for host in hosts] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "no such file"),
        (".", "answered 404"),
        ("fuzzed:make", "call it first"),
        ("fuzzed:make() --setup nowhere", "cannot read nowhere"),
        ("fuzzed:make() --out login.jsonl/x", "cannot make the folder"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    result = cli("fuzz", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_a_recorded_login_that_now_fails_is_an_error():
    Path("guarded.py").write_text(
        "from flask import Flask, redirect, request\napp = Flask(__name__)\n"
        "FORM = '<form method=post><input data-wci-id=pw name=pw type=password></form>'\n"
        "home = lambda: redirect('/in') if request.form.get('pw') == 'right' else FORM\n"
        "app.add_url_rule('/', 'home', home, methods=['GET', 'POST'])\n"
        "app.add_url_rule('/in', 'in', lambda: '<p data-wci-id=hello>Hello')"
    )
    steps = [
        {"nodeId": "pw", "action": "fill", "value": "{{password:pw}}"},
        {"nodeId": "pw", "action": "submit", "outcome": {"url": "/in", "status": 200}},
    ]
    Path("login.jsonl").write_text("\n".join(map(format_line, steps)))
    command = ("fuzz", "guarded:app", "--examples", 2, "--setup", "login.jsonl", "--password")
    assert cli(*command, "pw=right").exit_code == 0
    result = cli(*command, "pw=wrong")
    assert result.exit_code == 2
    assert "login.jsonl:2: this set-up step led to http://site.test/ (200)" in result.stderr


def test_workers_share_the_examples_and_report_a_fault_once():
    Path("page.html").write_text("<a data-wci-id=old href=/gone>Old</a>")
    result = cli("fuzz", "page.html", "--examples", 3, "--workers", 2)
    assert (result.exit_code, "1 fault in 3 examples" in result.stdout) == (1, True)


def test_a_fault_is_told_of_at_once_and_ctrl_c_gives_a_report():
    Path("page.html").write_text("<a data-wci-id=old href=/gone>Old</a>")
    command = [sys.executable, "-m", "wci_sim", "fuzz", "page.html", "--seconds", "600"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": {**os.environ, "PYTHONPATH": str(ROOT)}}
    with subprocess.Popen(
        command, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        news = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        report, notes = process.communicate()
    assert news.startswith("wci-sim: found (broken-link)")
    assert (process.returncode, report.startswith("Fault 1"), "Ctrl-C" in notes) == (1, True, True)


def test_the_test_of_an_invariant_runs_as_it_is_written():
    Path("rules.py").write_text("def stays_home(session): return 'cart' not in session.url")
    result = cli("fuzz", "fuzzed:make()", "--invariant", "rules:stays_home", "--examples", 2, "--out", "out")
    assert result.stdout.startswith("Fault 1 (invariant)")
    assert "AssertionError: stays_home does not hold" in python("pytest", "out").stdout
