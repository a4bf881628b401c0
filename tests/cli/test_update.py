import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from wci_sim import DivergenceError, Session, UsageError, replay
from wci_sim.cli import main

PAGE = """<h1>Shop</h1><p>Open since <span class=age>3 days</span>, for all</p><a href=cart.html>Cart</a><p>Last words
<footer><a href=/about data-wci-id=about>About</a></footer>"""


@pytest.fixture(params=[False, True])
def shop(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    Path("site/index.html").write_text(PAGE)
    Path("site/cart.html").write_text("<label>Code <input type=password></label>")
    with Session("site", annotate=request.param) as session:
        session.open("/")
        session.get_by_role("link", name="Cart").click()
        session.get_by_label("Code").fill("hunter22")
        session.trace.save("trace.jsonl", ignore=["Visitor .*"])
    for name in ("CODE", "CODE_FIELD"):
        monkeypatch.setenv(f"WCI_SIM_PASSWORD_{name}", "hunter22")


def run(*options):
    result = CliRunner().invoke(main, ["run", "site", "trace.jsonl", *options])
    return result.exit_code, result.output


def change(old, new):
    page = Path("site/index.html")
    page.write_text(page.read_text().replace(old, new))


@pytest.mark.usefixtures("shop")
def test_an_update_shows_what_changed_and_is_then_what_replay_expects():
    change("</footer>", " <a href=/jobs>Jobs</a></footer>")
    assert run()[0] == 1
    status, output = run("--update")
    assert status == 0
    assert "+ text: About Jobs" in output
    assert "1 step changed" in output
    assert run()[0] == 0
    text = Path("trace.jsonl").read_text()
    assert "Visitor .*" in text
    assert "hunter22" not in text
    assert "up to date" in run("--update")[1]
    assert Path("trace.jsonl").read_text() == text


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(("old", "new"), [("cart.html", "gone.html"), ("<a href=cart.html>Cart</a>", "")])
def test_a_step_that_now_fails_is_not_recorded(old, new):
    text = Path("trace.jsonl").read_text()
    change(old, new)
    status, output = run("--update")
    assert (status, Path("trace.jsonl").read_text()) == (1, text)
    assert "left as it was" in output


@pytest.mark.usefixtures("shop")
def test_an_ignored_region_may_change_and_nothing_beside_it():
    assert run("--ignore-region", "footer")[0] == 2
    assert run("--update", "--ignore-region", "footer", "--ignore-region", "p > .age")[0] == 0
    change("</footer>", "<p><a href=/jobs data-wci-id=jobs>Jobs</a></footer>")
    change("3 days", "<b>a week</b>")
    assert run()[0] == 0
    assert run("--update")[0] == 0
    change("<p>Last words", "")
    status, output = run()
    assert status == 1
    assert "- text: Last words" in output


def test_a_region_that_a_script_draws_or_a_frame_holds_is_ignored_from_python():
    page = """<button onclick="this.after(Object.assign(document.createElement('i'), {innerText: 'Ad 1'}))">Go</button>
    <iframe src=/in></iframe>"""
    with Session({"/": page, "/in": "Framed <i>Ad 1</i>"}, annotate=True, scripts=True) as session:
        session.trace.ignore_regions("i")
        session.open("/")
        session.get_by_role("button").click()
        with pytest.raises(UsageError, match="before the first step"):
            session.trace.ignore_regions("b")
    replay(session.trace, {"/": page.replace("Ad 1", "Ad 2"), "/in": "Framed <i>Ad 2</i>"})
    with pytest.raises(DivergenceError, match="Framed"):
        replay(session.trace, {"/": page, "/in": "<i>Ad 1</i>"})


@pytest.mark.parametrize("selector", ["body", "*", "p >", "", "a[" * 2 + "!", 5])
def test_a_bad_region_is_refused(selector):
    with pytest.raises(UsageError, match="cannot be ignored"):
        Session({"/": ""}).trace.ignore_regions(selector)


def test_an_update_keeps_the_comments_and_placeholders_that_were_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    Path("site/index.html").write_text("<input data-wci-id=key><input type=password data-wci-id=pw>")
    written = [
        "# Sign in",
        '{"nodeId": "key", "action": "fill", "value": "{{password:api}}"}',
        '{"nodeId": "pw", "action": "fill", "value": "{{password:boss}}"}',
        "# Then the rest",
        '{"open": "/?t={{password:api}}"}',
        '{"forge": {"url": "/", "method": "POST", "fields": {"key": "{{password:api}}"}}}',
        "# The end",
    ]
    Path("trace.jsonl").write_text("\n".join(written))
    passwords = "--password", "api=sesame-1", "--password", "boss=sesame-2"
    assert run("--update", *passwords)[0] == 0
    lines = Path("trace.jsonl").read_text().splitlines()[2:]
    assert [re.sub(', "outcome".*', "}", line) for line in lines] == written
    assert '"key=********"' in lines[-2]
    assert run(*passwords)[0] == 0


@pytest.mark.usefixtures("shop")
def test_playwrights_file_does_not_replace_the_steps():
    assert "would replace the steps" in run("--playwright-trace", "./trace.jsonl")[1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0", "throw 1"),
        ("0", "fetch('/gone')"),
        ("for (i of Array(15)) fetch('/'); fetch('/?z')", "fetch('/?z'); fetch('/gone')"),
    ],
)
def test_a_timer_that_now_fails_is_not_recorded(tmp_path, monkeypatch, old, new):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    Path("site/index.html").write_text(f"<p>Wait</p><script>setTimeout(() => {{ {old} }}, 500)</script>")
    with Session("site", scripts=True) as session:
        session.open("/")
        session.clock.sleep(1)
        session.distil_outline()
        session.trace.save("trace.jsonl")
    change(f" {old} }}", f" {new} }}")
    assert run("--update")[0] == 1
