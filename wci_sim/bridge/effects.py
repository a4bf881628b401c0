"""Side effects: the other nodes whose state an action changed, or that it brought onto the page."""

from collections.abc import Mapping

from wci_sim import limits
from wci_sim.dom import Element
from wci_sim.dom.search import Handle
from wci_sim.spec.annotations import read_flag, read_state
from wci_sim.spec.index import Journal, NodeIndex
from wci_sim.spec.results import SideEffect


def side_effects(index: NodeIndex, target: Element, before: Mapping[str, Handle], journal: Journal) -> list[SideEffect]:
    """`before` is `index.targets` as it was when the action began, and `journal` what has been written since."""
    now, element_for = index.targets, index.document.element_for
    suspects = {element: None for element, _ in journal}
    if now is not before:
        suspects.update({element_for(handle): None for name, handle in now.items() if before.get(name) is not handle})
    suspects.pop(target, None)
    ids, changed = index.ids, []
    for element in suspects:
        if (name := ids.get(element.handle)) is not None:
            is_target = now[name] is element.handle
            predecessor = before.get(name) if is_target else element.handle
            if predecessor is None or _differs(element_for(predecessor), element, journal):
                changed.append(element)
    if len(changed) > 1:
        changed.sort(key=Element.tree_position)
    return [SideEffect(ids[each.handle], read_state(each.attr)) for each in changed[: limits.SIDE_EFFECTS]]


def _differs(predecessor: Element, element: Element, journal: Journal) -> bool:
    """A node that is drawn anew with the same id and state has not changed."""

    def old_attr(name: str) -> str | None:
        return journal.get((predecessor, name), predecessor.attr(name))

    was_revealed = read_flag(old_attr("data-wci-hidden")) and not read_flag(element.attr("data-wci-hidden"))
    return was_revealed or read_state(old_attr) != read_state(element.attr)
