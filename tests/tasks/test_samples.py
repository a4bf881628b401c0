import pytest

from corpora.scripted_agent import ScriptedAgent, do_nothing
from corpora.tasks import tasks
from wci_sim import replay
from wci_sim.tasks import evaluate


def test_the_scripted_agent_solves_every_task_and_each_trace_replays(tmp_path):
    evaluation = evaluate(tasks, ScriptedAgent, tmp_path, seeds=3)
    assert [each for each in evaluation.episodes if not each.is_solved] == []
    assert evaluation.overall.solved == 36
    by_name = {task.name: task for task in tasks}
    for each in evaluation.episodes:
        replay(tmp_path / f"{each.path}.trace.jsonl", by_name[each.task].start(each.seed).site)


@pytest.mark.parametrize("agent", [do_nothing, lambda messages: {"answer": " ".join(map(str, range(100)))}])
def test_an_agent_that_does_nothing_or_guesses_fails_them_all(agent):
    overall = evaluate(tasks, agent).overall
    assert (overall.mean_score, overall.errors) == (0, 0)


def test_seeds_give_different_instances():
    for task in tasks:
        assert len({(task.instruction_for(seed), task.session_for(seed).distil_outline()) for seed in range(6)}) > 1
