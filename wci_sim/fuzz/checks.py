"""What counts as a fault, looked for after every step."""

import inspect
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from traceback import walk_tb
from typing import Any

from wci_sim.context.rules import fold
from wci_sim.dom import Document, Element, ElementKey, Observer
from wci_sim.errors import DomError, OffSiteError, UsageError, WciError
from wci_sim.fuzz.injection import injections_in
from wci_sim.fuzz.moves import generic, route_of
from wci_sim.fuzz.refusals import Fault, Refusals, kind_of
from wci_sim.importing import Crash
from wci_sim.session import Session
from wci_sim.session.log_reader import latest
from wci_sim.session.loose import differences
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result, refusal_of
from wci_sim.spec.annotations import read_json
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult
from wci_sim.spec.verbs import FITS_AS

Invariant = Callable[[Session], object]
"""It fails by raising, or by returning False."""

OWN_ERROR = "own-error"
"""The kind of an exception that wci_sim is to blame for."""

_APP_CALLERS = frozenset(("wci_sim.net.wsgi", "wci_sim.net.asgi"))
_HANDLE = re.compile(r"@\d+ ?")


class Checks(logging.Handler):
    """Carry out a step in a `with` block of this, and then ask for its `faults`.

    It listens to logging because frameworks turn an exception into a 500 page, and tell only their log of it.
    """

    _is_off_the_path = False
    _last_change = ""

    def __init__(self, session: Session, invariants: Sequence[Invariant] = (), *, strict: bool = True) -> None:
        """Unless `strict`, it spares a refusal that earlier steps may have provoked, such as a 409."""
        super().__init__()
        self.accepted: set[str] = set()
        """The kinds of request that the site has not refused."""
        self._refusals = Refusals(strict=strict)
        self._left_pages: list[set[str]] = []
        """The lines of each page on which a user gave way to the other."""
        if any(inspect.iscoroutinefunction(each) or inspect.isgeneratorfunction(each) for each in invariants):
            raise UsageError("an invariant cannot be async or a generator, since calling it would check nothing")
        self._session, self._invariants = session, invariants
        self._changes: dict[Document, _Changes] = {}
        self._denied: tuple[object, list[ElementKey]] = (None, [])

    def __enter__(self) -> None:
        session = self._session
        self._logged: BaseException | None = None
        self._document, self._sent_count = session.bridge.document, session.request_count
        self._refusals.before(self._document)
        self._error_count = session.scripts.error_count if session.scripts else 0
        self._denied_before = self._denied_nodes()
        logging.getLogger().addHandler(self)

    def __exit__(self, *exception: object) -> None:
        logging.getLogger().removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.levelno >= logging.ERROR:
            self._logged = record.exc_info[1]

    def faults(self, step: Fields, result: Result, error: Exception | None) -> list[Fault]:
        found = [*self._of_the_app(step, result, error), *self._of_scripts(), *self._of_the_markup()]
        found += self._of_the_other_user(step)
        if isinstance(result, ActionResult) and result.success:
            found += self._of_denied_scopes(result)
        if self._invariants and self._is_on_a_page(found):
            found += self._of_invariants()
        return found

    def _is_on_a_page(self, faults: list[Fault]) -> bool:
        """An invariant may read the page, which a crash or a forged request can leave without what it needs."""
        has_crashed = any(fault.kind in ("exception", "server-error", "broken-link", OWN_ERROR) for fault in faults)
        return not has_crashed and self._session.url != "about:blank" and not self._is_off_the_path

    def _of_the_app(self, step: Fields, result: Result, error: Exception | None) -> Iterator[Fault]:
        session = self._session
        sent = latest(session.requests, session.request_count - self._sent_count)
        request = f"{sent[-1].method} {sent[-1].url}" if sent else ""
        route = f"{sent[-1].method} {route_of(sent[-1].url)}" if sent else ""
        refusal = refusal_of(result)
        refused = list(self._refusals.faults(step, result, sent))
        self.accepted.update(kind_of(each) for each in sent if each.status and each.status < 400)
        if sent:
            self._is_off_the_path = "action" not in step and any((each.status or 0) >= 400 for each in sent)
        if error is not None and (isinstance(error, DomError) or not isinstance(error, WciError)):
            if _is_the_sites(error):
                yield self._crash(error, f"{request or 'a listener'} raised", route)
            else:
                yield self._crash(error, "wci_sim itself raised", "")._replace(kind=OWN_ERROR)
        elif (error and not isinstance(error, OffSiteError)) or (refusal and refusal.code == "UNKNOWN_ERROR"):
            yield Fault("request-failed", route, refusal.message if refusal else str(error))
        elif failed := next((each for each in sent if (each.status or 0) >= 500), None):
            message, route = f"{failed.method} {failed.url} answered {failed.status}", route_of(failed.url)
            yield (
                self._crash(self._logged, f"{message} after", route)
                if self._logged
                else Fault("server-error", f"{failed.method} {route} {failed.status}", message)
            )
        else:
            yield from refused

    def _of_the_other_user(self, step: Fields) -> Iterator[Fault]:
        session, forged = self._session, step.get("forge", {})
        if "switch_user" in step:
            self._left_pages.append(set(lines_of(session)))
        elif self._left_pages and (line := forged.get("hides") or forged.get("keeps")) in self._left_pages[0]:
            if (line in lines_of(session)) == ("hides" in forged):
                deed = "reads" if "hides" in forged else "changes"
                way = "" if "hides" in forged else f" by {self._last_change}"
                message = f"the second user {deed} {line!r} of {forged['url']}{way}, to which only the first was led"
                yield Fault("other-user", f"{deed} {generic(way or route_of(forged['url']))}", message)
        elif "method" in forged:
            self._last_change = f"{forged['method']} {forged['url']}"

    def _crash(self, error: BaseException, opening: str, route: str) -> Fault:
        crash = Crash.of(error, self._session.secrets.mask)
        return Fault("exception", f"{crash.type_name} {crash.place or route}", f"{opening} {crash}")

    def _of_scripts(self) -> Iterator[Fault]:
        if scripts := self._session.scripts:
            for error in latest(scripts.errors, scripts.error_count - self._error_count):
                if not error.is_unsupported:
                    place = f"{route_of(error.url)}:{error.line} {error.message.partition(':')[0]}"
                    yield Fault("script-error", place, str(error))

    def _of_the_markup(self) -> Iterator[Fault]:
        documents = self._session.bridge.document.documents()
        self._changes = {each: self._changes.get(each) or _Changes(each) for each in documents}
        for document, changes in self._changes.items():
            ids, url = NodeIndex.of(document).ids, self._session.secrets.mask(document.url)
            yield from injections_in(document, url)
            if changes.ids is not ids:
                yield from _duplicates(ids.values(), url)
            for key in changes.take(ids):
                yield from _of_node(document, key, ids[key], url)

    def _denied_nodes(self) -> dict[str, Any]:
        session = self._session
        if not (denied := session.policy.rules.denied):
            return {}
        document = session.bridge.document
        index = NodeIndex.of(document)
        if self._denied[0] is not (scopes := index.scopes):
            chains = {key: scopes.chain(document.element_for(key)) for key in index.ids}
            self._denied = scopes, [each for each, chain in chains.items() if not denied.isdisjoint(map(fold, chain))]
        specs = index.specs(self._denied[1])
        return {each.id: {"desc": each.desc, "state": {**each.state, "focused": None}} for each in specs}

    def _of_denied_scopes(self, result: ActionResult) -> Iterator[Fault]:
        """On a page that stayed, or that a submission came back to."""
        document, navigation = self._session.bridge.document, result.navigation
        came_back = (
            navigation and navigation.method != "GET" and navigation.status < 400 and document.url == self._document.url
        )
        if self._denied_before and (document is self._document or came_back):
            now = self._denied_nodes()
            if diff := list(differences(self._denied_before, now)):
                changed = next(
                    name for name in self._denied_before | now if self._denied_before.get(name) != now.get(name)
                )
                message = f'"{result.node_id}" changed "{changed}", which is in a denied scope: {" ".join(diff[:2])}'
                yield Fault("denied-scope-changed", generic(changed), message)

    def _of_invariants(self) -> Iterator[Fault]:
        for number, invariant in enumerate(self._invariants, 1):
            name = getattr(invariant, "__name__", "<lambda>").replace("<lambda>", f"invariant {number}")
            try:
                answer = invariant(self._session)
                if not (answer is None or isinstance(answer, Sized) or answer):  # NumPy has a False of its own.
                    yield Fault("invariant", name, f"{name} does not hold")
            except Exception as error:
                crash = Crash.of(error, self._session.secrets.mask)
                yield Fault("invariant", f"{name} {crash.place}", f"{name} does not hold: {crash}")


