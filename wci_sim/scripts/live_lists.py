"""What each live collection last held. A loop that writes as it goes asks for its collection again every time round."""

from collections.abc import Callable, Sequence
from typing import Any

from wci_sim.dom import Element, Node
from wci_sim.forks import Cache, Forkable

# The members of most collections depend only on how elements are arranged. These depend on more.
_BY_ATTRIBUTE = ("elements", "getElementsByClassName", "getElementsByName")
_NAMING_ATTRIBUTES = frozenset(("class", "form", "id", "name", "type"))
_BY_ANYTHING = ("selectedOptions",)


class LiveLists(Forkable):
    _last: Cache[dict[object, tuple[object, list[Any]]]]

    def __init__(self) -> None:
        self._last = {}
        self._arrangement = self._naming = 0

    @property
    def version(self) -> int:
        """Grows when elements come or go, or are given other names."""
        return self._arrangement + self._naming

    def clear(self) -> None:
        self._last.clear()

    def attribute_changed(self, name: str) -> None:
        self._naming += name in _NAMING_ATTRIBUTES

    def children_changed(self, nodes: Sequence[Node]) -> None:
        self._arrangement += any(isinstance(node, Element) for node in nodes)

    def if_changed(self, member: str, root: Node, arguments: Sequence[object], read: Callable[[], Any]) -> object:
        """None when the collection is as the script last saw it. Else how many of its first and last members stay, and
        what now lies between those."""
        key = member, root, *arguments
        last_stamp, last_items = self._last.get(key, (None, None))
        stamp = None
        if not member.endswith(_BY_ANYTHING):
            stamp = self._arrangement, self._naming if member.endswith(_BY_ATTRIBUTE) else 0
            if stamp == last_stamp:
                return None
        items = list(read())
        self._last[key] = stamp, items
        if last_items is None:
            return 0, 0, items
        if items == last_items:
            return None
        shared = min(len(items), len(last_items))
        if items[:shared] == last_items[:shared]:
            return shared, 0, items[shared:]
        if items[-shared:] == last_items[-shared:]:
            return 0, shared, items[:-shared]
        return 0, 0, items
