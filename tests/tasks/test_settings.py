"""Which changes keep a run from being resumed."""

import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.tasks.examples import read
from wci_sim import WciError
from wci_sim.tasks import evaluate


@dataclass(slots=True)
class Settings:
    model: object


class Agent:
    def __init__(self, settings):
        self.settings, self.calls = settings, []

    def __call__(self, messages):
        self.calls.append(messages)


def ask(messages, settings):
    return None


def interrupt(progress):
    raise KeyboardInterrupt


def interrupted(task, agent, out):
    with pytest.raises(KeyboardInterrupt):
        evaluate(task, agent, out, seeds=3, progress=interrupt)


def holding_itself(model):
    settings = {"model": model}
    settings["all"] = settings
    return settings


@pytest.mark.parametrize(
    "settings",
    [
        lambda model: {"model": model},
        lambda model: {} if model == "large" else {"temperature": 1},
        lambda model: {"a": [{"b": ({"c": [{model, "x"}]},)}]},
        lambda model: SimpleNamespace(weights=Path(model)),
        Settings,
        holding_itself,
    ],
)
@pytest.mark.parametrize(
    "contest",
    [
        lambda settings: (read, Agent(settings)),
        lambda settings: (read, Agent(settings).__call__),
        lambda settings: (read, partial(ask, settings=settings)),
        lambda settings: (read, lambda messages: ask(messages, settings)),
        lambda settings: (replace(read, check=lambda session, answer: bool(settings)), Agent(None)),
    ],
)
def test_a_run_resumes_only_with_the_same_settings(tmp_path, settings, contest):
    interrupted(*contest(settings("large")), tmp_path)
    with pytest.raises(WciError, match="other settings"):
        evaluate(*contest(settings("small")), tmp_path, seeds=3)
    assert evaluate(*contest(settings("large")), tmp_path, seeds=3).overall.episodes == 3


def test_what_an_agent_gathers_as_it_plays_is_no_setting(tmp_path):
    agent, restarted = Agent({"a": 1, "b": 2}), Agent({"b": 2, "a": 1})
    interrupted(read, agent, tmp_path)
    interrupted(read, agent, tmp_path)
    evaluate(read, restarted, tmp_path, seeds=3)
    assert (len(agent.calls), len(restarted.calls)) == (2, 1)


def test_a_run_that_stored_no_settings_takes_those_that_resume_it(tmp_path):
    interrupted(read, Agent({"model": "large"}), tmp_path)
    run = json.loads((tmp_path / "run.json").read_text())
    del run["settings"]
    (tmp_path / "run.json").write_text(json.dumps(run))
    interrupted(read, Agent({"model": "large"}), tmp_path)
    with pytest.raises(WciError, match="other settings"):
        evaluate(read, Agent({"model": "small"}), tmp_path, seeds=3)
