import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial

import pytest

from tests.corpus.helpers import ROOT, cluster_of
from tests.tasks.examples import NAME, gambler, move, read, solver, start, tasks
from wci_sim import Session, WciError, parse_html, replay, run_agent
from wci_sim.tasks import Task, evaluate

GAMBLE = {"tasks": f"{NAME}:tasks", "agent": f"{NAME}:gambler", "seeds": 4, "max_steps": 2}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    out = tmp_path_factory.mktemp("here")
    assert 0 < evaluate(out=out, **GAMBLE).overall.solved < 8
    return files_in(out)


def test_rates_steps_and_tokens():
    evaluation = evaluate(
        tasks, lambda messages: None if "(0)" in messages[0]["content"] else solver(messages), seeds=10
    )
    score = evaluation.tasks[move.name]
    assert (score.solved, score.mean_steps, evaluation.overall.solved, bool(evaluation)) == (9, 0.9, 19, False)
    assert str(score.success_rate) == "90.0% (59.6% to 98.2%)"
    assert evaluation.episodes[-1].tokens == run_agent(start(9), solver, "Go on (9).").tokens
    assert evaluate(tasks, solver, seeds=[7, 3])


def test_workers_and_a_cluster_write_the_same_bytes(expected, tmp_path):
    for workers in 1, 2:
        evaluate(out=tmp_path / str(workers), workers=workers, **GAMBLE)
        assert files_in(tmp_path / str(workers)) == expected
    with cluster_of(2, tmp_path) as cluster:
        evaluate(out=tmp_path / "cluster", scheduler=cluster.scheduler_address, **GAMBLE)
    assert files_in(tmp_path / "cluster") == expected


def test_a_killed_run_keeps_every_episode_that_had_ended(expected, tmp_path):
    out, gate = tmp_path / "out", tmp_path / "gate"
    gate.touch()
    command = f"eval {NAME}:tasks --agent {NAME}:gambler --seeds 4 --max-steps 2 --workers 2 --out".split()
    environment = {**os.environ, "WAIT_WHILE": str(gate)}
    with subprocess.Popen([sys.executable, "-m", "wci_sim", *command, out], cwd=ROOT, env=environment) as process:
        rows = out / "episodes.jsonl"
        while process.poll() is None and not (rows.exists() and rows.read_bytes().count(b"\n") == 7):
            time.sleep(0.02)
        process.kill()
    gate.unlink()
    steps = []
    evaluate(out=out, progress=steps.append, **GAMBLE)
    assert [(step.rows, step.resumed) for step in steps] == [(8, 7)]
    assert files_in(out) == expected


def test_closures_reach_workers_and_what_cannot_says_so():
    assert evaluate(replace(read, check=lambda session, answer: answer == "x"), lambda _: {"answer": "x"}, workers=1)
    lock = threading.Lock()
    with pytest.raises(WciError, match='give them as "module:name"'):
        evaluate(read, lambda messages: lock, workers=1)


def test_an_episode_that_kills_its_worker_fails_alone():
    evaluation = evaluate(tasks, f"{NAME}:deadly", seeds=2, workers=1)
    assert [each.error or each.score for each in evaluation.episodes] == [1, 1, 1, "the worker died in this episode"]


def test_an_error_is_no_success_and_is_played_again(tmp_path):
    outage = [ConnectionError("https://user:s3cret@api.test/ is down")]

    def agent(messages):
        if outage and "Done" in messages[1]["content"]:
            raise outage.pop()
        return solver(messages)

    failed, solved = evaluate(move, agent, tmp_path, seeds=2).episodes
    assert (failed.score, failed.steps, solved.score) == (0, 1, 1)
    assert failed.error.startswith("ConnectionError: https://api.test/ is down (tests/tasks/test_evaluate.py:")
    assert evaluate(move, agent, tmp_path, seeds=2)
    assert (tmp_path / "episodes.jsonl").read_bytes().count(b"\n") == 2


def test_stored_episodes_alone_pass_no_test(tmp_path):
    first, second = (evaluate(read, solver, tmp_path, seeds=1) for _ in range(2))
    assert first
    assert first == second
    with pytest.raises(WciError, match="no episode was played"):
        bool(second)


@pytest.mark.parametrize("verdict", [None, "no", [0], 2, -1, float("nan")])
def test_a_check_that_gives_no_score_is_an_error(verdict):
    (result,) = evaluate(replace(read, check=lambda session, answer: verdict), solver, seeds=1).episodes
    assert (result.score, "not True, False or a score" in result.error) == (0, True)


def test_a_part_of_the_score_is_no_success():
    overall = evaluate(replace(read, check=lambda session, answer: 0.5), solver).overall
    assert (overall.mean_score, overall.solved, overall.errors) == (0.5, 0, 0)


