"""Carrying out steps in Chromium, and holding the address, the requests and the text to what was recorded."""

import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from itertools import pairwise
from typing import Any, Self, cast

from playwright.sync_api import ElementHandle, Error

from wci_sim import errors
from wci_sim.browser import verbs
from wci_sim.browser.chromium import Chromium
from wci_sim.browser.network import is_scripts_header
from wci_sim.browser.snapshot import Snapshot
from wci_sim.browser.threads import Threads
from wci_sim.dom import urls
from wci_sim.dom.css.screen import DEFAULT_VIEWPORT, Screen
from wci_sim.errors import UsageError
from wci_sim.net import SentRequest
from wci_sim.session import Session
from wci_sim.session.checking import CurrentRules, LostTargetError
from wci_sim.session.comparing import Ignored
from wci_sim.session.locator_text import is_locator, read_locator
from wci_sim.session.log_reader import Consequences
from wci_sim.session.outcomes import describe_consequences, within
from wci_sim.session.replaying import BrowserOptions, Played, Player
from wci_sim.session.sent_fields import describe_sent
from wci_sim.session.steps import Fields, Step, StepFile
from wci_sim.session.timer_requests import TimerRequests
from wci_sim.session.waiting import folded_text
from wci_sim.spec.frames import find_node

_PATIENCE_SECONDS = 2
"""How long Chromium may take to come to what was recorded, once it seems to be at rest."""
_FOR_THE_POLICY = {"grant", "revoke", "confirm"}


