"""The other half of `js/listeners.js`. For each type that a script listens for, a node has one listener in Python."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from wci_sim.dom import Element, Event, EventTarget, Node
from wci_sim.dom.frames import sandbox_allows
from wci_sim.dom.scripting import HANDLER_TYPES, WINDOW_HANDLER_TYPES, WITH_HANDLERS
from wci_sim.forks import Cache
from wci_sim.scripts.bindings import WrongTypeError, table
from wci_sim.scripts.handles import shaped
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

_HANDLER_TYPES = frozenset(HANDLER_TYPES)


class _ScriptListeners(msgspec.Struct, frozen=True):
    """Forks share listeners, so this names no realm: the event leads to the right one."""

    capture: bool

    def __call__(self, event: Event) -> None:
        if (realm := event.current_target.owner_document.observer(_realm_class())) is not None:
            for each in (realm, *realm.foreign.sharing(event.current_target)) if realm.foreign.partners else (realm,):
                each.listeners.run(event, capture=self.capture)


@cache
def _realm_class() -> type[Realm]:
    from wci_sim.scripts.realm import Realm

    return Realm


_LISTENERS = {capture: _ScriptListeners(capture) for capture in (False, True)}


class Listeners(Service):
    _numbers: Cache[dict[Event, int]]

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
                if element not in self.realm.calls.handles and self._attributes.pop((element, type), False):
                    element.remove_event_listener(type, _LISTENERS[False])

    def run(self, event: Event, *, capture: bool) -> None:
        """Run a target's listeners. If only scripts listen, the rest of the path goes in the same round trip."""
        realm, path, type = self.realm, event.composed_path(), event.type
        place = path.index(event.current_target)
        first = last = len(path) - 1 - place if capture else len(path) + place
        is_alone = all(isinstance(each, _ScriptListeners) for target in path for each in target.callbacks(type))
        is_alone &= not realm.foreign.partners
        if is_alone and not (realm.document.has_shadow_trees and _meets_shadow_tree(event, path)):
            last = 2 * len(path) - 1 if event.bubbles else len(path)
        attributes = self._attributes and [
            (each, self._code(each, type)) for each in path if (each, type) in self._attributes
        ]
        description = None if event in self._numbers else self._describe(event)
        # The bridge is a script too, so in a browser the promise jobs of an action wait until it has been dispatched.
        runs_jobs = realm.tasks.is_running or realm.loader.is_loading or realm.document.person is not None
        realm.calls.enter(
            "propagate",
            *(self._numbers[event], description, event.target, path, first, last),
            *(event.default_prevented, getattr(event, "related_target", None), attributes or ()),
            runs_jobs=runs_jobs,
            occasion=type,
        )
        if last != first:
            event.stop_propagation()
        realm.history.note_navigation()

    def event(self, number: int) -> Event:
        for event, each in self._numbers.items():
            if each == number and event.event_phase:
                return event
        raise WrongTypeError("the event is no longer being dispatched")

    # What scripts call

    def add(self, target: EventTarget, type: str, capture: bool) -> None:
        target.add_event_listener(type, _LISTENERS[capture], capture)
        self.realm.resources.note_listener(target, type)
        if not capture and (attribute := self._attributes.get((target, type))):
            self._attributes[target, type] = attribute[0], not self.realm.loader.horizon.hides(attribute[0])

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
        event = self.event(number)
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

    def _describe(self, event: Event) -> object:
        # A script's own event, which is below zero, stays until what it activates has fired its events too.
        self._numbers = {each: number for each, number in self._numbers.items() if each.event_phase or number < 0}
        self._numbers[event] = max([0, *self._numbers.values()]) + 1
        events = table().events
        names = events.script_names
        fields = {names[name]: value for name, value in vars(event).items() if name in names}
        return events.name_of(type(event)), event.type, fields

    def _make(self, kind: str, type: str, given: dict[str, Any]) -> Event:
        events, objects = table().events, self.realm.calls.handles.objects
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


def _meets_shadow_tree(event: Event, path: list[EventTarget]) -> bool:
    """Then the target, the related target and the path can differ from one stop to the next."""
    ends = (*path, getattr(event, "related_target", None))
    return any(isinstance(each, Node) and (each.get_root_node().host or getattr(each, "shadow", None)) for each in ends)
