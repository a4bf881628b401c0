import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from wci_sim.cli import main

WEAK = "\n<button data-wci-id=go data-wci-role=action data-wci-desc=Go data-wci-mine>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.html").write_text(WEAK)


def validate(*arguments, stdin=None):
    return CliRunner().invoke(main, ["validate", *arguments], input=stdin, catch_exceptions=False)


def test_warnings_fail_only_when_strict():
    result = validate("page.html")
    assert result.exit_code == 0
    assert result.stdout.startswith("page.html:2: warning: data-wci-desc has only 2 of at least 10 characters [weak-")
    assert result.stderr == "wci-sim: 0 errors, 2 warnings and 0 info in 1 file\n"
    assert validate("page.html", "--strict").exit_code == 1
    result = validate(".", "--strict", "--ignore", "weak-desc,missing-desc", "--allow-attr", "data-wci-mine")
    assert (result.exit_code, result.stdout) == (0, "")


def test_json_from_standard_input():
    result = validate("-", "--format", "json", stdin=WEAK.replace("=action", "=button"))
    report = json.loads(result.stdout)
    assert (result.exit_code, report["valid"], report["counts"]["error"]) == (1, False, 1)
    expected = {"file": "<stdin>", "line": 2, "level": "error", "rule": "invalid-role", "nodeId": "go"}
    assert expected.items() < report["findings"][0].items()


def test_page_text_and_file_names_stay_text():
    Path("a,b%.html").write_text(
        '<p data-wci-id=p data-wci-desc="A paragraph" data-wci-role="&#10;::stop-commands::x&#13;%0A\x1b[2J##[error]">'
    )
    [line] = validate("a,*", "--format", "github").stdout.splitlines()
    assert line.startswith(r"::error file=a%2Cb%25.html,line=1,title=invalid-role::'\n::stop-commands::x\r%250A\x1b")
    text = validate("a,*").stdout
    assert len(text.splitlines()) == 2
    assert "\x1b" not in text
    assert "##[" not in text


@pytest.mark.parametrize("arguments", [["nothing/*.html"], ["page.html", "--ignore", "all"]])
def test_bad_usage_is_one_line(arguments):
    result = validate(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
