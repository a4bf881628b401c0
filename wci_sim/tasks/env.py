"""A task as a Gymnasium environment."""

from multiprocessing import parent_process
from typing import Any, Unpack

import gymnasium

from wci_sim.agent import AgentOptions, Episode
from wci_sim.errors import UsageError
from wci_sim.tasks.starts import Starts
from wci_sim.tasks.task import EpisodeRandom, Task
from wci_sim.tasks.text_space import AnyText

_SEEDS = 2**31


class TaskEnv(gymnasium.Env[str, str]):
    """An observation is a turn's messages as one text, and an action is a reply that holds a move as JSON.

    The reward is the task's score, and comes when the episode ends. The options are those of `run_agent`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, task: Task, render_mode: str | None = None, **options: Unpack[AgentOptions]) -> None:
        if render_mode not in (None, "ansi"):
            raise UsageError(f'render_mode is None or "ansi", not {render_mode!r}: pages are never painted')
        options.setdefault("text_moves", True)
        self.task, self.render_mode, self._options = task, render_mode, options
        self.observation_space, self.action_space = AnyText(), AnyText()
        self._starts: Starts | None = None
        self.episode: Episode | None = None
        """The current episode, with its `session` and `transcript`."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Start the task with `seed`, or with the next of the seeds that follow from the last one given."""
        super().reset(seed=seed)
        self._end_episode()
        self._starts = self._starts or Starts(shares_data=parent_process() is not None)
        seed = self._seed = int(self.np_random.integers(_SEEDS)) if seed is None else seed
        self._random = EpisodeRandom(self.task.name, seed)
        with self._random, self._starts.turn():
            session = self._starts.session_for(self.task, seed)
            self.episode = Episode(session, self.task.instruction_for(seed), **self._options)
            observation, info = _observed(self.episode)
        return observation, info | {"seed": seed}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Take a move. An answer terminates the episode, and `max_steps` truncates it."""
        episode = self.episode
        if episode is None or episode.is_over or self._starts is None:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset")
        with self._random, self._starts.turn():
            episode.take(action)
            observation, info = _observed(episode)
            if not episode.is_over:
                return observation, 0.0, False, False, info
            transcript = episode.transcript
            reward = self.task.score(episode.session, transcript.answer, self._seed)
        has_stopped = transcript.stop_reason != "step_limit"
        return observation, reward, has_stopped, not has_stopped, info | {"is_success": reward == 1}

    def render(self) -> Any:
        """With `render_mode="ansi"`, the view that the agent has."""
        return self.episode.messages[1]["content"] if self.render_mode and self.episode else None

    def close(self) -> None:
        """Close the episode's session. With `state`, the app's data goes back to how it was at the start."""
        self._end_episode()
        if self._starts is not None:
            self._starts.close()

    def _end_episode(self) -> None:
        if self.episode is not None:
            self.episode.session.close()
            self.episode = None


def _observed(episode: Episode) -> tuple[str, dict[str, Any]]:
    messages = episode.messages
    return "\n\n".join(message["content"] for message in messages), {"messages": messages}