class BrowserPlayer(Player):
    """The session opens no page. It lends its site, its options and its secrets."""

    def __init__(
        self,
        file: StepFile,
        session: Session,
        passwords: Mapping[str, str] | None,
        ignore: Ignored,
        wanted: BrowserOptions,
    ) -> None:
        super().__init__(file, session, passwords, ignore)
        if type(self._rules) is not CurrentRules:
            raise UsageError(f"{file.name} is of an older format: first record it again, with wci-sim run --update")
        if session.url != "about:blank":
            raise UsageError("a browser cannot take over a session that has opened a page: give the site")
        options = session.trace.options
        reads_sheets = options.get("styles", options["annotate"] or options["scripts"])
        width, height = options.get("viewport", DEFAULT_VIEWPORT)
        screen = Screen(width, height, options["scripts"])
        self._blank = {"ignores_sheets": not reads_sheets, "screen": screen, "acts_as": session.acts_as}
        self._threads, self._chromium = Threads(), Chromium()
        self._start = partial(self._chromium.start, session, session._tab.client, self._threads, wanted)
        waits = (pair for pair in pairwise(self.steps) if pair[1].fields.keys() & {"wait", "wait_for"})
        self._waits_after = {step.line: wait.outcome or {} for step, wait in waits}
        self._timer_requests = TimerRequests(self.steps if session._tab.client.is_live else [], session.trace.origin)
        outcomes = [step.outcome for step in self.steps if step.outcome]
        self._recorded_errors = "\n".join(str(line) for each in outcomes for line in each.get("scriptErrors", ()))
        self._regions = file.header.ignore_regions
        self._page: dict[str, Any] = {}
        """The last that was recorded."""

    def __enter__(self) -> Self:
        try:
            self._threads.in_browser(self._start)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        with self._threads:
            self._threads.in_browser(self._chromium.close)

    def play(self, step: Step) -> Played:
        with self._session.branch or nullcontext():
            return self._threads.in_browser(partial(self._play, step))

    def _play(self, step: Step) -> Played:
        chromium, recorded, comparison = self._chromium, step.outcome, self._rules.comparison
        comparison.note_present(recorded or {})
        self._timer_requests.begin()
        for log in (chromium.network.errors, chromium.script_errors):
            log.clear()
        self._session.trace.add_passwords(self._passwords.used_by(step.fields))
        try:
            if not _is_our_own_refusal(step):
                self._perform(step, self._passwords.fill_in(comparison.follow(step.fields)))
        except (Error, LostTargetError) as error:
            # Playwright cannot open a download, or a page that got no answer. The requests tell of those.
            is_told = chromium.network.log and step.fields.keys() & {"open", "back", "reload"}
            if not (is_told or (recorded or {}).keys() & {"error", "raised"}):
                return Played(step, None, None, [f"+ {self.mask(_reason(error))}"], [])
        chromium.settle()
        end = time.monotonic() + _PATIENCE_SECONDS
        while (diff := self._differences(step)) and time.monotonic() < end:
            chromium.settle()
        failures = list(self._failures()) if recorded is None else []
        chromium.network.end_step(self._requests_of(step))
        raised = next(iter(chromium.network.errors), None)
        if isinstance(raised, UsageError):
            raise raised
        return Played(step, None, raised, diff, self.mask(failures))

    def _perform(self, step: Step, fields: Fields) -> None:
        chromium, page = self._chromium, self._chromium.page
        match fields:
            case {"action": action, "nodeId": node_id}:
                value = fields.get("value")
                value = self._find(Step(step.line, fields), str(value)) if action == "drag" else value
                verbs.act(page, self._find(step, node_id), action, value, as_person=self._session.acts_as == "person")
            case {"open": url}:
                page.goto(urls.resolve(url, self._session._tab.client.base_url) or url)
            case {"back": _} if len(page.context.pages) > 1 and page.evaluate("history.length") == 1:
                page.close()
            case {"back": _}:
                page.go_back()
            case {"reload": _}:
                page.reload()
            case {"wait": seconds, "idle": _}:
                chromium.skip(seconds)
            case {"wait": seconds}:
                chromium.wait(seconds)
            case {"wait_for": wanted}:
                has_come = partial(self._has_come, wanted, fields.get("state"))
                chromium.wait(fields.get("timeout", 5), has_come)
                if not has_come():
                    raise LostTargetError(f"{wanted} was waited for in vain")
            case {"evaluate": source}:
                page.evaluate(source)
            case _ if not fields.keys() & _FOR_THE_POLICY:
                raise UsageError(f'a "{next(iter(fields))}" step cannot be carried out in a browser')

    def _has_come(self, wanted: str, state: str | None) -> bool:
        if state is None:
            return folded_text(wanted) in folded_text(" ".join(self._snapshot().text(())))
        locator = read_locator(wanted, self._chromium.page)
        if state == "attached":
            return bool(locator.count())
        return locator.is_visible() != (state == "hidden") and (state != "enabled" or locator.is_enabled())

    def _find(self, step: Step, node_id: str) -> ElementHandle:
        if is_locator(node_id):
            return cast("ElementHandle", read_locator(node_id, self._chromium.page).element_handle())
        target, lost = (step.outcome or {}).get("target"), LostTargetError(f'the page has no node "{node_id}"')
        frame = target.get("frame", "") if target else ""
        if target:  # Each frame is a snapshot of its own.
            step = step._replace(outcome={"target": target | {"frame": ""}})
        for snapshot in list(self._snapshot().with_frames())[bool(frame) :]:
            try:
                own_id = node_id.removeprefix(frame)
                own_id = cast("CurrentRules", self._rules).find(snapshot.document, step, own_id) if target else own_id
            except LostTargetError as error:
                lost = error
                continue
            for name in (own_id, own_id.rpartition("/")[2]):
                if (element := find_node(snapshot.document, name)) is not None:
                    return snapshot.handle(element)
        raise lost

    def _snapshot(self) -> Snapshot:
        with suppress(Error):  # The page was left meanwhile.
            return Snapshot(self._chromium.page.main_frame, self._session, self._blank)
        self._chromium.settle()
        return Snapshot(self._chromium.page.main_frame, self._session, self._blank)

    def _requests_of(self, step: Step) -> dict[str, SentRequest]:
        """What a page asks for once it is painted belongs to the next wait, since a session needs time for a frame."""
        origin = self._session.trace.origin
        own = (step.outcome or {}).get("requests", ())
        awaited = self._waits_after.get(step.line, {}).get("requests", ())
        return {
            key: sent
            for key, sent in self._chromium.network.sent.items()
            if (line := f"{sent.method} {within(origin, sent.url)} {sent.status}") in own or line not in awaited
        }

    def _differences(self, step: Step) -> list[str]:
        if (recorded := step.outcome) is None:
            return []
        network, origin = self._chromium.network, self._session.trace.origin
        requests = self._timer_requests.of_step(step, list(self._requests_of(step).values()))
        self._page = recorded.get("page", self._page)
        old = {key: recorded.get(key) for key in ("requests", "sent")}
        new = describe_consequences(Consequences(requests), None, origin) | describe_sent(requests, origin, self.mask)
        if "url" in recorded and not old["requests"] and requests:  # A trace leaves out a navigation's only request.
            old["requests"] = [f"{recorded['method']} {recorded['url'].partition('#')[0]} {recorded['status']}"]
        old["headers"] = [
            line
            for line in recorded.get("headers", ())
            if is_scripts_header(line.partition(": ")[0].rpartition(" ")[2])
        ]
        for each in (old, new):
            each["headers"] = sorted(each.get("headers") or ())
            # Requests that go side by side have no order, and a browser may fetch a page again to go back to it.
            lines = each.get("requests") or ()
            each["requests"] = sorted(line for line in lines if not ("back" in step.fields and line.startswith("GET ")))
        if network.errors or not hasattr(errors, recorded.get("raised", "WciError")):
            old["raised"], new["raised"] = (
                recorded.get("raised"),
                next((type(e).__name__ for e in network.errors), None),
            )
        if "scriptErrors" not in recorded:  # A timer's error may come a step early, and the DOM's are worded otherwise.
            thrown = self.mask([each.replace(origin, "") for each in self._chromium.script_errors])
            new["scriptErrors"] = [each for each in thrown if each not in self._recorded_errors]
        if self._page and "raised" not in recorded:
            old |= {"url": self._page.get("url"), "text": self._page.get("text")}
            new |= {"url": within(origin, self._chromium.page.url), "text": self._snapshot().text(self._regions)}
        diff = list(self._rules.comparison.differences(self.mask(old), self.mask(new)))
        # A real clock does not stand still between steps, so what the next one waits for may have come.
        if diff and self._session._tab.client.is_live and (page := self._waits_after.get(step.line, {}).get("page")):
            old |= {"url": page.get("url"), "text": page.get("text")}
            return diff if any(self._rules.comparison.differences(self.mask(old), self.mask(new))) else []
        return diff

    def _failures(self) -> Iterator[str]:
        network = self._chromium.network
        for key, sent in network.sent.items():
            if (sent.status or 400) >= 400 and key not in network.unanswered and not network.errors:
                yield f"{sent.method} {sent.url} got {sent.status or 'no answer'}"
        yield from (f"a script threw {message}" for message in self._chromium.script_errors)


def _is_our_own_refusal(step: Step) -> bool:
    """A browser knows no policy. It does get to refuse a form for itself."""
    recorded = step.outcome or {}
    is_tried = recorded.get("error") in (None, "VALIDATION_FAILED", "UNKNOWN_ERROR") or "requests" in recorded
    is_bad_value = (
        "error" in recorded and step.fields["action"] not in ("click", "press", "submit") and "page" not in recorded
    )
    return not is_tried or is_bad_value or recorded.get("raised") in ("PolicyError", "UsageError")


def _reason(error: Exception) -> str:
    """Of Playwright's log, the first line and the last that says what was in the way."""
    first, *log = str(error).splitlines()
    causes = [
        line.strip(" -") for line in log if "intercepts" in line or "element is " in line.replace("is visible,", "")
    ]
    return " ".join([first, *causes[-1:]])
