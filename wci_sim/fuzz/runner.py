"""A whole run: explore, then shrink each fault."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from wci_sim.fuzz.checks import OWN_ERROR, Invariant
from wci_sim.fuzz.example import Example, Examples, FuzzPlan, SetupError
from wci_sim.fuzz.explorer import Explorer
from wci_sim.fuzz.report import Finding, FuzzReport
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.fuzz.shrinking import Shrinker
from wci_sim.fuzz.walk import SiteMap
from wci_sim.session import Session
from wci_sim.session.replaying import StepSource, as_step_file
from wci_sim.session.steps import format_line

EXAMPLES = 250
STEPS = 30
# Unless a number of examples is asked for, a run ends when the pages that it has seen add up to this many nodes.
NODES_BY_DEFAULT = 250_000
# A site with more faults than this is broken throughout, and each takes time to shrink.
SHRUNK_FAULTS = 25
# For one fault.
SHRINKING_RUNS = 1000

StageListener = Callable[[str, int, int], object]
"""Told the stage, how much of it is done, and how much there is."""

_Sightings = dict[tuple[str, str], Example]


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
    allow_writes: bool = False,
    progress: StageListener = lambda stage, done, total: None,
) -> FuzzReport:
    """Each example takes a new session through `setup`, and then follows links and sends forms `steps` times."""
    plan = FuzzPlan(make_session, as_step_file(setup), passwords, invariants, allow_remote)
    sightings: _Sightings = {}
    notes: list[str] = []
    obstacles: list[str] = []
    example_count = action_count = 0
    with _scratch_storage(), Sandbox.entered(allow_writes=allow_writes) as sandbox:
        explorer, source = Explorer(seed), Examples(sandbox)
        while example_count < (examples or EXAMPLES):
            try:
                example = source.begin(plan)
            except SetupError as error:
                if not example_count:
                    raise
                obstacles.append(f"stopped early, as the site no longer took the set-up: {error}")
                break
            with example:
                explorer.explore(example, steps)
            _keep_shortest(sightings, example)
            example_count, action_count = example_count + 1, action_count + example.action_count
            progress("Exploring", example_count, examples or EXAMPLES)
            if examples is None and explorer.site.counter.node_count > NODES_BY_DEFAULT and example_count < EXAMPLES:
                notes.append(
                    f"stopped after {example_count} examples, as the pages are large: --examples asks for more"
                )
                break
        sandbox.check()
        findings = _findings(plan, source, sightings, explorer.site, progress)
    if len(sightings) > SHRUNK_FAULTS:
        notes.append(f"only the first {SHRUNK_FAULTS} of {len(sightings)} faults were shrunk")
    coverage = explorer.site.counter.coverage()
    for own in (finding for finding in findings if finding.kind == OWN_ERROR):
        obstacles.append(f"{own.message}, after the steps {' '.join(map(format_line, own.steps))}")
    if not coverage.verbs:
        obstacles.append("no action could be taken, so nothing was tested beyond the first page")
    notes += explorer.site.counter.advice.messages
    faults = [finding for finding in findings if finding.kind != OWN_ERROR]
    return FuzzReport(seed, faults, coverage, example_count, action_count, notes, obstacles)


def _keep_shortest(sightings: _Sightings, example: Example) -> None:
    for key, (_, length) in example.faults.items():
        if key not in sightings or length < sightings[key].faults[key][1]:
            sightings[key] = example


def _findings(
    plan: FuzzPlan, source: Examples, sightings: _Sightings, site: SiteMap, progress: StageListener
) -> list[Finding]:
    """Each fault once, those with the fewest steps first."""
    distinct: dict[str, Finding] = {}
    for number, (key, example) in enumerate(sightings.items()):
        progress("Shrinking", number, len(sightings))
        shrinker = Shrinker(plan, source, key, example, site, runs=SHRINKING_RUNS if number < SHRUNK_FAULTS else 1)
        shrinker.shrink()
        fault, length = shrinker.best.faults[key]
        steps, options = shrinker.best.all_steps(length), shrinker.best.session.trace.options
        finding = Finding(fault.kind, fault.message, steps, options, shrinker.was_repeated)
        distinct[repr((fault.kind, fault.message, steps))] = finding
    return sorted(distinct.values(), key=lambda finding: (len(finding.steps), finding.message))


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
