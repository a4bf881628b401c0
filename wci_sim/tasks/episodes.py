"""Playing one episode, here or in a worker."""

import gc
import os
import pickle
from contextlib import ExitStack
from functools import lru_cache
from inspect import isawaitable
from typing import Any, NamedTuple

import msgspec

from wci_sim.agent import Agent, Message, Transcript, run_agent
from wci_sim.errors import WciError
from wci_sim.importing import Crash
from wci_sim.loops import LoopThread
from wci_sim.reasons import without_secrets
from wci_sim.runs.pool import ProcessPool, WorkerDiedError
from wci_sim.session import Session
from wci_sim.tasks.contest import Contest
from wci_sim.tasks.results import EpisodeResult
from wci_sim.tasks.starts import Starts
from wci_sim.tasks.task import EpisodeRandom

EpisodeKey = tuple[str, int]
"""A task's name and a seed."""

_MOST_THREADS = 256


class PlayedEpisode(NamedTuple):
    result: EpisodeResult
    trace: str = ""
    transcript: bytes = b""


def play(contest: Contest, starts: Starts, name: str, seed: int) -> PlayedEpisode:
    """What the task, the site or the agent raises becomes the result's error."""
    task, session = contest.tasks[name], None
    transcript, trace, score, problem = Transcript([], None), "", 0.0, None
    with EpisodeRandom(name, seed), ExitStack() as cleanup:
        try:
            session = cleanup.enter_context(starts.session_for(task, seed))
            agent = _awaited(contest.new_agent())
            try:
                transcript = run_agent(session, agent, task.instruction_for(seed), **contest.options)
            finally:  # The check may look at other pages, which are no part of the episode.
                trace = session.trace.to_jsonl()
            score = task.score(session, transcript.answer, seed)
        except (Exception, SystemExit) as error:
            transcript = getattr(error, "transcript", transcript)
            problem = without_secrets(str(error if isinstance(error, WciError) else Crash.of(error)))
        steps = len(transcript.results)
        told = _masked(session, {"transcript": msgspec.to_builtins(transcript), "error": problem})
    answer = told["transcript"]["answer"]
    result = EpisodeResult(name, seed, score, steps, transcript.tokens, transcript.stop_reason, answer, told["error"])
    return PlayedEpisode(result, trace, msgspec.json.encode(told["transcript"]))


def play_in_worker(pickled: bytes, keys: list[EpisodeKey]) -> list[PlayedEpisode]:
    gc.enable()  # An episode, unlike a page, can be long.
    contest, starts = _unpickled(pickled)
    try:
        return [play(contest, starts, name, seed) for name, seed in keys]
    finally:
        starts.pause()


def play_on_cluster(run_id: str, pickled: bytes, keys: list[EpisodeKey]) -> list[PlayedEpisode]:
    """In a process of its own, since a Dask worker's other threads draw from `random` too."""
    try:
        played: list[PlayedEpisode] = _processes_of(run_id).submit(play_in_worker, pickled, keys).result()
    except WorkerDiedError:
        return [each for key in keys for each in played_to_death(key, 0)]
    return played


def played_to_death(key: EpisodeKey, seconds: float) -> list[PlayedEpisode]:
    return [PlayedEpisode(EpisodeResult(*key, error="the worker died in this episode"))]


@lru_cache(maxsize=1)
def _processes_of(run_id: str) -> ProcessPool:
    """It starts only as many as are asked for at once."""
    return ProcessPool(_MOST_THREADS)


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> tuple[Contest, Starts]:
    return pickle.loads(pickled), Starts(shares_data=True)


def _masked(session: Session | None, value: Any) -> Any:
    """An instruction holds the password that the agent is to type."""
    return value if session is None else session.secrets.mask_json(value)


def _awaited(agent: Agent) -> Agent:
    """The agent, with any reply of its that is async waited for."""

    def reply_to(messages: list[Message]) -> object:
        reply = agent(messages)
        return _loop_of(os.getpid()).run(reply) if isawaitable(reply) else reply

    return reply_to


@lru_cache(maxsize=1)
def _loop_of(process: int) -> LoopThread:
    """One for all episodes, since an SDK's async client keeps its connections on the loop that first used it."""
    return LoopThread("wci-sim-agent")
