"""A whole run: explore, then shrink each fault."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from wci_sim.fuzz.checks import Invariant
from wci_sim.fuzz.explorer import Explorer
from wci_sim.fuzz.report import Finding, Report
from wci_sim.fuzz.shrinking import Shrinker
from wci_sim.fuzz.visit import SetupError, Target, Visit
from wci_sim.session import Session
from wci_sim.session.replaying import StepSource, as_step_file

EXAMPLES = 250
STEPS = 30
# Unless a number of examples is asked for, a run ends when the pages that it has seen add up to this many nodes.
NODES_BY_DEFAULT = 250_000
# A site with more than this is broken throughout, and each takes time to shrink.
REPORTED_FAULTS = 25

Progress = Callable[[str, int, int], object]
"""Told the stage, how much of it is done, and how much there is."""

_Sightings = dict[tuple[str, str], Visit]


def fuzz(
    make_session: Callable[[], Session],
    *,
    seed: int = 0,
    examples: int | None = None,
    steps: int = STEPS,
    setup: StepSource = (),
    passwords: Mapping[str, str] | None = None,
    invariants: Sequence[Invariant] = (),
    allow_remote: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """Each example takes a new session through `setup`, and then follows links and sends forms `steps` times."""
    target = Target(make_session, as_step_file(setup), passwords, invariants, allow_remote)
    sightings: _Sightings = {}
    notes: list[str] = []
    example_count = action_count = 0
    with _scratch_storage():
        explorer = Explorer(seed)
        while example_count < (examples or EXAMPLES):
            try:
                visit = Visit(target)
            except SetupError as error:
                if not example_count:
                    raise
                notes.append(f"stopped early, as the site no longer took the set-up: {error}")
                break
            with visit:
                explorer.explore(visit, steps)
            _keep_shortest(sightings, visit)
            example_count, action_count = example_count + 1, action_count + visit.action_count
            progress("Exploring", example_count, examples or EXAMPLES)
            if examples is None and explorer.site.tally.node_count > NODES_BY_DEFAULT and example_count < EXAMPLES:
                notes.append(
                    f"stopped after {example_count} examples, as the pages are large: --examples asks for more"
                )
                break

    if len(sightings) > REPORTED_FAULTS:
        notes.append(f"only the first {REPORTED_FAULTS} of {len(sightings)} faults are reported")
    findings: list[Finding] = []
    for key, visit in list(sightings.items())[:REPORTED_FAULTS]:
        progress("Shrinking", len(findings), min(len(sightings), REPORTED_FAULTS))
        findings.append(_shrunk(Shrinker(target, key, visit, explorer.site), key))
    distinct = {repr((each.kind, each.message, each.steps)): each for each in findings}
    ordered = sorted(distinct.values(), key=lambda finding: (len(finding.steps), finding.message))
    notes += explorer.site.tally.advice.messages
    return Report(seed, ordered, explorer.site.tally.coverage(), example_count, action_count, notes)


def _keep_shortest(sightings: _Sightings, visit: Visit) -> None:
    for key, (_, length) in visit.faults.items():
        if key not in sightings or length < sightings[key].faults[key][1]:
            sightings[key] = visit


def _shrunk(shrinker: Shrinker, key: tuple[str, str]) -> Finding:
    shrinker.shrink()
    visit = shrinker.best
    fault, length = visit.faults[key]
    return Finding(
        fault.kind, fault.message, visit.all_steps(length), visit.session.trace.options, shrinker.was_repeated
    )


@contextmanager
def _scratch_storage() -> Iterator[None]:
    """Hypothesis caches Unicode tables in a `.hypothesis` folder, by default in the working directory."""
    usual = storage_directory(intent_to_write=False).path
    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(usual)
