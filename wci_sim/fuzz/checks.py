"""What counts as a fault, looked for after every step."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from traceback import walk_tb
from typing import Any, NamedTuple

from wci_sim.context.rules import fold
from wci_sim.dom import (
    AnchorElement,
    Document,
    Element,
    ElementKey,
    Observer,
)
from wci_sim.errors import DomError, OffSiteError, WciError
from wci_sim.fuzz.moves import generic, route_of
from wci_sim.importing import Crash
from wci_sim.session import Session
from wci_sim.session.log_reader import latest
from wci_sim.session.loose import differences
from wci_sim.session.steps import Fields
from wci_sim.session.verdicts import Result, refusal_of
from wci_sim.spec.annotations import read_json
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult
from wci_sim.spec.verbs import FITS_AS

Invariant = Callable[[Session], object]
"""It fails by raising, or by returning False."""

OWN_ERROR = "own-error"
"""The kind of an exception that wci_sim is to blame for."""

_APP_CALLERS = frozenset(("wci_sim.net.wsgi", "wci_sim.net.asgi"))


class Fault(NamedTuple):
    kind: str
    place: str
    """Faults of one kind in one place are the same fault."""
    message: str

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.place


class Checks(logging.Handler):
    """Carry out a step in a `with` block of this, and then ask for its `faults`.

    It listens to logging because frameworks turn an exception into a 500 page, and tell only their log of it.
    """

    def __init__(self, session: Session, invariants: Sequence[Invariant] = ()) -> None:
        super().__init__()
        self._session, self._invariants = session, invariants
        self._changes: dict[Document, _Changes] = {}
        self._denied: tuple[object, list[ElementKey]] = (None, [])

    def __enter__(self) -> None:
        session = self._session
        self._logged: BaseException | None = None
        self._document, self._sent_count = session.bridge.document, session.request_count
        self._prefixes = {each: id_prefix(each) for each in self._document.documents()}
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
        if isinstance(result, ActionResult) and result.success:
            found += self._of_denied_scopes(result)
        if self._invariants and not found and self._session.url != "about:blank":
            found += self._of_invariants()
        return found

    def _of_the_app(self, step: Fields, result: Result, error: Exception | None) -> Iterator[Fault]:
        session = self._session
        sent = latest(session.requests, session.request_count - self._sent_count)
        request = f"{sent[-1].method} {sent[-1].url}" if sent else ""
        route = f"{sent[-1].method} {route_of(sent[-1].url)}" if sent else ""
        refusal = refusal_of(result)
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
        elif sent and isinstance(result, ActionResult):
            # After a page come the requests for its frames and scripts, which say nothing of the link.
            last = result.navigation or sent[-1]
            # A form may well answer that it found nothing.
            if last.status == 405 or (last.status in (404, 410) and self._was_a_link(step["nodeId"])):
                message = f'"{step["nodeId"]}" leads to {last.method} {last.url}, which answered {last.status}'
                yield Fault("broken-link", f"{last.method} {route_of(last.url)}", message)

    def _was_a_link(self, node_id: str) -> bool:
        nodes = (NodeIndex.of(each).find(node_id.removeprefix(prefix)) for each, prefix in self._prefixes.items())
        node = next(filter(None, nodes), None)
        return bool(node and (node.attr("href") or node.enclosing(AnchorElement)))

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
                if invariant(self._session) is False:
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