class _Changes(Observer):
    """Which nodes of a document have not been checked as they are now."""

    def __init__(self, document: Document) -> None:
        self.ids: dict[ElementKey, str] | None = None
        self._changed: dict[ElementKey, None] = {}
        document.observe(self)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        self._changed[element.key] = None

    def take(self, ids: dict[ElementKey, str]) -> Iterable[ElementKey]:
        unchecked = ids if ids is not self.ids else [key for key in self._changed if key in ids]
        self.ids, self._changed = ids, {}
        return unchecked


def lines_of(session: Session) -> list[str]:
    """What the page shows, with the values of its fields."""
    _, *lines = session.distil_outline().splitlines()  # The first has the address.
    return [text for line in lines if (text := _HANDLE.sub("", line).strip())]


def _is_the_sites(error: BaseException) -> bool:
    """Whether it came through the user's own code, or out of an app that is installed like a library."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    is_from_an_app = not _APP_CALLERS.isdisjoint(modules) and not modules[-1].startswith("wci_sim.")
    return is_from_an_app or bool(Crash.of(error).place)


def _duplicates(ids: Iterable[str], url: str) -> Iterator[Fault]:
    seen: set[str] = set()
    for node_id in ids:
        if node_id in seen:
            yield Fault("duplicate-id", generic(node_id), f'more than one node has the id "{node_id}" on {url}')
            return
        seen.add(node_id)


def _of_node(document: Document, key: ElementKey, node_id: str, url: str) -> Iterator[Fault]:
    attr = document.reader(key).attr
    if (state := attr("data-wci-state")) and type(read_json(state)) is not dict:
        yield Fault("malformed-state", generic(node_id), f'the state of "{node_id}" on {url} is not a JSON object')
    if (verb := attr("data-wci-action")) and verb not in ("click", "navigate"):
        element, fits = document.element_for(key), FITS_AS[document.acts_as].get(verb)  # type: ignore[call-overload]
        waits_for_focus = verb == "focus" and (element.is_disabled or not element.check_visibility())
        if not (fits and fits(element)) and not waits_for_focus:
            message = f'"{node_id}" on {url} advertises "{verb}", which a <{element.local_name}> like it cannot take'
            yield Fault("unusable-verb", generic(node_id), message)
