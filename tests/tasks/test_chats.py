import json

from tests.tasks.examples import solver, tasks
from wci_sim.tasks import evaluate


def only_moves_on(messages):
    return solver(messages) if "Go on" in messages[0]["content"] else {"answer": "wrong"}


def replies_in(folder):
    return [json.loads(line)["messages"][-1]["content"] for line in (folder / "chats.jsonl").read_bytes().splitlines()]


def test_solved_episodes_are_written_as_chats_even_among_transcripts_without_replies(tmp_path):
    evaluation = evaluate(tasks, only_moves_on, tmp_path, seeds=2)
    episode = ['{"nodeId": "next", "action": "click"}', '{"answer": "done"}']
    assert replies_in(tmp_path) == episode * 2

    path = tmp_path / f"{evaluation.episodes[-1].path}.transcript.json"
    stored = json.loads(path.read_bytes())
    for turn in stored["turns"]:
        del turn["reply"]
    path.write_text(json.dumps(stored))
    evaluate(tasks, only_moves_on, tmp_path, seeds=2)
    assert replies_in(tmp_path) == episode
