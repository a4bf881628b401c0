"""A script's listeners and `on…` handlers, as listeners of the Python DOM."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec

from wci_sim.dom import CustomEvent, Element, Event, EventTarget, MouseEvent, Node
from wci_sim.dom.events import LoneTarget
from wci_sim.dom.scripting import HANDLER_TYPES, WITH_HANDLERS
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_HANDLER_TYPES = frozenset(HANDLER_TYPES)
# https://html.spec.whatwg.org/multipage/webappapis.html#window-reflecting-body-element-event-handler-set
_WINDOW_TYPES = frozenset(
    ("beforeunload", "blur", "error", "focus", "hashchange", "load", "message", "pagehide", "pageshow", "popstate")
) | {"resize", "scroll", "storage", "unhandledrejection", "unload"}


class _ScriptListener(msgspec.Struct, frozen=True):
    """Forks share listeners, so this names no realm: the event leads to the right one."""

    callback: int | None
    """None stands for the target's `on…` handler, whichever that is at the time."""

    def __call__(self, event: Event) -> None:
        from wci_sim.scripts.realm import Realm

        if (realm := event.current_target.owner_document.observer(Realm)) is not None:
            realm.listeners.run(self.callback, event)


class Listeners(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._handlers: dict[tuple[EventTarget, str], int | Element | None] = {}
        """A callback that a script has set, or the element whose attribute holds the code."""

    def add(self, target: EventTarget, type: str, callback: int, capture: bool, once: bool, passive: bool) -> None:
        target.add_event_listener(type, _ScriptListener(callback), capture, once=once, passive=passive)

    def remove(self, target: EventTarget, type: str, callback: int, capture: bool) -> None:
        target.remove_event_listener(type, _ScriptListener(callback), capture)

    def handler(self, target: EventTarget, type: str) -> object:
        """The callback's number, or an attribute's code with its first line and its element."""
        handler = self._handlers.get((self._holder(target, type), type))
        if not isinstance(handler, Element):
            return handler
        source = handler.attr(f"on{type}") or ""
        return source, self.realm.loader.allot_lines(source, self.realm.document.url, handler.source_line), handler

    def set_handler(self, target: EventTarget, type: str, handler: int | Element | None) -> None:
        target = self._holder(target, type)
        if handler is None:
            self._handlers.pop((target, type), None)
            target.remove_event_listener(type, _ScriptListener(None))
        else:
            self._handlers[target, type] = handler
            target.add_event_listener(type, _ScriptListener(None))

    def attribute_changed(self, element: Element, type: str) -> None:
        if type in _HANDLER_TYPES:
            self.set_handler(element, type, None if element.attr(f"on{type}") is None else element)

    def add_handlers(self, root: Node) -> None:
        """Take up the `on…` attributes of elements that come from markup."""
        for element in WITH_HANDLERS.inclusive(root):
            for name in element.attributes:
                if name.startswith("on") and (self._holder(element, name[2:]), name[2:]) not in self._handlers:
                    self.attribute_changed(element, name[2:])

    def run(self, callback: int | None, event: Event) -> None:
        realm, target = self.realm, event.current_target
        # The bridge is a script too, so in a browser the promise jobs of an action wait until it has been dispatched.
        runs_jobs = realm.tasks.is_running or realm.loader.is_loading
        if callback is None:
            realm.calls.enter("runHandler", self.handler(target, event.type), event, target, runs_jobs=runs_jobs)
        else:
            realm.calls.enter("runListener", callback, event, target, runs_jobs=runs_jobs)
        realm.history.note_navigation()

    def fire(self, target: EventTarget, type: str, *, bubbles: bool = False, **kind: dict[str, Any]) -> None:
        """Dispatch an event of the browser's own. `kind` gives its class in JavaScript, with that class's fields."""
        if self.realm.document.hears(type):
            event = Event(type, bubbles=bubbles)
            for name, fields in kind.items():
                self.realm.calls.enter("describeEvent", event, name, msgspec.json.encode(fields).decode())
            target.dispatch_event(event)

    def new_event(self, kind: str, type: str, bubbles: bool, cancelable: bool, detail: object) -> Event:
        if kind == "custom":
            return CustomEvent(type, detail=detail, bubbles=bubbles, cancelable=cancelable)
        return (MouseEvent if kind == "mouse" else Event)(type, bubbles=bubbles, cancelable=cancelable)

    def new_target(self) -> EventTarget:
        return LoneTarget(self.realm.document)

    def detail(self, event: CustomEvent) -> str:
        """That of an event made in Python, as JSON. Whatever is not data is null."""
        return msgspec.json.encode(event.detail, enc_hook=lambda _: None).decode()

    def _holder(self, target: EventTarget, type: str) -> EventTarget:
        is_for_window = type in _WINDOW_TYPES and isinstance(target, Element) and target.local_name == "body"
        return self.realm.document.default_view if is_for_window else target
