import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from wci_sim import Session
from wci_sim.cli import main

CORPORA = Path(__file__).parents[2] / "corpora"
PAGE = """<form data-wci-id=form data-wci-role=landmark method=post>
<input data-wci-id=q name=q data-wci-desc="é \x9b2J"><input data-wci-id=pw name=pw type=password></form>"""
FILL = '{"nodeId": "q", "action": "fill", "value": "é"}'
SUBMIT = '{"nodeId": "form", "action": "submit"}'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("page.html").write_text(PAGE, "utf-8")


def cli(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_distil_reads_standard_input_and_keeps_control_characters_from_the_terminal():
    result = cli("distil", "-", "--scope", "form", "--max-nodes", 2, stdin=PAGE.encode())
    assert "\x9b" not in result.stdout
    assert json.loads(result.stdout)["nodes"][1]["desc"] == "é \x9b2J"
    assert result.stderr == "wci-sim: 1 of 3 nodes were cut by --max-nodes\n"


def test_distil_of_a_site_has_its_context():
    assert cli("distil", CORPORA / "shop", "--format", "markdown").stdout.startswith("> **Site:**")


def test_the_demo_checks_out():
    command = [sys.executable, "-m", "wci_sim", "run", CORPORA / "shop", CORPORA / "shop-checkout.jsonl"]
    assert "thanks.html -> 200" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_run_shows_each_outcome_and_request():
    steps = [
        FILL,
        '{"nodeId": "pw", "action": "fill", "value": "hunter2"}',
        '{"nodeId": "qq", "action": "click"}',
        SUBMIT,
    ]
    result = cli("run", "page.html", "-", "--no-stop", stdin="\n".join(steps))
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        'ok   fill q "é"',
        'ok   fill pw "********"',
        "FAIL click qq",
        '     NODE_NOT_FOUND: No node has the id "qq".',
        '     hint: The nearest ids are "q". Use an id from a fresh view.',
        "ok   submit form",
        "     POST http://site.test/page.html -> 200",
        "       q=%C3%A9&pw=********",
    ]
    assert "POST" not in cli("run", "page.html", "-", stdin="\n".join(steps)).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_run_as_json_from_a_file_as_windows_saves_it(encoding):
    Path("steps.jsonl").write_bytes(f'{FILL}\r\n\r\n{{"wait": 2}}\r\n{SUBMIT}\r\n'.encode(encoding))
    records = list(map(json.loads, cli("run", "page.html", "steps.jsonl", "--json").stdout.splitlines()))
    assert [record["success"] for record in records] == [True] * 3
    assert (records[2]["timestamp"], records[2]["requests"][0]["body"]) == ("2026-01-01T00:00:02.000Z", "q=%C3%A9&pw=")


