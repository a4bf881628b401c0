"""The numbers by which JavaScript knows Python's nodes and other objects. No object ever crosses.

JavaScript keeps the parent of each node that it knows (`js/tree.js`), so each message brings it notices of what has
changed there. The nodes that it makes ahead of Python have numbers below zero.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from wci_sim.dom import CharacterData, Document, Element, Node, ParentNode, TemplateElement
from wci_sim.forks import Forkable, Shallow
from wci_sim.scripts.bindings import WrongTypeError, table

Notice = tuple[object, ...]

_LONGEST_TOLD_TEXT = 300


class RemoteObjects(Forkable):
    _kinds: Shallow[dict[Notice, int]]
    _notices: Shallow[list[Notice]]

    def __init__(self, document: Document) -> None:
        self.objects: dict[int, Any] = {0: document.default_view, 1: document}
        self.knows_move = False
        """Whether JavaScript already knows of the change to the tree, or to a text, that is under way."""
        self.known_attribute: tuple[Element, str] | None = None
        """Likewise, the attribute that is being set."""
        self._numbers: dict[object, int] = {document.default_view: 0, document: 1}
        self._last_number, self._heard_count = 1, 0
        self._kinds = {}
        self._notices = []
        self._moved: dict[Node, None] = {}
        self._rewritten: dict[Element, None] = {}
        self._retexted: dict[Node, None] = {}
        self._revalued: dict[Element, None] = {}
        self._hosts: dict[object, None] = {}
        self._focused: Element | None = None

    def __contains__(self, value: object) -> bool:
        return value in self._numbers

    def encode(self, value: object) -> object:
        """The JSON form of an object, which is null unless the table has an interface for it."""
        number = self._numbers.get(value)
        if number is None and table().interface_of(value) is None:
            return None
        return {"$": self._introduce(value) if number is None else number}

    def numbers_of(self, values: Sequence[object]) -> list[int]:
        try:
            return [*map(self._numbers.__getitem__, values)]
        except KeyError:
            return [*map(self._introduce, values)]

    def add(self, number: int, node: Node) -> None:
        """Take a node that JavaScript has already made a wrapper for."""
        self.objects[number], self._numbers[node] = node, number

    def notify(self, *notice: object) -> None:
        self._notices.append(notice)

    def attribute_changed(self, element: Element, name: str) -> None:
        if element in self._numbers and (element, name) != self.known_attribute and not name.startswith("data-wci-"):
            self._rewritten[element] = None

    def value_changed(self, element: Element) -> None:
        if element in self._numbers:
            self._revalued[element] = None

    def text_changed(self, node: CharacterData) -> None:
        """JavaScript may know the text as all that the parent holds, without knowing the node."""
        holder = node if node in self._numbers else node.parent_node
        if holder is not None and holder in self._numbers and not self.knows_move:
            self._retexted[holder] = None

    def note_host(self, element: Element) -> None:
        """JavaScript asks for the shadow root only of an element that it knows to have one."""
        if element in self._numbers and element not in self._hosts:
            self._hosts[element] = None
            self.notify("host", self._numbers[element])

    def tell_children(self, parent: Node, children: Sequence[Node]) -> None:
        """Spare JavaScript from asking for them."""
        self._tell_moves()
        self.notify("children", self._introduce(parent), self.numbers_of(children))

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        if self.knows_move:
            return
        numbers = self._numbers
        self._moved.update({node: None for node in added or removed if node in numbers})
        if added and parent in numbers:
            self.notify("inserted", numbers[parent], numbers.get(added[0].previous_sibling))
        elif len(removed) == 1 and parent in numbers:
            self._retexted[parent] = None

    def take_notices(self) -> list[Notice]:
        if self._moved:
            self._tell_moves()
        if (focus := self.objects[1].focus_state).element is not self._focused:
            self._focused = focus.element
            self.notify("focus", self.numbers_of(focus.holders()))
        if len(heard := self.objects[1].heard_types) != self._heard_count:
            self._heard_count = len(heard)
            self.notify("heard", sorted(heard))
        if self._rewritten:
            self._notices += [("attributes", self._numbers[each], {**each.attributes}) for each in self._rewritten]
            self._rewritten = {}
        if self._retexted or self._revalued:
            self._notices += [("text", self._numbers[each], _told_text(each)) for each in self._retexted]
            self._notices += [("value", self._numbers[each]) for each in self._revalued]
            self._retexted, self._revalued = {}, {}
        notices, self._notices = self._notices, []
        return notices

    def loose_groups(self) -> list[list[int]]:
        """The handles of all that is not in the page, with those of one tree together."""
        holders = {each.content: each for each in self._numbers if isinstance(each, TemplateElement)}
        groups: dict[object, list[int]] = {}
        for root, number in self._numbers.items():
            while isinstance(root, Node):
                root = root.get_root_node()
                if (holder := holders.get(root) or root.host) is None:  # type: ignore[call-overload]
                    break
                root = holder
            groups.setdefault(root, []).append(number)
        return [group for root, group in groups.items() if root not in (self.objects[0], self.objects[1])]

    def forget(self, numbers: list[int]) -> None:
        for number in numbers:
            self._hosts.pop(self.objects[number], None)
            del self._numbers[self.objects.pop(number)]

    def _tell_moves(self) -> None:
        for node in self._moved:
            parent = node.parent_node
            self.notify("moved", self._numbers[node], None if parent is None else self._introduce(parent))
        self._moved.clear()

    def _introduce(self, value: object) -> int:
        """The object's number. If it has none, give it one, and likewise its ancestors."""
        strangers, known = [], value
        while known is not None and known not in self._numbers:
            strangers.append(known)
            known = known.parent_node if isinstance(known, Node) else None
        number = self._numbers.get(known)
        for each in reversed(strangers):
            parent, self._last_number = number, self._last_number + 1
            number = self._numbers[each] = self._last_number
            self.objects[number] = each
            content = {**each.attributes} if isinstance(each, Element) else _told_text(each)
            self._notices.append(("new", number, self._kind_of(each), parent, content))
            if isinstance(each, Element) and each.shadow is not None:
                self.note_host(each)
        return self._numbers[value]

    def _kind_of(self, value: object) -> int:
        interface = table().interface_of(value)
        assert interface is not None
        kind = (interface.name, *[getattr(value, name) for name in interface.fixed])
        if kind not in self._kinds:
            self._kinds[kind] = len(self._kinds)
            self.notify("kind", kind)
        return self._kinds[kind]


def _told_text(node: object) -> str | None:
    if isinstance(node, CharacterData) and node.node_type in (Node.TEXT_NODE, Node.COMMENT_NODE):
        return node.data if len(node.data) <= _LONGEST_TOLD_TEXT else None
    return None


def shaped(value: object, shape: Any) -> Any:
    try:
        return msgspec.convert((value,), _holder_of(shape)).value
    except msgspec.ValidationError as error:
        raise WrongTypeError(str(error)) from None


@cache
def _holder_of(shape: Any) -> Any:
    """msgspec works out any other type anew each time, which takes longer than the converting."""
    return msgspec.defstruct("Holder", [("value", shape)], array_like=True)


def to_bytes(text: str) -> bytes:
    """Bytes cross as Latin-1 text."""
    return text.encode("latin-1", "replace")
