"""Recording a session's steps, at a cost that follows what each has changed."""

import time

from msgspec.structs import replace

from wci_sim.bridge.refusal import Refusal
from wci_sim.bridge.requests import as_text, read_request
from wci_sim.bridge.values import read_text
from wci_sim.clock import VirtualClock
from wci_sim.dom import Document, Element, InputElement
from wci_sim.forks import Cache, Forkable
from wci_sim.limits import DIALOGS, PROBLEMS, SIDE_EFFECTS
from wci_sim.masking import PASSWORD_MASK
from wci_sim.session.acted_on import ActedOn
from wci_sim.session.log_reader import LogCounts, LogReader
from wci_sim.session.shown_pages import ForkedPage, PageWatch, ShownPage, UnreadPage
from wci_sim.session.steps import Fields
from wci_sim.session.tab import Tab
from wci_sim.session.trace import RecordedStep, Trace
from wci_sim.session.verdicts import Result, navigation_of, problems_in
from wci_sim.spec.frames import find_node
from wci_sim.spec.handles import id_for
from wci_sim.spec.results import ActionResult, Problem

# Changed pages are kept as forks up to this size. Later ones are read at once, which takes longer and less room.
FORKED_PAGE_BYTES = 32 * 1024 * 1024

Begun = tuple[PageWatch, LogCounts, ActedOn | None]


class Recorder(Forkable):
    """Call `begin` before a step, and `end_action` or `end_move` after it, with the exception if it raised."""

    _watch: Cache[PageWatch | None] = None
    _forked_bytes = 0
    _is_in_step: Cache[bool] = False

    def __init__(self, tab: Tab, trace: Trace) -> None:
        self._tab = tab
        self._trace = trace
        self._traced_time = tab.client.clock.now()

    def catch_up(self) -> None:
        """Take in what has happened since the last step. What timers have done meanwhile is a step of its own."""
        tab = self._tab
        if tab.runner.scripts is None or self._is_in_step or tab.frame.shown is None:
            tab.bring_up_to_date()
            return
        clock = tab.client.clock
        watch, counts, _ = self.begin(tab.log_counts())
        seconds = clock.now() - self._traced_time
        try:
            tab.bring_up_to_date()
        finally:
            self._is_in_step = False
        has_changed = self._has_left(watch) or watch.shows_something_else_itself or watch.has_other_states
        if counts != tab.log_counts() or (seconds > 0 and (has_changed or type(clock) is VirtualClock)):
            self._traced_time = clock.now()
            step = {"wait": seconds if type(clock) is VirtualClock else max(0, round(seconds, 3)), "idle": True}
            page = self._page(watch) if has_changed or watch.shows_something_else else None
            watch.clear()
            self._trace.add(RecordedStep(step, False, LogReader(tab, counts).consequences(), None, page, time.time()))

    def add_idle_time(self) -> None:
        """A test may move a virtual clock itself."""
        clock = self._tab.client.clock
        if type(clock) is VirtualClock and (now := clock.now()) > self._traced_time:
            self._trace.add_plain("wait", now - self._traced_time)
            self._traced_time = now

    def begin(self, counts: LogCounts, request: object = None, *, may_stay: bool = True) -> Begun:
        tab, watch = self._tab, self._watch
        if watch is None or watch.document is not tab.bridge.document:
            watch = self._watch = PageWatch(tab.bridge.document, is_annotated=self._trace.options["annotate"])
        if may_stay and not watch.document.ignores_sheets:
            watch.watch_styles()
        target = None if request is None or watch.results_tell_states else _target(request, watch.document)
        self._is_in_step = True
        return watch, counts, target

    def end_action(self, begun: Begun, request: object, ending: ActionResult | BaseException) -> None:
        (watch, counts, _), tab = begun, self._tab
        watch.has_other_states = self._is_in_step = False
        if tab.runner.scripts is not None:  # A person may have waited for the page.
            self._skip_own_time()
        if watch.results_tell_states and isinstance(ending, ActionResult):
            has_news = counts != tab.log_counts()
            watch.has_changed |= len(ending.side_effects) >= SIDE_EFFECTS
            has_more = has_news or tab.downloads or ending.navigation or watch.shows_something_else
            if ending.success and not (has_more or (ending.value and PASSWORD_MASK in str(ending.value))):
                return self._trace.add(RecordedStep.of(ending, time.time()) if ending.side_effects else ending)
        fields, is_secret = _read(request, ending, watch.document)
        return self._end(begun, fields, ending, is_secret=is_secret)

    def end_move(self, begun: Begun, fields: Fields, ending: Result | BaseException) -> None:
        watch, self._is_in_step = begun[0], False
        self._skip_own_time()
        watch.has_changed |= watch.has_other_states
        self._end(begun, fields, ending, is_secret=False)

    def _skip_own_time(self) -> None:
        """On a virtual clock, a step takes the same time again in replay."""
        if type(clock := self._tab.client.clock) is VirtualClock:
            self._traced_time = clock.now()

    def _end(self, begun: Begun, fields: Fields, ending: Result | BaseException, *, is_secret: bool) -> None:
        watch, counts, target = begun
        consequences = LogReader(self._tab, counts).consequences()
        if isinstance(ending, BaseException):
            return self._trace.add(
                RecordedStep(fields, is_secret, consequences, None, None, time.time(), type(ending).__name__, target)
            )
        if ending is not None and (problems := problems_in(consequences, ending) + self._sheet_problems()):
            ending.problems = problems
        if ending is not None and self._tab.downloads:
            ending.downloads, self._tab.downloads = list(self._tab.downloads), ()
            from wci_sim.session.sent_fields import download_lines

            lines = download_lines(ending.downloads, self._trace.origin, self._tab.client.secrets.mask)
            consequences = consequences._replace(downloads=list(lines))
        if ending is not None and consequences.dialogs:
            ending.dialogs = consequences.dialogs[-DIALOGS:]
        page = (
            self._page(watch) if navigation_of(ending) or watch.shows_something_else or self._has_left(watch) else None
        )
        watch.clear()
        if consequences.downloads and ending is not None:
            ending = replace(ending, downloads=())
        return self._trace.add(RecordedStep(fields, is_secret, consequences, ending, page, time.time(), target=target))

    def _sheet_problems(self) -> list[Problem]:
        document = self._tab.bridge.document
        sheets = None if document.ignores_sheets else document.styles.sheets
        return [Problem("style", each) for each in sheets.take_news()[:PROBLEMS]] if sheets else []

    def _has_left(self, watch: PageWatch) -> bool:
        return watch.document is not self._tab.bridge.document

    def _page(self, watch: PageWatch) -> ShownPage | UnreadPage | ForkedPage | None:
        tab, trace = self._tab, self._trace
        if trace.dropped_count:
            return None
        if regions := trace.ignored_regions:
            return ShownPage.of(tab.bridge.document, is_annotated=trace.options["annotate"], without=regions)
        source = tab.frame.page_source() if self._has_left(watch) else None
        # The trace counts only the page's own response, so its frames must not be larger.
        if source is not None and source.size <= 2 * len(source.response.body):
            return UnreadPage(source)
        document = tab.bridge.document
        is_plain = document.ignores_sheets and not (trace.options["annotate"] or tab.scripts or document.has_frames)
        if is_plain and self._forked_bytes < FORKED_PAGE_BYTES:
            page = ForkedPage.of(document, shares_tree=watch.is_forked and not self._has_left(watch))
            watch.is_forked = True
            self._forked_bytes += page.size
            return page
        return ShownPage.of(document, is_annotated=trace.options["annotate"])


