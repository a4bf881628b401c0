"""Side effects: the other nodes whose state an action changed, or that it brought onto the page."""

from wci_sim import limits
from wci_sim.dom import Element, ElementKey
from wci_sim.spec.annotations import read_flag, read_state
from wci_sim.spec.frames import id_prefix
from wci_sim.spec.index import NodeIndex, OldAttributes
from wci_sim.spec.live_state import write_live_states
from wci_sim.spec.results import SideEffect


class SideEffectWatch:
    """Notes what happens to a page's nodes until `end`. One can run inside another, if a listener dispatches."""

    def __init__(self, index: NodeIndex) -> None:
        self._index = index
        self._outer = index.old_attributes, index.former_targets
        self._old_attributes: OldAttributes = {}
        self._former_targets: dict[str, ElementKey | None] = {}
        index.old_attributes, index.former_targets = self._old_attributes, self._former_targets

    def end(self) -> None:
        index = self._index
        write_live_states(index.document)
        index.refresh()
        index.old_attributes, index.former_targets = outer_attributes, outer_targets = self._outer
        if outer_attributes is not None and outer_targets is not None:
            outer_attributes.update(self._old_attributes | outer_attributes)
            outer_targets.update(self._former_targets | outer_targets)

    def side_effects(self, target: Element) -> list[SideEffect]:
        if len(self._old_attributes) <= 1 and not self._former_targets:
            return []
        index = self._index
        predecessors: dict[Element, ElementKey | None] = {element: element.key for element, _ in self._old_attributes}
        for name, key in self._former_targets.items():
            if (element := index.find(name)) is not None:
                predecessors[element] = key
        predecessors.pop(target, None)
        changed = [
            (element, name)
            for element, predecessor in predecessors.items()
            if (name := index.id_of(element) or "") and self._differs(predecessor, element)
        ]
        if len(changed) > 1:
            changed.sort(key=lambda each: each[0].flat_position())
        return [
            SideEffect(id_prefix(index.document) + name, read_state(element.attr))
            for element, name in changed[: limits.SIDE_EFFECTS]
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
