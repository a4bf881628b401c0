import json
from pathlib import Path

from wci_sim.tasks import Evaluation


def test_an_evaluation_of_0_2_opens_whole():
    path = Path(__file__).parent / "version-1" / "summary.json"
    evaluation = Evaluation.read(path)
    assert (evaluation.overall.solved, evaluation.overall.episodes) == (1, 2)
    assert json.loads(evaluation.to_json()) == json.loads(path.read_bytes())