def _target(request: object, document: Document) -> ActedOn | None:
    return ActedOn.of(find_node(document, id_for(document, read_request(request)[0])))


def _read(request: object, ending: ActionResult | BaseException, document: Document) -> tuple[Fields, bool]:
    """The step for a request, and whether its value was typed into a secret field."""
    node_id, action, value, malformed = read_request(request)
    result, text = ending if isinstance(ending, ActionResult) else None, as_text(value)
    target = find_node(document, node_id)
    keeps_secret = isinstance(target, InputElement) and target.holds_secret
    went_in = result is not None and result.success and result.value is PASSWORD_MASK
    is_secret = text is not None and text in document.secrets and (went_in or keeps_secret)
    if is_secret:
        value = text
    elif result is not None and result.error and _may_have_missed_its_field(result, target, value):
        value = None if text is None else PASSWORD_MASK
    # What made a request malformed may have no JSON form. One without an id is refused in the same way.
    return {
        "nodeId": "" if malformed else node_id if result is None else result.node_id,
        "action": action,
        "value": result.value if result is not None and action == "drag" else value,
    }, is_secret


def _may_have_missed_its_field(refused: ActionResult, target: Element | None, value: object) -> bool:
    """Text that no field took may be a password. Any other text is refused in the same way."""
    code = refused.error and refused.error.code
    if code == "NODE_NOT_FOUND" or refused.value is PASSWORD_MASK:
        return True
    # What a field took and the page then undid is kept, since the page might not undo another value.
    return refused.action == "fill" and not (code == "VALIDATION_FAILED" and _takes(target, value))


def _takes(field: Element | None, value: object) -> bool:
    try:
        return field is not None and read_text(field, value) is not None
    except Refusal:
        return False
