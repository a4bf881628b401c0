"""The way in: `fuzz`, and what its arguments mean."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf

from wci_sim.errors import UsageError
from wci_sim.fuzz.checks import Invariant
from wci_sim.fuzz.example import FuzzPlan
from wci_sim.fuzz.report import FuzzReport
from wci_sim.fuzz.run import Callbacks, Effort, Run
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.session import Session
from wci_sim.session.replaying import StepSource, as_step_file

EXAMPLES = 250
STEPS = 30
# Unless examples or seconds are asked for, a run ends when the pages that it has seen add up to this many nodes.
NODES_BY_DEFAULT = 250_000
# A site with more faults than this is broken throughout, and each takes time to shrink.
SHRUNK_FAULTS = 25

StageListener = Callable[[str, int, int], object]
"""Told the stage, how much of it is done, and how much there is."""


def fuzz(
    make_session: Callable[[], Session],
    *,
    seed: int = 0,
    examples: int | None = None,
    seconds: float | None = None,
    steps: int = STEPS,
    setup: StepSource = (),
    other_user: StepSource = (),
    passwords: Mapping[str, str] | None = None,
    invariants: Sequence[Invariant] = (),
    values: Iterable[str] = (),
    source: Iterable[str] = (),
    workers: int = 1,
    allow_remote: bool = False,
    allow_writes: bool = False,
    progress: StageListener = lambda stage, done, total: None,
    found: Callable[[str, str], object] = lambda kind, message: None,
) -> FuzzReport:
    """Search for faults. Each example is a new session, which runs `setup` and then takes `steps` links or forms."""
    if not (seconds is None or 0 < seconds < inf):
        raise UsageError(f"seconds takes a number above 0, not {seconds}")
    if workers < 1:
        raise UsageError(f"workers takes 1 or more, not {workers}")
    plan = FuzzPlan(make_session, as_step_file(setup), passwords, invariants, allow_remote, as_step_file(other_user))
    plan.other_users_steps()  # A missing password is told of at once.
    nodes = inf if examples or seconds else NODES_BY_DEFAULT
    effort = Effort(seed, examples or (inf if seconds else EXAMPLES), seconds or inf, nodes, steps, SHRUNK_FAULTS)
    hints, count = (_as_texts(values), _as_texts(source)), int(min(workers, effort.examples))
    with Sandbox.entered(allow_writes=allow_writes) as sandbox, _noting_ctrl_c() as is_interrupted:
        callbacks = Callbacks(progress, lambda fault: found(fault.kind, fault.message), is_interrupted)
        if count == 1:
            return Run(plan, effort, *hints, callbacks).report(sandbox)
        from wci_sim.fuzz.workers import in_workers

        sandbox.new_session(make_session).close()
        if sandbox.works_in_place:
            raise UsageError("the app's data cannot be copied for each worker: run with one")
        return in_workers(count, plan, effort, hints, callbacks, allow_writes=allow_writes)


def _as_texts(given: Iterable[object]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


@contextmanager
def _noting_ctrl_c() -> Iterator[Callable[[], bool]]:
    """The first one lets the example end, so that no database is left half way through a request."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield lambda: False
        return
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed.is_set
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
