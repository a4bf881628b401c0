import random
import sys
from functools import partial

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from tests.tasks.examples import move, read, start
from wci_sim import Session, WciError, run_agent, tasks
from wci_sim.tasks import Task, TaskEnv, evaluate

CLICK = '{"nodeId": "next", "action": "click"}'


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checks_pass():
    spec = gymnasium.envs.registration.EnvSpec("Read-v0", partial(TaskEnv, read))
    check_env(gymnasium.make(spec).unwrapped)


def test_an_episode_is_that_of_run_agent():
    env = TaskEnv(move)
    observation, info = env.reset(seed=3)
    assert ("Go on (3)." in observation, "予約 3" in observation, info["seed"]) == (True, True, 3)
    assert env.step(CLICK)[1:4] == (0, False, False)
    *outcome, info = env.step('{"answer": "there"}')[1:]
    assert (outcome, info["is_success"]) == ([1, True, False], True)
    moves = iter([CLICK, '{"answer": "there"}'])
    assert env.episode.transcript == run_agent(start(3), lambda messages: next(moves), "Go on (3).", text_moves=True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(CLICK)


def test_the_step_limit_truncates():
    env = TaskEnv(read, max_steps=1)
    env.reset()
    observation, *outcome, _ = env.step("no move")
    assert ("VALIDATION_FAILED" in observation, outcome) == (True, [0, False, True])


@pytest.mark.parametrize(
    "vector", [gymnasium.vector.SyncVectorEnv, partial(gymnasium.vector.AsyncVectorEnv, context="spawn")]
)
def test_vector_environments(vector):
    envs = vector([partial(TaskEnv, read)] * 2)
    try:
        first, _ = envs.reset(seed=[4, 5])
        second, rewards, ended, _, _ = envs.step(('{"answer": "4"}', CLICK))
        _, _, _, _, info = envs.step(envs.action_space.sample())
    finally:
        envs.close()
    assert first == tuple(TaskEnv(read).reset(seed=seed)[0] for seed in (4, 5))
    assert ("Done" in second[1], list(rewards), list(ended)) == (True, [1, 0], [True, False])
    assert list(info["_seed"]) == [True, False]


def test_without_gymnasium_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(WciError, match=r"\[gym\]"):
        _ = tasks.TaskEnv


def test_an_episode_draws_what_it_does_in_evaluate_and_leaves_the_programs_random_alone():
    def app(environ, start):
        start("200 OK", [("Content-Type", "text/html")])
        return [f"<p data-wci-id=n>{random.random()}".encode()]

    def agent(messages):
        views.append(messages[1]["content"])
        return {"reload": True}

    task, views = Task("draw", "Look.", lambda seed: Session(app), lambda session, answer: random.random()), []
    score = evaluate(task, agent, seeds=[3], max_steps=2).episodes[0].score
    state, envs = random.getstate(), [TaskEnv(task, render_mode="ansi", max_steps=2) for _ in range(2)]
    assert [env.reset(seed=3) and env.render() for env in envs] == [views[0]] * 2
    assert [env.step('{"reload": true}') and env.render() for env in envs] == [views[1]] * 2
    assert [env.step('{"reload": true}')[1] for env in envs] == [score] * 2
    assert random.getstate() == state


def test_it_offers_no_picture_and_no_array():
    env = TaskEnv(read, render_mode=None)
    env.reset()
    assert (env.render(), env.observation_space.is_np_flattenable) == (None, False)
    with pytest.raises(WciError, match="never painted"):
        TaskEnv(read, render_mode="rgb_array")


def test_the_observation_says_how_to_write_a_move_and_thoughts_may_come_first():
    env = TaskEnv(move)
    observation, _ = env.reset(seed=0)
    assert ('{"answer": ' in observation, "wci_dispatch" in observation) == (True, False)
    assert "You wrote: Onward" in env.step(f"<think>Onward</think>\n```json\n{CLICK}\n```")[0]
    assert env.step('Done.\n{"answer": "there"}')[1:3] == (1, True)
