"""Tasks for agents: how often an agent finishes them, and at what cost."""

from typing import TYPE_CHECKING, Any

from wci_sim.tasks.results import EpisodeResult, Evaluation, Score
from wci_sim.tasks.run import evaluate
from wci_sim.tasks.task import Task

if TYPE_CHECKING:
    from wci_sim.tasks.env import TaskEnv

__all__ = ["EpisodeResult", "Evaluation", "Score", "Task", "TaskEnv", "evaluate"]


def __getattr__(name: str) -> Any:
    if name != "TaskEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from wci_sim.importing import import_extra

    import_extra("gymnasium", "gym", "TaskEnv")
    from wci_sim.tasks.env import TaskEnv

    return TaskEnv
