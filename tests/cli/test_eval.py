import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.tasks.examples import NAME
from wci_sim.cli import main


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("own_agents.py").write_text("def idle(messages): pass\ndef broken(messages): 1 / 0\ndef make(): return idle")


def cli(line):
    return CliRunner().invoke(main, f"eval {NAME}:tasks --workers 1 --seeds 2 {line}".split(), catch_exceptions=False)


def test_a_finished_run_is_used_again_only_where_its_folder_is_named():
    first, second, named = (cli(f"--agent {NAME}:solver {more}") for more in ("", "", "--out eval-1"))
    assert (first.exit_code, first.stdout) == (0, second.stdout)
    assert "all tasks 4/4 100% (51.0% to 100%)" in " ".join(first.stdout.split())
    assert ("eval-2" in second.stderr, "already held" in second.stderr) == (True, False)
    assert "already held 4 episodes" in named.stderr
    assert (named.exit_code, cli(f"--agent {NAME}:solver --out eval-1 --min-success 1").exit_code) == (0, 2)


def test_errors_and_too_few_successes_exit_1():
    assert cli("--agent own_agents:make()").exit_code == 0
    assert cli("--agent own_agents:idle --min-success 0.5").exit_code == 1
    result = cli("--agent own_agents:broken")
    assert (result.exit_code, "error in 4 episodes: ZeroDivisionError" in result.stderr) == (1, True)


def test_bad_input_gets_one_line():
    result = cli("--agent own_agents:none")
    assert (result.exit_code, result.stderr) == (2, "wci-sim: error: own_agents has nothing named none\n")


def test_an_agent_that_cannot_be_made_gets_one_line():
    Path("keyless.py").write_text("class Agent:\n    def __init__(self): raise KeyError('API_KEY')")
    result = cli("--agent keyless:Agent")
    assert (result.exit_code, "failed: KeyError: 'API_KEY' (keyless.py:2" in result.stderr) == (2, True)
