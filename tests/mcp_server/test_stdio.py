import json
import subprocess
import sys

import pytest

from tests.mcp_server.clients import CORPORA, MODES, SHOP, YES, Human, over_stdio

APP = """
import atexit, os, signal, sqlite3
print("at import")
atexit.register(print, "at exit")
signal.signal(signal.SIGINT, signal.default_int_handler)
database = sqlite3.connect(":memory:")

def app(environ, start_response):
    print("in a request", end="")
    os.write(1, b"below Python")
    if environ["PATH_INFO"] == "/broken":
        raise KeyError("no such order")
    start_response("200 OK", [("Content-Type", "text/html")])
    return [b"<title>%d</title>" % database.execute("select 6 * 7").fetchone()]
"""


@pytest.mark.parametrize("mode", MODES)
def test_the_sdks_client_completes_the_checkout(tmp_path, mode):
    steps = map(json.loads, (CORPORA / "shop-checkout.jsonl").read_text().splitlines())
    *actions, pay = [step for step in steps if "action" in step]
    human = Human(YES)
    with over_stdio(tmp_path, SHOP, "--grant", "Account", human=human, mode=mode) as model:
        assert model.json("open_page", url="/")["site"]["name"] == "Kettle Shop"
        assert actions[0]["nodeId"] in [node["id"] for node in model.json("distil")["nodes"]]
        assert len(model.json("act_sequence", actions=actions)) == len(actions)
        assert human.questions == []
        paid = model.json("act", **pay)
        assert paid["navigation"] == {"method": "POST", "url": "http://site.test/thanks.html", "status": 200}
        assert [result["success"] for result in model.json("history")] == [True] * (len(actions) + 1)
        model.json("open_page", url="/account.html")
        assert model.json("act", nodeId="account", action="click")["success"]
    assert human.questions == [
        "The agent wants to click 'pay' ('Place the order and pay') on 'http://site.test/payment.html'. "
        "http://site.test asks for your consent in the scope 'payment'."
    ]


def test_an_app_keeps_its_thread_and_may_print_or_raise(tmp_path):
    (tmp_path / "noisy.py").write_text(APP)
    with over_stdio(tmp_path, "noisy:app") as model:
        assert "KeyError: 'no such order' (noisy.py:12 in app)" in model.text("open_page", url="/broken", fails=True)
        assert model.json("open_page", url="/")["title"] == "42"
    log = (tmp_path / "stderr.txt").read_text()
    assert all(text in log for text in ("at import", "in a request", "below Python"))


def run(folder, *arguments, before=""):
    command = [sys.executable, "-c", f"{before}from wci_sim.cli import main; main()", "mcp", *arguments]
    return subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=120)


def test_the_server_ends_with_its_input_and_stdout_holds_nothing_of_the_apps(tmp_path):
    (tmp_path / "noisy.py").write_text(APP)
    done = run(tmp_path, "noisy:app")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "at import\nat exit\n")


def test_without_the_extra_the_command_says_how_to_get_it(tmp_path):
    done = run(tmp_path, ".", before="import sys; sys.modules['mcp'] = None; ")
    assert done.returncode == 2
    assert 'pip install ".[mcp]"' in done.stderr
