"""A run in one process: explore, then shrink each fault."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from wci_sim.fuzz.app_code import AppCode
from wci_sim.fuzz.checks import OWN_ERROR
from wci_sim.fuzz.example import Example, Examples, FuzzPlan, SetupError
from wci_sim.fuzz.explorer import Explorer
from wci_sim.fuzz.other_user import OtherUser
from wci_sim.fuzz.refusals import Fault
from wci_sim.fuzz.report import Finding, FuzzReport
from wci_sim.fuzz.sandbox import Sandbox
from wci_sim.fuzz.shrinking import Shrinker
from wci_sim.fuzz.walk import RandomWalk
from wci_sim.session.steps import Fields, format_line
from wci_sim.wording import counted, listed

INTERRUPTED = "stopped by Ctrl-C"
# For one fault.
SHRINKING_RUNS = 1000
_SHRINKING_SECONDS_AFTER_CTRL_C = 3
# Of a run's seconds, for each fault and for all.
_SHRINKING_SHARE, _MOST_SHRINKING_SHARE = 0.04, 0.25


class Effort(NamedTuple):
    seed: int
    examples: float
    seconds: float
    nodes: float
    """A run also ends when the pages that it has seen add up to this many."""
    steps: int
    shrunk_faults: int


class Callbacks(NamedTuple):
    progress: Callable[[str, int, int], object]
    found: Callable[[Fault], object]
    is_interrupted: Callable[[], bool]


class Run:
    def __init__(
        self, plan: FuzzPlan, effort: Effort, values: Sequence[str], source: Sequence[str], callbacks: Callbacks
    ) -> None:
        self._plan, self._effort, self._callbacks = plan, effort, callbacks
        self._start = monotonic()
        self._code = AppCode(source)
        self._explorer, self._other_user = Explorer(effort.seed, self._code, values), OtherUser()
        self._sightings: dict[tuple[str, str], Example] = {}
        self._told: set[tuple[str, str]] = set()
        self._accepted: set[str] = set()
        self._has_posted = False
        self._notes: list[str] = []
        self._obstacles: list[str] = []
        self._example_count = self._action_count = 0

    def report(self, sandbox: Sandbox) -> FuzzReport:
        self._examples, site = Examples(sandbox), self._explorer.site
        with _scratch_storage():
            try:
                with self._code.measuring():
                    self._explore()
            except KeyboardInterrupt:
                self._obstacles.append(INTERRUPTED)
            sandbox.check()
            findings = self._findings()
        coverage = site.counter.coverage()._replace(lines=self._code.lines())
        obstacles, notes = self._obstacles, [*self._notes, *site.counter.advice.messages]
        for own in (finding for finding in findings if finding.kind == OWN_ERROR):
            obstacles.append(f"{own.message}, after the steps {' '.join(map(format_line, own.steps))}")
        if not coverage.verbs:
            obstacles.append("no action could be taken, so nothing was tested beyond the first page")
        elif not site.has_been_inside:
            obstacles.append("no session got past the sign-in page: give steps that sign in as --setup")
        elif self._has_posted and not findings and all(kind.startswith("GET ") for kind in self._accepted):
            obstacles.append("the site refused every form that was sent: check its CSRF set-up, or give --value")
        elif closed := sorted(site.counter.behind_sign_in.intersection(coverage.missed_pages)):
            notes.append(f"a sign-in page came in the place of {listed(closed, 5)}: --setup can sign in")
        if self._plan.other_user.steps and not self._other_user.checked:
            notes.append("the first user was led to no address with an id, so the second had nothing to try")
        faults = [finding for finding in findings if finding.kind != OWN_ERROR]
        return FuzzReport(
            self._effort.seed, faults, coverage, self._example_count, self._action_count, notes, obstacles
        )

    def _explore(self) -> None:
        effort, counter = self._effort, self._explorer.site.counter
        while self._example_count < effort.examples:
            try:
                self._run_an_example()
            except SetupError as error:
                if not self._example_count:
                    raise
                self._obstacles.append(f"stopped early, as the site no longer took the set-up: {error}")
                return
            self._example_count += 1
            elapsed = monotonic() - self._start
            is_timed = effort.seconds < inf
            done, total = (elapsed, effort.seconds) if is_timed else (self._example_count, effort.examples)
            faults = counted(len(self._faults()), "fault")
            self._callbacks.progress(
                f"Exploring: {counted(self._example_count, 'example')}, {faults}" if is_timed else "Exploring",
                int(done),
                max(1, int(total)),
            )
            if self._callbacks.is_interrupted():
                raise KeyboardInterrupt
            if elapsed >= effort.seconds * (1 - min(_SHRINKING_SHARE * len(self._faults()), _MOST_SHRINKING_SHARE)):
                return
            if counter.node_count > effort.nodes and self._example_count < effort.examples:
                count = self._example_count
                self._notes.append(f"stopped after {count} examples, as the pages are large: --examples asks for more")
                return

    def _run_an_example(self) -> None:
        site, suspicions = self._explorer.site, list[list[Fields]]()
        with self._examples.begin(self._plan) as example:
            example.on_fault = self._tell
            try:
                walk = RandomWalk(site, self._explorer.random, example, self._effort.steps)
                self._explorer.explore(walk)
                walk.sign_out()
            finally:
                self._keep(example)
                self._action_count += example.action_count
            if self._plan.other_user.steps and not walk.is_spoiled:
                suspicions = self._other_user.suspicions(example, list(walk.led_to), list(site.scripted.values()))
        self._confirm(suspicions, example.steps)
        if self._plan.other_user.steps and (address := self._other_user.still_unread(walk.led_to)):
            steps = example.steps[: walk.led_to[address]]
            with self._examples.begin(self._plan) as earlier:
                for step in steps:
                    earlier.take(step)
                led_to = [each for each, count in walk.led_to.items() if count <= len(steps)]
                suspicions = self._other_user.suspicions(earlier, led_to, list(site.scripted.values()))
            self._confirm(suspicions, steps)

    def _confirm(self, suspicions: list[list[Fields]], first_steps: list[Fields]) -> None:
        for steps in suspicions:
            # What the second user got at may have been there from the start.
            if not self._shows_other_user(steps):
                self._shows_other_user([*first_steps, *steps])

    def _shows_other_user(self, steps: list[Fields]) -> bool:
        with self._examples.begin(self._plan) as example:
            for step in steps:
                example.take(step)
        example.faults = {key: each for key, each in example.faults.items() if key[0] == "other-user"}
        self._keep(example)
        return bool(example.faults)

    def _tell(self, fault: Fault) -> None:
        if fault.key not in self._told and not fault.unless_accepted and fault.kind != OWN_ERROR:
            self._told.add(fault.key)
            self._callbacks.found(fault)

    def _keep(self, example: Example) -> None:
        """For each fault the shortest example. Better still is one in which it is certain, and nothing is forged."""

        def rank(each: Example, key: tuple[str, str]) -> tuple[bool, bool, int]:
            fault, length = each.faults[key]
            return bool(fault.unless_accepted), any("forge" in step for step in each.steps[length - 1 : length]), length

        self._accepted |= example.accepted
        self._has_posted |= any(example.changes)
        for key, (fault, _) in example.faults.items():
            self._tell(fault)
            if rank(example, key) < rank(self._sightings.setdefault(key, example), key):
                self._sightings[key] = example

    def _faults(self) -> list[Fault]:
        faults = (example.faults[key][0] for key, example in self._sightings.items())
        return [fault for fault in faults if fault.unless_accepted not in self._accepted]

    def _findings(self) -> list[Finding]:
        """Each fault once, those with the fewest steps first."""
        faults, effort, distinct = self._faults(), self._effort, dict[str, Finding]()
        end = self._start + effort.seconds
        if INTERRUPTED in self._obstacles:
            end = monotonic() + _SHRINKING_SECONDS_AFTER_CTRL_C
        is_abandoned = False
        for number, fault in enumerate(faults):
            self._tell(fault._replace(unless_accepted=""))
            runs = SHRINKING_RUNS if number < effort.shrunk_faults else 1
            shrinker = Shrinker(
                self._plan, self._examples, fault.key, self._sightings[fault.key], self._explorer.site, runs=runs
            )
            own_end = (now := monotonic()) + (end - now) / (len(faults) - number)
            if not is_abandoned:
                is_abandoned = True
                with suppress(KeyboardInterrupt):
                    self._callbacks.progress("Shrinking", number, len(faults))
                    shrinker.shrink(lambda: monotonic() > own_end or self._is_newly_interrupted())  # noqa: B023
                    is_abandoned = False
            shortest, length = shrinker.best.faults[fault.key]
            steps, options = shrinker.best.all_steps(length), shrinker.best.session.trace.saved_options()
            finding = Finding(fault.kind, shortest.message, steps, options, shrinker.was_repeated, fault.place)
            distinct[repr((fault.kind, shortest.message, steps))] = finding
        if len(faults) > effort.shrunk_faults:
            self._notes.append(f"only the first {effort.shrunk_faults} of {len(faults)} faults were shrunk")
        return sorted(distinct.values(), key=lambda finding: (len(finding.steps), finding.message))

    def _is_newly_interrupted(self) -> bool:
        return INTERRUPTED not in self._obstacles and self._callbacks.is_interrupted()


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
