"""Formats 1 and 2 know no scrolling, dragging or other clicks, and their person typed a whole value with one key."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from wci_sim.bridge.guarded_person import GuardedPerson
from wci_sim.dom import Document
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.person import typing
from wci_sim.semantics import gestures
from wci_sim.session.session import Session
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import State

_KEYS = frozenset((*gestures.VERBS, *gestures.FACTS))


class _PersonOfFormat2(GuardedPerson):
    follows_focus = False

    def type_into(self, field: TextControl, text: str) -> None:
        typing.type_at_once(self, text)

    def wait(self, seconds: float, condition: Callable[[], bool] | None = None) -> None:
        if condition is not None:
            super().wait(seconds, condition)


@contextmanager
def old_person(session: Session) -> Iterator[None]:
    bridge = session._tab.bridge
    bridge.person_class, bridge.hides_markers = _PersonOfFormat2, False
    try:
        yield
    finally:
        del bridge.person_class, bridge.hides_markers


def is_gesture_node(document: Document, node_id: str) -> bool:
    """Whether only a gesture makes it a node."""
    if (element := find_node(document, node_id)) is None:
        return False
    index = NodeIndex.of(element.owner_document)
    node = index.inferred(element)
    return node is not None and node.kind in gestures.KINDS and index.is_inferred(index.id_of(element))


def without_gesture_keys(state: State) -> State:
    return {key: value for key, value in state.items() if key not in _KEYS or value is not True}


def without_gestures(outcome: dict[str, Any], document: Document) -> dict[str, Any]:
    kept = {key: value for key, value in outcome.items() if key != "sideEffects"}
    if "state" in kept:
        kept["state"] = without_gesture_keys(kept["state"])
    effects = outcome.get("sideEffects", {}).items()
    if left := {name: without_gesture_keys(state) for name, state in effects if not is_gesture_node(document, name)}:
        kept["sideEffects"] = left
    return kept
