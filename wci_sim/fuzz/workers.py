"""A run in several processes. Each searches by itself, with its own seed and its own copy of the data."""

import gc
import json
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import reduce
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle  # type: ignore[import-untyped]

from wci_sim.errors import UsageError
from wci_sim.fuzz.example import FuzzPlan
from wci_sim.fuzz.refusals import Fault
from wci_sim.fuzz.report import FuzzReport
from wci_sim.fuzz.run import Callbacks, Effort, Run
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.runs.pool import ProcessPool, WorkerDiedError

_SECONDS_BETWEEN_LOOKS = 0.2
# So that the workers of neighbouring seeds differ.
_SEED_STRIDE = 1_000_003


def in_workers(
    count: int,
    plan: FuzzPlan,
    effort: Effort,
    hints: tuple[Sequence[str], Sequence[str]],
    callbacks: Callbacks,
    *,
    allow_writes: bool,
) -> FuzzReport:
    try:
        job = cloudpickle.dumps((plan, *hints))
    except Exception as error:
        raise UsageError(
            f"the workers cannot be sent make_session or an invariant ({error}): make it a function of a module"
        ) from None
    with TemporaryDirectory() as name, ProcessPool(count) as pool:
        folder, told = Path(name), set[tuple[str, str]]()
        futures: list[Future[FuzzReport]] = []
        for number in range(count):
            examples = inf if effort.examples == inf else (effort.examples + count - 1 - number) // count
            share = effort._replace(seed=effort.seed + number * _SEED_STRIDE, examples=examples)
            (folder / f"{number}.jsonl").touch()
            futures.append(pool.submit(_work, job, share, folder / f"{number}.jsonl", allow_writes))
        logs = [(folder / f"{number}.jsonl").open() for number in range(count)]
        try:
            is_running = True
            while is_running:
                is_running = bool(wait(futures, _SECONDS_BETWEEN_LOOKS).not_done)
                if callbacks.is_interrupted() or any(each.done() and each.exception() for each in futures):
                    (folder / "stop").touch()
                for number, log in enumerate(logs):
                    for kind, *event in map(json.loads, log.readlines()):
                        if kind == "found" and (fault := Fault(*event)).key not in told:
                            told.add(fault.key)
                            callbacks.found(fault)
                        elif kind == "progress" and not number:
                            callbacks.progress(*event)
            return reduce(FuzzReport.merged, (each.result() for each in futures))
        except WorkerDiedError:
            raise UsageError("a worker's process died: run with one worker to see why") from None
        finally:
            for log in logs:
                log.close()


def _work(job: bytes, effort: Effort, path: Path, allow_writes: bool) -> FuzzReport:
    gc.enable()
    # The app is imported inside the sandbox, since that may connect to its database.
    with (
        path.open("ab", buffering=0) as log,
        Sandbox.entered(allow_writes=allow_writes, warn=lambda _: None) as sandbox,
    ):
        plan, values, source = cloudpickle.loads(job)
        callbacks = Callbacks(
            lambda *event: log.write(f"{json.dumps(['progress', *event])}\n".encode()),
            lambda fault: log.write(f"{json.dumps(['found', *fault])}\n".encode()),
            path.with_name("stop").exists,
        )
        return Run(plan, effort, values, source, callbacks).report(sandbox)
