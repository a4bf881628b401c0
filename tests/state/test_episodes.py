"""Episodes of tasks whose sessions have `state`."""

import json
import random
import sqlite3
from contextlib import closing
from functools import cache, partial

import pytest

from tests.state.notes import engine_app, filled_file, on_connection, on_file, shown, wsgi_app
from wci_sim import Session
from wci_sim.tasks import Task, TaskEnv, evaluate

ADD = {"nodeId": "add", "action": "click"}


def add_one(messages):
    return {"answer": "Done."} if "1 2 3" in messages[1]["content"] else ADD


def three_notes(session, answer):
    return shown(session) == [1, 2, 3]


def set_up(app, state):
    session = Session(app, state=state)
    session.open()
    session.click("add")
    return session


@pytest.fixture
def counted(tmp_path):
    """A `start` without a seed, the list of its calls, and a way to the database."""
    execute, calls = on_file(path := filled_file(tmp_path / "notes.db")), []
    return lambda: (calls.append(1), set_up(wsgi_app(execute), path))[1], calls, execute


def test_tasks_that_start_alike_are_set_up_once(counted):
    start, calls, execute = counted
    for each in (start, lambda seed: start()):
        assert evaluate([Task(name, "Add one.", each, three_notes) for name in "ab"], add_one, seeds=3)
    assert (len(calls), execute("select id from note")) == (2, [(1,)])


def test_each_seed_is_set_up_on_the_first_data(counted):
    start, calls, _ = counted

    def seeded(seed):
        assert [seed for _ in "a"]  # An inner scope counts as reading it.
        return start()

    assert evaluate([Task(name, "Add one.", seeded, three_notes) for name in "ab"], add_one, seeds=3)
    assert len(calls) == 3


def test_a_start_that_draws_at_random_gives_each_episode_its_own_sequence(counted):
    start, calls, _ = counted
    drawn = []
    task = Task("a", "", lambda: (random.random(), start())[1], lambda *_: drawn.append(random.random()) is None)
    environment = TaskEnv(task)
    for seed in (0, 1, 0):
        environment.reset(seed=seed)
        environment.step('{"answer": ""}')
    environment.close()
    assert drawn[0] == drawn[2] != drawn[1]
    assert len(calls) == 2


def test_environments_on_one_database_do_not_see_each_other(counted):
    start, calls, execute = counted
    environments = [TaskEnv(Task("a", "Add one.", lambda seed: start(), three_notes)) for _ in range(2)]
    for _ in range(3):
        for each in environments:
            each.reset(seed=1)
            each.step(json.dumps(ADD))
        assert [each.step('{"answer": ""}')[1] for each in environments] == [1, 1]
    for each in environments:
        each.close()
    assert (len(calls), execute("select id from note")) == (2, [(1,)])


@cache
def app_and_state(place):
    if "://" in place:
        return engine_app(place)
    return wsgi_app(on_connection(connection := sqlite3.connect(place))), connection


def start_in_worker(place, seed):
    return set_up(*app_and_state(place))


@pytest.mark.parametrize("kind", ["sqlite", "open connection", "postgresql"])
def test_workers_do_not_see_each_other(kind, request, tmp_path):
    place = str(filled_file(tmp_path / "notes.db"))
    if kind != "open connection":
        place = f"sqlite:///{place}" if kind == "sqlite" else request.getfixturevalue("postgres")
    app, _ = app_and_state(place)
    task = Task("a", "Add one.", partial(start_in_worker, place), three_notes)
    evaluation = evaluate([task], add_one, seeds=6, workers=2)
    assert [(each.score, each.error) for each in evaluation.episodes] == [(1, None)] * 6
    assert shown(Session(app)) == [1]


def test_a_vector_of_environments_takes_turns_at_a_file_with_an_open_connection(tmp_path):
    from gymnasium.vector import AsyncVectorEnv

    path = filled_file(tmp_path / "notes.db")
    task = Task("a", "Add one.", partial(start_in_worker, str(path)), three_notes)
    with closing(AsyncVectorEnv([partial(TaskEnv, task)] * 2, context="spawn")) as environments:
        environments.reset(seed=1)
        environments.step([json.dumps(ADD)] * 2)
        assert list(environments.step(['{"answer": ""}'] * 2)[1]) == [1, 1]
    assert on_file(path)("select id from note") == [(1,)]
