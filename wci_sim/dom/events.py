"""Events and their dispatch: https://dom.spec.whatwg.org/#events"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from wci_sim import limits
from wci_sim.errors import DomError, LimitError
from wci_sim.forks import Forkable, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document


class Event(Forkable):
    """Something that happens to a target. The keywords of a subclass's constructor are its `FIELDS`."""

    FIELDS: ClassVar[dict[str, Any]] = {}
    """What the class adds to a plain event, with the defaults: a subclass's annotated attributes."""
    NONE, CAPTURING_PHASE, AT_TARGET, BUBBLING_PHASE = range(4)

    # Whatever is hit is typed loosely, so that a listener can read `event.target.value` without a cast.
    target: Any = None
    current_target: Any = None
    event_phase = NONE
    default_prevented = False
    is_trusted = False
    """Whether the browser made it, and not a script or a listener."""
    time_stamp = 0.0
    _path: Sequence[EventTarget] = ()
    _stopped = False
    _stopped_at_once = False
    _passive = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.FIELDS = cls.FIELDS | {name: vars(cls)[name] for name in cls.__annotations__ if name in vars(cls)}

    def __init__(
        self, type: str, *, bubbles: bool = False, cancelable: bool = False, composed: bool = False, **fields: Any
    ) -> None:
        self.type = type
        self.bubbles = bubbles
        self.cancelable = cancelable
        self.composed = composed
        if not fields.keys() <= self.FIELDS.keys():
            raise TypeError(f"{self!r} has no field {min(fields.keys() - self.FIELDS.keys())!r}")
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.type}>"

    def trusted(self) -> Self:
        """Mark this as the browser's own."""
        self.is_trusted = True
        return self

    @property
    def cancel_bubble(self) -> bool:
        return self._stopped

    def prevent_default(self) -> None:
        if self.cancelable and not self._passive:
            self.default_prevented = True

    def stop_propagation(self) -> None:
        self._stopped = True

    def stop_immediate_propagation(self) -> None:
        self._stopped = self._stopped_at_once = True

    def callbacks_on_path(self) -> list[Callback]:
        """All that it would call, if no listener stepped in."""
        type, path, found = self.type, self._path, []
        for target in path:
            if type in target._listeners:
                is_reached = self.bubbles or target is path[0]
                found += [each.callback for each in target._listeners[type] if is_reached or each.capture]
        return found + [listener.callback for _, listener in path[0]._document._delegates.get(type, ())]

    def bubbles_through(self, path: Sequence[EventTarget]) -> Sequence[EventTarget]:
        """How far up its path it goes. Chromium keeps a form from hearing the `submit` or `reset` of what it holds."""
        if self.bubbles and self.type in ("submit", "reset"):
            return [path[0], *takewhile(lambda each: getattr(each, "local_name", "") != "form", path[1:])]
        return path if self.bubbles else path[:1]

    def composed_path(self) -> list[EventTarget]:
        """The targets that it passes, without those in closed shadow trees that the current one is outside."""
        if not self._path or not self._path[0]._document.has_shadow_trees:
            return list(self._path)
        known = set(_scopes(self.current_target))
        return [each for each in self._path if all(root.mode == "open" or root in known for root in _scopes(each)[:-1])]


Callback = Callable[[Any], object]


class Listener(NamedTuple):
    callback: Callback
    capture: bool = False
    once: bool = False
    passive: bool = False


# A browser fires these in a task of their own, after the script that caused them has finished.
_QUEUED_TYPES = frozenset(("close", "hashchange", "select", "selectionchange", "toggle"))


class EventTarget(Forkable):
    queue_event: Callable[[EventTarget, Event], object] | None = None
    """Set on a document by whatever gives it an event loop. Without one, every event fires at once."""
    dispatch_whole: Callable[[Sequence[Event]], int] | None = None
    """Set on a document by whatever can take events along their paths by itself. It gives how many it has taken."""

    host: Any = None
    """Only a shadow root has one."""
    _document: Document
    # Replaced, never changed in place, so that a running dispatch and a fork can both hold the old one.
    _listeners: Shared[dict[str, tuple[Listener, ...]]] = {}  # noqa: RUF012

    @property
    def owner_document(self) -> Document:
        return self._document

    def add_event_listener(
        self, type: str, callback: Callback, capture: bool = False, *, once: bool = False, passive: bool = False
    ) -> None:
        listeners = self._listeners.get(type, ())
        if not (listeners and any(each.callback == callback and each.capture == capture for each in listeners)):
            self._will_change()
            self._listeners = {**self._listeners, type: (*listeners, Listener(callback, capture, once, passive))}
            self._document.heard_types.add(type)
            self._listeners_changed(type)

    def remove_event_listener(self, type: str, callback: Callback, capture: bool = False) -> None:
        if listeners := self._listeners.get(type):
            kept = tuple(each for each in listeners if each.callback != callback or each.capture != capture)
            self._listeners = {each: kept for each, kept in {**self._listeners, type: kept}.items() if kept}
            self._listeners_changed(type)

    @property
    def listened_types(self) -> Collection[str]:
        """The types of event for which it has a listener of its own."""
        return self._listeners.keys()

    def callbacks(self, type: str) -> list[Callback]:
        """All that would be called here for an event of this type."""
        if type not in self._listeners and not self._document._delegates:
            return []
        return [each.callback for each in (*self._listeners.get(type, ()), *self._delegated_listeners(type))]

    def dispatch_event(self, event: Event) -> bool:
        """Run the listeners; False if one cancelled the event. An exception in a listener propagates."""
        dispatch_run(((self, event),))
        return not event.default_prevented

    def fire(self, type: str, kind: Callable[..., Event] = Event, **fields: Any) -> bool:
        """Dispatch an event of the browser's own, at no cost when nothing listens for it."""
        if type not in self._document.heard_types:
            return True
        event = kind(type, **fields).trusted()
        if type in _QUEUED_TYPES and (queue := self._document.queue_event) is not None:
            queue(self, event)
            return True
        return self.dispatch_event(event)

    def _listeners_changed(self, type: str) -> None:
        for observer in self._document.observers:
            observer.listeners_changed(self, type)

    def get_root_node(self, composed: bool = False) -> EventTarget:
        return self

    def _event_parent(self, event: Event) -> EventTarget | None:
        """Where an event goes next: https://dom.spec.whatwg.org/#get-the-parent"""
        return None

    def _delegated_listeners(self, type: str) -> Sequence[Listener]:
        return ()

    def _will_change(self) -> None:
        """Runs before anything that a fork must copy."""


