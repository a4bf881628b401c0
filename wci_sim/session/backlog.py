"""What is in no result yet: it came between steps, or in a wait that nobody asked for."""

from collections.abc import Sequence

from wci_sim import limits
from wci_sim.forks import Forkable, Shared
from wci_sim.session.log_reader import LogCounts, LogReader
from wci_sim.session.tab import Tab
from wci_sim.session.verdicts import StepResult, gravest, problems_in
from wci_sim.spec.results import Dialog, Download, Problem, WaitResult


class Backlog(Forkable):
    """The next step's result gets them, unless someone has taken them by then."""

    _downloads: Shared[tuple[Download, ...]] = ()
    latest_result: Shared[StepResult | None] = None

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._counts = tab.log_counts()
        self._problems: tuple[Problem, ...] = ()
        self._dialogs: tuple[Dialog, ...] = ()

    def add(self, result: StepResult) -> None:
        """For a result that its caller does not pass on."""
        self._keep(result.problems, result.dialogs)
        self._downloads = (*self._downloads, *result.downloads)[-limits.DOWNLOADS :]

    def take(self) -> WaitResult:
        self.catch_up()
        taken = WaitResult(self._problems, self._dialogs, self._downloads)
        self._problems = self._dialogs = self._downloads = ()
        return taken

    def append_to(self, result: StepResult) -> None:
        """For an earlier result that has yet to be shown."""
        later = self.take()
        result.problems = [*result.problems, *later.problems] or ()
        result.dialogs = [*result.dialogs, *later.dialogs] or ()
        result.downloads = [*result.downloads, *later.downloads] or ()

    def catch_up(self) -> LogCounts:
        """Call this before a step, which reports only what it causes."""
        tab = self._tab
        if (counts := tab.log_counts()) != self._counts:
            consequences = LogReader(tab, self._counts).consequences()
            self._keep(problems_in(consequences, None), consequences.dialogs)
            self._counts = counts
        return counts

    def end_step(self, result: StepResult | None) -> None:
        """A step that raised has no result. Its exception tells of the failure, but not of its dialogs."""
        tab, self.latest_result = self._tab, result
        if result is None:
            self._keep((), LogReader(tab, self._counts).dialogs())
        elif self._problems or self._dialogs or self._downloads:
            self.add(result)
            result.problems, result.dialogs = list(self._problems) or (), list(self._dialogs) or ()
            result.downloads = list(self._downloads) or ()
            self._problems = self._dialogs = self._downloads = ()
        self._counts = tab.log_counts()

    def _keep(self, problems: Sequence[Problem], dialogs: Sequence[Dialog]) -> None:
        self._problems = tuple(gravest([*self._problems, *problems]))
        self._dialogs = (*self._dialogs, *dialogs)[-limits.DIALOGS :]
