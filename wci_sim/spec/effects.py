"""Side effects: the other nodes whose state an action changed, or that it brought onto the page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom import Element, ElementKey
from wci_sim.spec.annotations import read_flag, read_state
from wci_sim.spec.results import SideEffect

if TYPE_CHECKING:
    from wci_sim.spec.roster import JournalEntry, Roster

WATCHED = frozenset(("data-wci-state", "data-wci-hidden", "type"))
"""The attributes that can make a side effect."""


def side_effects(roster: Roster, changes: Sequence[JournalEntry], target: Element, prefix: str) -> list[SideEffect]:
    """Those of the author's nodes, from the changes that an action on `target` has made."""
    old_attributes: dict[tuple[Element, str], str | None] = {}
    former_targets: dict[str, ElementKey | None] = {}
    for element, name, old in changes:
        if element is None:
            former_targets.setdefault(name, old)
        else:
            old_attributes.setdefault((element, name), old)
    predecessors: dict[Element, ElementKey | None] = {element: element.key for element, _ in old_attributes}
    predecessors |= {element: key for name, key in former_targets.items() if (element := roster.find(name))}
    predecessors.pop(target, None)

    def differs(predecessor: ElementKey | None, element: Element) -> bool:
        """A node that is drawn anew with the same id and state has not changed."""
        if predecessor is None:
            return True
        earlier = roster.document.element_for(predecessor)

        def old_attr(name: str) -> str | None:
            return old_attributes.get((earlier, name), earlier.attr(name))

        was_revealed = read_flag(old_attr("data-wci-hidden")) and not read_flag(element.attr("data-wci-hidden"))
        return was_revealed or read_state(old_attr) != read_state(element.attr)

    ids = {each: roster.id_of(each) or "" for each in predecessors}
    changed = [each for each, key in predecessors.items() if ids[each] and differs(key, each)]
    elements = roster.in_order(changed) if len(changed) > 1 else changed
    return [SideEffect(prefix + ids[each], read_state(each.attr)) for each in elements[: limits.SIDE_EFFECTS]]
