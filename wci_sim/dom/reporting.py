"""The part of a document that tells its observers of each change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from wci_sim.dom.element import Element
from wci_sim.dom.factory import NodeFactory
from wci_sim.dom.focus import APPEARANCE_ATTRIBUTES, Focus
from wci_sim.dom.node import CharacterData, Node
from wci_sim.dom.observers import LiveState, Observer, TextChange
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.walks import shadow_including
from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.dom.shadow import ShadowRoot

AnyObserver = TypeVar("AnyObserver")


class Reporting(NodeFactory):
    focus_state: Focus
    _unsignalled: dict[ShadowRoot, None]
    observers: tuple[Observer, ...] = ()
    version = 0
    """Grows with every change to a tree or an attribute."""

    def finish_twin(self) -> None:
        self.observers = tuple([each for each in self.observers if isinstance(each, Forkable)])

    def observe(self, observer: Observer) -> None:
        """From now on, tell `observer` of every change."""
        self.observers += (observer,)

    def stop_observing(self, observer: Observer) -> None:
        """Undo `observe`."""
        place = self.observers.index(observer)
        self.observers = self.observers[:place] + self.observers[place + 1 :]

    def observer(self, kind: type[AnyObserver]) -> AnyObserver | None:
        """The observer of this class, if there is one."""
        for observer in self.observers:
            if type(observer) is kind:
                return observer
        return None

    def _report_attribute(self, element: Element, name: str, old: str | None) -> None:
        self.version += 1
        if name not in self._made_names:
            self._note_names(name)
        if self._change_index is not None:
            self._change_index.attribute_changed(element, has_new_clue=old is None or name == "class")
        if not name.startswith("data-"):
            if name in ("id", "name", "for"):
                cast("ParentNode", element.get_root_node())._renamed(element, name, old)
            elif name == "slot" and element._parent is not None and element._parent.shadow is not None:
                element._parent.shadow._reassign()
            if name in APPEARANCE_ATTRIBUTES:
                self.focus_state.is_dirty = True
            element._attribute_changed(name, old)
        for observer in self.observers:
            observer.attribute_changed(element, name, old)

    def _report_top_layer(self, element: Element) -> None:
        self.version += 1
        self.focus_state.is_dirty = True
        element.report_state(LiveState.TOP_LAYER)

    def _report_text(self, node: CharacterData, change: TextChange) -> None:
        self.version += 1
        is_in_page = node.is_connected
        for observer in self.observers:
            if is_in_page or observer.hears_detached:
                observer.text_changed(node, change)

    def _report_children(
        self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int, *, is_in_page: bool
    ) -> None:
        for observer in self.observers:
            if is_in_page or observer.hears_detached:
                observer.children_changed(parent, added, removed, index)
        name = "connected" if added else "disconnected"
        for observer in self.observers if is_in_page else ():
            if getattr(type(observer), name) is not getattr(Observer, name):
                for element in shadow_including(added or removed):
                    getattr(observer, name)(element)

    def _report_slots(self, shadow: ShadowRoot) -> None:
        self.version += 1
        self.focus_state.is_dirty = True
        self._unsignalled[shadow] = None
        for observer in self.observers:
            observer.slots_changed(shadow.host)
