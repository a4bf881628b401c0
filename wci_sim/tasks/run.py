"""A whole evaluation, from tasks and an agent to a folder of results."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Unpack

import msgspec

from wci_sim.agent import Agent, AgentOptions
from wci_sim.agent.chats import chats_of
from wci_sim.errors import UsageError, WciError
from wci_sim.files import PathName, write_whole
from wci_sim.runs.dispatch import Batch, Dispatcher, Progress
from wci_sim.runs.folder import REPORT, RUN, SUMMARY, OtherRunError, ResultFolder, claimed_folder
from wci_sim.runs.workers import WorkerGroup, workers_for
from wci_sim.tasks.contest import Contest, Tasks
from wci_sim.tasks.episodes import EpisodeKey, PlayedEpisode, play, play_in_worker, play_on_cluster, played_to_death
from wci_sim.tasks.report import render_report
from wci_sim.tasks.results import (
    CHATS,
    ROWS,
    TRACE,
    TRANSCRIPT,
    VERSION,
    EpisodeResult,
    Evaluation,
    EvaluationRun,
    Score,
    stored_turns,
)
from wci_sim.tasks.starts import Starts

SEEDS = 5


def evaluate(
    tasks: Tasks,
    agent: Agent | str,
    out: PathName | None = None,
    *,
    seeds: int | Iterable[int] = SEEDS,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], object] = lambda progress: None,
    **options: Unpack[AgentOptions],
) -> Evaluation:
    """Let `agent` try each task with each seed: in this process, or on `workers` processes or a Dask `scheduler`.

    The folder `out` gets the results, a report, each episode's trace and transcript, and the solved ones as chats.
    If it holds the same run, only the episodes that are missing or had an error are played. The other options are
    those of `run_agent`.
    """
    contest, chosen = Contest(tasks, agent, options), _checked_seeds(seeds)
    keys = [(name, seed) for name in contest.tasks for seed in chosen]
    run = EvaluationRun(VERSION, chosen, contest.digests(), (contest.settings(),))
    with ExitStack() as stack:
        playing = partial(_played_here, contest, stack.enter_context(closing(Starts())))
        if workers is not None or scheduler:
            playing = partial(_played_by, contest.pickled(), stack.enter_context(workers_for(workers, scheduler)))
        place = stack.enter_context(TemporaryDirectory()) if out is None else out
        folder = stack.enter_context(claimed_folder(place, ROWS, run))
        stack.enter_context(_with_the_same_settings(contest, run, folder))
        results = {(each.task, each.seed): each for each in folder.recover(EpisodeResult) if each.error is None}
        resumed, failed = len(results), sum(not each.is_solved for each in results.values())
        for played in playing([key for key in keys if key not in results]):
            _store(played, folder)
            results[played.result.task, played.result.seed] = played.result
            failed += not played.result.is_solved
            progress(Progress(len(results), failed, resumed, len(results) / len(keys)))

        episodes = [results[key] for key in keys]
        scores = {name: Score.of([results[name, seed] for seed in chosen]) for name in contest.tasks}
        evaluation = Evaluation(VERSION, contest.agent_name, Score.of(episodes), scores, episodes)
        folder.write(REPORT, render_report(evaluation, folder.path))
        _write_chats([each for each in episodes if each.is_solved], folder)
        folder.write(SUMMARY, evaluation.to_json())
        # Rows were appended as they came, so that a kill would lose none. Now they get an order that repeats.
        folder.finish_with_rows(msgspec.json.Encoder().encode_lines(episodes))
        evaluation.is_old = resumed == len(keys)
        return evaluation


@contextmanager
def _with_the_same_settings(contest: Contest, run: EvaluationRun, folder: ResultFolder) -> Iterator[None]:
    path = folder.path / RUN
    known = EvaluationRun.read(path).settings or run.settings
    if run.settings[0] not in known:
        change = "other settings of the agent or the tasks"
        raise OtherRunError(f"{folder.path} holds a run with {change}: choose a new folder for the results")
    try:
        yield
    finally:
        with suppress(WciError):  # An agent that can no longer be made has its errors in the results.
            settings = tuple(dict.fromkeys((known[0], contest.settings())))
            write_whole(path, msgspec.structs.replace(run, settings=settings).to_json())


def _checked_seeds(seeds: int | Iterable[int]) -> list[int]:
    chosen = list(dict.fromkeys(seeds) if isinstance(seeds, Iterable) else range(seeds))
    if not (chosen and all(type(seed) is int for seed in chosen)):
        raise UsageError("seeds is how many to try, from 1 up, or a list of whole numbers")
    return chosen


def _played_here(contest: Contest, starts: Starts, keys: list[EpisodeKey]) -> Iterator[PlayedEpisode]:
    return (play(contest, starts, *key) for key in keys)


def _played_by(pickled: bytes, workers: WorkerGroup, keys: list[EpisodeKey]) -> Iterator[PlayedEpisode]:
    work = play_in_worker if workers.are_local else partial(play_on_cluster, uuid.uuid4().hex)
    dispatcher = Dispatcher(workers, partial(work, pickled), played_to_death)
    return (played for _, (played,) in dispatcher.run((Batch([key]) for key in keys), in_order=False))


def _write_chats(solved: list[EpisodeResult], folder: ResultFolder) -> None:
    with (folder.path / CHATS).open("wb") as file:
        for episode in solved:
            turns = stored_turns(episode, folder.path)
            chats = chats_of((turn["messages"], turn.get("reply")) for turn in turns)
            file.write(msgspec.json.Encoder().encode_lines(chats))


def _store(played: PlayedEpisode, folder: ResultFolder) -> None:
    """The row comes last, so an episode that has one has its files."""
    stem = folder.path / played.result.path
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(TRACE).write_bytes(played.trace.encode())
    stem.with_suffix(TRANSCRIPT).write_bytes(played.transcript)
    folder.append(msgspec.json.encode(played.result) + b"\n")