@pytest.mark.parametrize("site", ["cli_app:app", "cli_app:make()"])
def test_run_imports_an_app(site):
    Path("cli_app.py").write_text(
        "import flask\ndef make():\n    app = flask.Flask('x')\n"
        f"    app.route('/')(lambda: {PAGE!a})\n    return app\napp = make()\n"
    )
    assert cli("run", site, "-", stdin=FILL).exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ("distil nowhere.html", "", "cannot read nowhere.html"),
        ("distil page.html --scope cart", "", "unknown scope 'cart': the page has form"),
        ("run nowhere -", FILL, "nowhere"),
        ("run no_module:app -", FILL, "cannot import no_module"),
        ("run page.html nowhere.jsonl", "", "cannot read nowhere.jsonl"),
        ("run page.html -", f"{FILL}\n{{oops", "-:2: not valid JSON"),
        ("run page.html -", "", "holds no steps"),
        ("run page.html - --password hunter2", FILL, "ID=VALUE"),
        ("run page.html -", f"[{FILL}]", "one JSON object"),
        ("run page.html -", '{"nodeId": "q"}', '"action" must be there'),
        ("run page.html -", '{"nodeId": "q", "action": "fill", "vaule": 1}', "'vaule'"),
        ("run page.html -", '{"wait": "2"}', "number of seconds"),
        ("run page.html -", '{"open": "http://elsewhere.test"}', "-:1: http://elsewhere.test/ is outside"),
        ("run page.html -", FILL.encode("cp1252"), "UTF-8"),
        ("run page.html -", "[" * 50_000, "-:1:"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_line(arguments, stdin, cause):
    result = cli(*arguments.split(), stdin=stdin)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def record_login():
    session = Session("page.html", parser="html5lib")
    session.open()
    session.click("nothing")
    session.fill("pw", "hunter2")
    session.submit("form")
    session.trace.save("trace.jsonl")


def test_run_replays_a_trace_with_its_refusals(monkeypatch):
    record_login()
    assert "set WCI_SIM_PASSWORD_PW" in cli("run", "page.html", "trace.jsonl").stderr
    assert cli("run", "page.html", "trace.jsonl", "--password", "pw=hunter2").exit_code == 0
    monkeypatch.setenv("WCI_SIM_PASSWORD_PW", "hunter2")
    assert cli("run", "page.html", "trace.jsonl").exit_code == 0


def test_run_overlooks_what_it_is_told_to():
    record_login()
    Path("page.html").write_text(PAGE + "<p>Visitor 7", "utf-8")
    arguments = ["run", "page.html", "trace.jsonl", "--password", "pw=hunter2"]
    assert [cli(*arguments, *more).exit_code for more in ([], ["--ignore", r"Visitor \d+"])] == [1, 0]


def test_run_stops_at_the_first_divergence():
    record_login()
    Path("page.html").write_text(PAGE.replace("data-wci-id=pw", "data-wci-id=secret"), "utf-8")
    result = cli("run", "page.html", "trace.jsonl", "--password", "pw=hunter2")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[-2:] == ["   - nodes: pw (display)", "   + nodes: secret (display)"]
    assert result.stderr == "wci-sim: trace.jsonl:2: this step went differently (- recorded, + now)\n"
    assert "hunter2" not in result.stdout


@pytest.mark.parametrize(
    ("module", "source", "exit_code", "expected"),
    [
        ("raising", "def app(environ, start):\n    {}['k']", 1, "raised KeyError: 'k' (raising.py:2 in app)"),
        (
            "failing",
            "app = lambda env, start: start('500' if env['PATH_INFO'] == '/' else '404', []) and []",
            1,
            "-> 500",
        ),
        ("unimportable", "1 / 0", 2, "ZeroDivisionError: division by zero (unimportable.py:1 in <module>)"),
        ("misspelt", "def", 2, "SyntaxError"),
    ],
)
def test_run_says_what_the_users_app_raised(module, source, exit_code, expected):
    Path(f"{module}.py").write_text(source)
    result = cli("run", f"{module}:app", "-", stdin=FILL)
    assert (result.exit_code, expected in result.output) == (exit_code, True)


def test_run_points_to_missing_options_once():
    Path("page.html").write_text("<button>Go</button><script>1</script>")
    stderr = cli("run", "page.html", "-", stdin='{"reload": true}').stderr
    assert (stderr.count("add --annotate"), stderr.count("add --scripts")) == (1, 1)


def test_run_shows_script_errors_under_their_step():
    pytest.importorskip("deno")
    Path("page.html").write_text("<button data-wci-id=go onclick=\"throw new Error('no')\">Go</button>")
    arguments, click = ["run", "page.html", "-", "--scripts"], '{"nodeId": "go", "action": "click"}'
    assert cli(*arguments, stdin=click).stdout.splitlines()[1].startswith("     script error: ")
    assert "Error: no" in json.loads(cli(*arguments, "--json", stdin=click).stdout)["scriptErrors"][0]


@pytest.mark.parametrize("name", ["scripted.html", "-"])
def test_distil_runs_the_scripts_of_one_page_when_asked(name):
    pytest.importorskip("deno")
    page = "<p data-wci-id=p></p><script>document.querySelector('p').textContent = location.host; fail()</script>"
    Path("scripted.html").write_text(page)
    result = cli("distil", name, "--scripts", "--base-url", "https://shop.test", stdin=page)
    assert json.loads(result.stdout)["nodes"][0]["desc"] == "shop.test"
    assert "script error" in result.stderr


def test_distil_gives_one_line_for_an_app_that_raises_and_for_an_address_without_a_scheme():
    Path("raising_app.py").write_text("def app(environ, start_response):\n    raise KeyError('cart')\n")
    for page, cause in [("raising_app:app", "KeyError: 'cart' (raising_app.py:2"), ("localhost:8000", "http://")]:
        result = cli("distil", page)
        assert (result.exit_code, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "wci_sim", "distil", "page.html"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "wci-sim: error: cannot write the output: No space left on device\n")


def test_what_an_app_prints_stays_out_of_the_data():
    Path("chatty.py").write_text(
        "from flask import Flask\nprint('importing')\napp = Flask(__name__)\n"
        f"app.add_url_rule('/', 'home', lambda: print('serving') or {PAGE!r})"
    )
    for result in (cli("distil", "chatty:app"), cli("run", "chatty:app", "-", "--json", stdin=FILL)):
        assert json.loads(result.stdout)
        assert "serving" in result.stderr


def test_run_shows_dialogs():
    Path("page.html").write_text("<input data-wci-id=q oninput='alert(`Too long`)'>")
    assert 'dialog: alert("Too long")' in cli("run", "page.html", "-", "--scripts", stdin=FILL).stdout
    printed = cli("run", "page.html", "-", "--scripts", "--json", stdin=FILL).stdout
    assert json.loads(printed)["dialogs"] == [{"kind": "alert", "message": "Too long", "answer": None}]
    Path("page.html").write_text("<script>setTimeout(confirm, 2000, `Sure?`)</script>")
    printed = cli("run", "page.html", "-", "--scripts", stdin='{"wait": 5}').stdout
    assert printed == 'ok   wait 5\n     dialog: confirm("Sure?"), answered true\n'


@pytest.mark.parametrize("command", ["distil", "annotate", "validate"])
def test_a_compressed_page_is_refused(command):
    Path("page.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    result = cli(command, "page.html.gz")
    assert result.exit_code != 0
    assert "compressed" in result.output


def test_a_steps_keys_may_come_in_any_order():
    assert cli("run", "page.html", "-", stdin='{"as_agent": true, "open": "/"}').stdout.startswith("ok   open /\n")
    assert '"origin" takes a URL' in cli("run", "page.html", "-", stdin='{"origin": 5, "grant": "*"}').stderr
