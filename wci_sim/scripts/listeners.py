"""The other half of `js/listeners.js`. For each type that a script listens for, a node has one listener in Python."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from wci_sim.dom import Element, Event, EventTarget, Node
from wci_sim.dom.frames import sandbox_allows
from wci_sim.dom.scripting import HANDLER_TYPES, WINDOW_HANDLER_TYPES, WITH_HANDLERS
from wci_sim.forks import Cache
from wci_sim.scripts.bindings import WrongTypeError, table
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.resources import OUTCOMES
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_HANDLER_TYPES = frozenset(HANDLER_TYPES)

ListenedTypes = list[tuple[str, bool]]
"""Each with whether it is for the capturing phase."""
_Leg = tuple[int, str, str | None, object, int, list[int], int, int, bool, object]
"""A stretch of an event's way: its number and type; its class and fields, the first time; its target and path; the
first and the last stop; whether it has been cancelled; and its related target."""


class _ScriptListeners(msgspec.Struct, frozen=True):
    """Forks share listeners, so this names no realm: the event leads to the right one."""

    capture: bool

    def __call__(self, event: Event) -> None:
        if (realm := event.current_target.owner_document.observer(_realm_class())) is not None:
            for each in realm.with_partners():
                if each is realm or event.current_target in each.calls.remote:
                    each.listeners.run(event, capture=self.capture)


@cache
def _realm_class() -> type[Realm]:
    from wci_sim.scripts.realm import Realm

    return Realm


_LISTENERS = {capture: _ScriptListeners(capture) for capture in (False, True)}


class Listeners(Service):
    _numbers: Cache[dict[Event, int]]
    _halted_at: Cache[Event | None] = None

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._numbers = {}
        """The events that JavaScript knows. It keeps its own copy once their dispatch has ended."""
        self._attributes: dict[tuple[EventTarget, str], tuple[Element, bool]] = {}
        """Each `on…` attribute that JavaScript has yet to see: its element, and whether it precedes the listeners."""

    def attribute_changed(self, element: Element, type: str) -> None:
        if type in _HANDLER_TYPES and sandbox_allows(self.realm.document, "scripts"):
            is_for_window = type in WINDOW_HANDLER_TYPES and element.local_name == "body"
            target = self.realm.document.default_view if is_for_window else element
            self._attributes[target, type] = element, False
            target.add_event_listener(type, _LISTENERS[False])
            self.realm.resources.note_listener(target, type)

    def add_handlers(self, root: Node) -> None:
        """Take up the `on…` attributes of elements that come from markup."""
        for element in WITH_HANDLERS.inclusive(root):
            for name in element.attributes:
                if name.startswith("on") and _LISTENERS[False] not in element.callbacks(name[2:]):
                    self.attribute_changed(element, name[2:])

    def drop_handlers(self, root: Element) -> None:
        """Let go of the attributes that JavaScript has not seen, of elements that have left the page."""
        for element in WITH_HANDLERS.inclusive(root) if self._attributes else ():
            for type in (name[2:] for name in element.attributes if name.startswith("on")):
                if element not in self.realm.calls.remote and self._attributes.pop((element, type), False):
                    element.remove_event_listener(type, _LISTENERS[False])

    def dispatch_whole(self, events: Sequence[Event]) -> int:
        """Where only scripts listen, events go all their way, one after another, in a single round trip."""
        realm, heard, count = self.realm, list[Event](), 0
        for event in () if realm.foreign.partners else events:
            callbacks = event.callbacks_on_path()
            if {*map(type, callbacks)} - {_ScriptListeners} or event.cancel_bubble:
                break
            if realm.document.has_shadow_trees and _meets_shadow_tree(event):
                break
            if callbacks:
                event.current_target = event.target
                if heard and self._attributes and self._unseen_handlers(event):
                    break
                heard.append(event)
            count += 1
        if heard:
            for event in heard:
                event.event_phase = Event.AT_TARGET
            self._enter(heard[0], [self._leg(event, None) for event in heard])
        return events.index(self._halted_at) + 1 if heard and self._halted_at in heard else count

    def run(self, event: Event, *, capture: bool) -> None:
        """Run the listeners of the target that the event has come to."""
        path = event.composed_path()
        place = path.index(event.current_target)
        self._enter(event, [self._leg(event, len(path) - 1 - place if capture else len(path) + place)])

    def listen(self, target: EventTarget, types: ListenedTypes) -> None:
        for type, capture in types:
            is_awaited = type in OUTCOMES and (capture or not target.callbacks(type))
            target.add_event_listener(type, _LISTENERS[capture], capture)
            if is_awaited:
                self.realm.resources.note_listener(target, type, capture)
            if self._attributes and not capture and (attribute := self._attributes.get((target, type))):
                self._attributes[target, type] = attribute[0], not self.realm.loader.parser.hides(attribute[0])

    def event(self, number: int) -> Event:
        for event, each in self._numbers.items():
            if each == number and event.event_phase:
                return event
        raise WrongTypeError("the event is no longer being dispatched")

    # What scripts call

    def add(self, target: EventTarget, *types: object) -> None:
        self.listen(target, shaped(types, ListenedTypes))

    def remove(self, target: EventTarget, type: str, capture: bool) -> None:
        if capture or (target, type) not in self._attributes:
            target.remove_event_listener(type, _LISTENERS[capture], capture)

    def take_attribute(self, target: EventTarget, type: str) -> object:
        return self._code(target, type) if (target, type) in self._attributes else None

    def drop_attribute(self, target: EventTarget, type: str) -> None:
        self._attributes.pop((target, type), None)

    def dispatch(self, target: EventTarget, number: int, kind: str, type: str, fields: object, cancelled: bool) -> bool:
        event = self._make(kind, type, shaped(fields, dict[str, Any]))
        event.default_prevented = cancelled
        if not self.realm.policy_check.permits("EventTarget.dispatchEvent", target, [event]):
            return False
        self._numbers[event] = number
        try:
            return target.dispatch_event(event)
        finally:
            del self._numbers[event]

    def outcome(self, number: int, is_cancelled: bool, is_stopped: bool, is_stopped_at_once: bool) -> None:
        event = self._halted_at = self.event(number)
        if is_cancelled:
            event.prevent_default()
        if is_stopped_at_once:
            event.stop_immediate_propagation()
        elif is_stopped:
            event.stop_propagation()

    def _code(self, target: EventTarget, type: str) -> tuple[str | None, int, Element, bool]:
        element, is_first = self._attributes.pop((target, type))
        code, line = element.attr(f"on{type}"), element.source_line
        may_run = not code or self.realm.loader.may_run_attribute(code, "script-src-attr", line)
        return code if may_run else None, line or 1, element, is_first

    def _unseen_handlers(self, event: Event) -> list[EventTarget]:
        return [each for each in event.composed_path() if (each, event.type) in self._attributes]

    def _enter(self, first: Event, legs: list[_Leg]) -> None:
        realm = self.realm
        unseen = self._unseen_handlers(first) if self._attributes else ()
        handlers = [(each, self._code(each, first.type)) for each in unseen] or None
        # The bridge is a script too, so in a browser the promise jobs of an action wait until it has been dispatched.
        runs_jobs = realm.document.person is not None or realm.tasks.is_running or realm.loader.is_loading
        self._halted_at = None
        realm.calls.enter("propagate", handlers, *legs, runs_jobs=runs_jobs, occasion=first.type)
        realm.history.note_navigation()

    def _leg(self, event: Event, stop: int | None) -> _Leg:
        class_name = fields = None
        if event not in self._numbers:
            # A script's own event, which is below zero, stays until what it activates has fired its events too.
            self._numbers = {each: number for each, number in self._numbers.items() if each.event_phase or number < 0}
            self._numbers[event] = max([0, *self._numbers.values()]) + 1
            events = table().events
            class_name, names = events.name_of(type(event)), events.script_names
            fields = {names[name]: value for name, value in vars(event).items() if name in names}
        *path, target = self.realm.calls.remote.numbers_of([*(targets := event.composed_path()), event.target])
        first, last = (0, len(path) + len(event.bubbles_through(targets)) - 1) if stop is None else (stop, stop)
        number, related = self._numbers[event], getattr(event, "related_target", None)
        return number, event.type, class_name, fields, target, path, first, last, event.default_prevented, related

    def _make(self, kind: str, type: str, given: dict[str, Any]) -> Event:
        events, objects = table().events, self.realm.calls.remote.objects
        made = events.made_by_scripts.get(kind, Event)
        fields: dict[str, Any] = {}
        for script_name, value in given.items():
            name = events.python_names.get(script_name, "")
            if name in made.FIELDS or name in ("bubbles", "cancelable", "composed"):
                is_handle = isinstance(value, dict) and isinstance(value.get("$"), int)
                fields[name] = objects.get(value["$"]) if is_handle else value
        event = made(type, **fields)
        event.is_trusted = given.get("isTrusted") is True
        return event


def _meets_shadow_tree(event: Event) -> bool:
    """Then the target, the related target and the path can differ from one stop to the next."""
    target = event.target
    ends = target, getattr(event, "related_target", None), *(target.ancestors() if isinstance(target, Node) else ())
    return any(isinstance(each, Node) and (each.get_root_node().host or getattr(each, "shadow", None)) for each in ends)
