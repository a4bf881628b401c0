"""Side effects: the other nodes whose state an action changed, or that it brought onto the page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom import Element, ElementKey, Observer
from wci_sim.spec.annotations import read_flag, read_state
from wci_sim.spec.live_state import write_live_states
from wci_sim.spec.results import SideEffect

if TYPE_CHECKING:
    from wci_sim.spec.index import AuthoredNodes

_WATCHED = frozenset(("data-wci-state", "data-wci-hidden", "type"))


class SideEffectWatch(Observer):
    """Notes what happens to the author's nodes until `end`. One can run inside another, if a listener dispatches."""

    _has_others = False

    def __init__(self, index: AuthoredNodes, target: Element, prefix: str) -> None:
        index.refresh()
        self._prefix = prefix
        self._index, self._target, self._outer_targets = index, target, index.former_targets
        self._old_attributes: dict[tuple[Element, str], str | None] = {}
        self._former_targets: dict[str, ElementKey | None] = {}
        index.former_targets = self._former_targets
        index.document.observe(self)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name in _WATCHED:
            self._old_attributes.setdefault((element, name), old)
            if element is not self._target:
                self._has_others = True

    def end(self) -> list[SideEffect]:
        index = self._index
        write_live_states(index.document)
        index.refresh()
        index.document.stop_observing(self)
        index.former_targets = outer = self._outer_targets
        if outer is not None:
            outer.update(self._former_targets | outer)
        return self._side_effects() if self._has_others or self._former_targets else []

    def _side_effects(self) -> list[SideEffect]:
        index = self._index
        predecessors: dict[Element, ElementKey | None] = {element: element.key for element, _ in self._old_attributes}
        for name, key in self._former_targets.items():
            if (element := index.find(name)) is not None:
                predecessors[element] = key
        predecessors.pop(self._target, None)
        changed = {
            element: name
            for element, predecessor in predecessors.items()
            if (name := index.id_of(element) or "") and self._differs(predecessor, element)
        }
        elements = index.in_order(changed) if len(changed) > 1 else list(changed)
        return [
            SideEffect(self._prefix + changed[each], read_state(each.attr)) for each in elements[: limits.SIDE_EFFECTS]
        ]

    def _differs(self, predecessor: ElementKey | None, element: Element) -> bool:
        """A node that is drawn anew with the same id and state has not changed."""
        if predecessor is None:
            return True
        earlier = self._index.document.element_for(predecessor)

        def old_attr(name: str) -> str | None:
            return self._old_attributes.get((earlier, name), earlier.attr(name))

        was_revealed = read_flag(old_attr("data-wci-hidden")) and not read_flag(element.attr("data-wci-hidden"))
        return was_revealed or read_state(old_attr) != read_state(element.attr)