def dispatch_run(run: Sequence[tuple[EventTarget, Event]]) -> int:
    """Dispatch the first event, and perhaps more while nothing comes of them. Gives how many were dispatched."""
    document, events = run[0][0]._document, [event for _, event in run]
    if events[0]._path:
        raise DomError("InvalidStateError", f"this {events[0].type} event is already being dispatched")
    if document._dispatch_depth >= limits.NESTED_DISPATCHES:
        raise LimitError(f"listeners dispatched events over {limits.NESTED_DISPATCHES} deep, at {events[0].type!r}")
    now = document.clock.now() * 1000
    for target, event in run:
        event.target, event.time_stamp = target, now
        event._path = path = [target]
        while (parent := path[-1]._event_parent(event)) is not None:
            path.append(parent)
    document._dispatch_depth += 1
    try:
        if document.dispatch_whole is not None and (count := document.dispatch_whole(events)):
            return count
        (_propagate_across_trees if document.has_shadow_trees else _propagate)(events[0])
        return 1
    finally:
        document._dispatch_depth -= 1
        for event in events:
            event._path, event.current_target, event.event_phase = (), None, Event.NONE
            event._stopped = event._stopped_at_once = event._passive = False


def _propagate(event: Event) -> None:
    path = event._path
    for target in reversed(path):
        if event.type in target._listeners:
            _invoke(target, event, capture=True)
    for target in event.bubbles_through(path):
        if event._stopped:
            break
        _invoke(target, event, capture=False)


def _propagate_across_trees(event: Event) -> None:
    """Each tree sees the event come from one of its own nodes, and one that stays inside a host ends there."""
    origin, related = event.target, getattr(event, "related_target", None)
    stops, target = [], origin
    for each in event._path:
        seen_related = retarget(related, each) if related is not None else None
        if each is target and seen_related is target and related is not origin:
            break
        stops.append((each, target, seen_related))
        if each.host is not None and target.get_root_node() is each:
            target = each.host
    event._path = [each for each, _, _ in stops]
    bubbled = set(event.bubbles_through(event._path)) if stops else ()
    for capture, order in ((True, stops[::-1]), (False, stops)):
        for each, event.target, seen_related in order:
            if related is not None:
                event.related_target = seen_related  # type: ignore[attr-defined]
            if capture or each in bubbled or each is event.target:
                _invoke(each, event, capture=capture)
    if event.target.get_root_node().host is not None:
        event.target = None


def retarget(target: Any, seen_from: EventTarget) -> Any:
    """The target, or the host that hides it from there: https://dom.spec.whatwg.org/#retarget"""
    scopes = _scopes(seen_from)
    while target is not None and (root := target.get_root_node()).host is not None and root not in scopes:
        target = root.host
    return target


def _scopes(target: EventTarget) -> list[Any]:
    """The root of its tree, then that of the tree's host, and so on outwards."""
    roots = [target.get_root_node()]
    while roots[-1].host is not None:
        roots.append(roots[-1].host.get_root_node())
    return roots


def _invoke(target: EventTarget, event: Event, *, capture: bool) -> None:
    own = target._listeners.get(event.type, ())
    delegated = () if capture else target._delegated_listeners(event.type)
    if event._stopped or not (own or delegated):
        return
    event.current_target = target
    if target is event.target:
        event.event_phase = Event.AT_TARGET
    else:
        event.event_phase = Event.CAPTURING_PHASE if capture else Event.BUBBLING_PHASE
    for listener in own:
        current = target._listeners.get(event.type, ())
        if listener.capture == capture and (current is own or any(each is listener for each in current)):
            if listener.once:
                target.remove_event_listener(event.type, listener.callback, capture)
            _call(listener, event)
    for listener in delegated:
        _call(listener, event)


def _call(listener: Listener, event: Event) -> None:
    if not event._stopped_at_once:
        event._passive = listener.passive
        listener.callback(event)