def test_a_class_gives_each_episode_its_own_agent_which_may_be_async():
    class Once:
        has_clicked = False

        async def __call__(self, messages):
            await asyncio.sleep(0)
            had_clicked, self.has_clicked = self.has_clicked, True
            return None if had_clicked else {"nodeId": "next", "action": "click"}

    assert evaluate(move, Once)


def test_an_async_agent_keeps_its_event_loop_even_inside_the_callers():
    loops = set()

    async def agent(messages):
        loops.add(asyncio.get_running_loop())
        return solver(messages)

    async def notebook_cell():
        return evaluate(move, agent, seeds=2)

    assert evaluate(move, agent, seeds=2)
    assert asyncio.run(notebook_cell())
    assert len(loops) == 1


def test_a_run_on_a_flask_app_resumes_although_the_app_has_since_answered(tmp_path):
    flask = pytest.importorskip("flask")
    app, current = flask.Flask(__name__), flask.current_app
    app.get("/")(lambda: "<p>Hello")

    def check(session, answer):
        with app.app_context():
            return current.name == app.name

    task = Task("greet", "Say hello.", lambda seed: Session(app), check)
    assert [evaluate(task, lambda messages: None, tmp_path, seeds=1).is_old for _ in range(2)] == [False, True]


def test_the_results_of_another_run_are_neither_used_nor_overwritten(tmp_path):
    def agent(messages, model):
        return None

    first = {"tasks": tasks, "agent": partial(agent, model="small"), "seeds": 1}
    evaluate(out=tmp_path, **first)
    before = files_in(tmp_path)
    for change, words in [
        ({"agent": partial(agent, model="large")}, "changed agent"),
        ({"agent": gambler}, "changed agent"),
        ({"tasks": [replace(read, instruction="Say it."), move]}, "changed tasks"),
        ({"seeds": 2}, "other seeds"),
        ({"max_steps": 3}, "other options"),
    ]:
        with pytest.raises(WciError, match=words):
            evaluate(out=tmp_path, **first | change)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tasks": []}, "one or more"),
        ({"tasks": [read, read]}, "more than one task is named read"),
        ({"tasks": "os:sep"}, "must be a Task"),
        ({"agent": "solver"}, "module:name"),
        ({"agent": "os:sep"}, "is no agent"),
        ({"seeds": 0}, "seeds is how many"),
        ({"workers": 0}, "whole number"),
        ({"max_step": 3}, "max_step"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, change, message):
    with pytest.raises(WciError, match=message):
        evaluate(out=tmp_path / "out", **{"tasks": tasks, "agent": solver} | change)
    assert not (tmp_path / "out").exists()


def test_a_trace_replays_without_what_the_check_did(tmp_path):
    (result,) = evaluate(
        replace(move, check=lambda session, answer: bool(session.open("/"))), solver, tmp_path, seeds=1
    ).episodes
    trace = tmp_path / f"{result.path}.trace.jsonl"
    assert trace.read_text("utf-8").count('"open"') == 1
    replay(trace, start(0).site)
    with pytest.raises(AssertionError):
        replay(trace, start(1).site)


def test_the_report_shows_a_failed_episode_view_by_view_and_as_text(tmp_path):
    moves = iter([{"nodeId": "<b>", "action": "click"}, {"nodeId": "next", "action": "click"}, {"answer": "<script>"}])
    evaluate(read, lambda messages: next(moves), tmp_path, seeds=1)
    report = parse_html((tmp_path / "report.html").read_bytes())
    assert list(report.query_selector_all("img, script, b, [src], [href]")) == []
    prompt, first, refused, same, moved, second, answer, _ = (
        each.text_content for each in report.query_selector_all("details :is(pre, p)")
    )
    assert all(["Which number?" in prompt, "予約 0 <img" in first, "予約 0" in same, "Done" in second])
    assert refused.startswith("click <b>  NODE_NOT_FOUND")
    assert moved.endswith("/next (200)")
    assert answer.strip() == "answer: <script>"


def test_a_password_from_the_instruction_is_not_stored(tmp_path):
    page = {"/": "<input type=password data-wci-id=pw>"}
    task = Task("sign-in", "Sign in with s3cret-word.", lambda seed: Session(page), lambda session, answer: False)
    moves = iter([{"nodeId": "pw", "action": "fill", "value": "s3cret-word"}, {"answer": "I typed s3cret-word"}])
    evaluate(task, lambda messages: next(moves), tmp_path, seeds=1)
    assert [name for name, data in files_in(tmp_path).items() if b"s3cret" in data] == []
    assert json.loads((tmp_path / "summary.json").read_bytes())["episodes"][0]["answer"].startswith("I typed ")
