"""Nodes, and how to get from one to another: https://dom.spec.whatwg.org/#nodes"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from wci_sim.dom.events import Event, EventTarget
from wci_sim.dom.observers import TextChange
from wci_sim.dom.text import well_formed
from wci_sim.errors import DomError
from wci_sim.forks import Cache, Fork, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.native import NativeNode
    from wci_sim.dom.parent import ParentNode
    from wci_sim.dom.shadow import ShadowRoot, SlotElement

# How far a subtree has moved from the markup that it was parsed from. The native tree still answers any question
# that such a change cannot affect.
UNCHANGED, STATE_CHANGED, ATTRIBUTES_CHANGED, RESHAPED = range(4)


class _ParsedParent:
    """Finds a node's parent when it is first asked for, so that making a node does not make its ancestors."""

    def __get__(self, node: Node, owner: type) -> ParentNode | None:
        source, document = node._source, node._document
        above = None if source is None else source.parent
        node._parent = parent = None if above is None else document.parent_for(above)
        return parent


class Node(EventTarget):
    ELEMENT_NODE, TEXT_NODE, PROCESSING_INSTRUCTION_NODE, COMMENT_NODE = 1, 3, 7, 8
    DOCUMENT_NODE, DOCUMENT_TYPE_NODE, DOCUMENT_FRAGMENT_NODE = 9, 10, 11

    node_type: ClassVar[int]
    shadow: ShadowRoot | None = None
    """An element's shadow root, even a closed one."""
    _parent: ParentNode | None = _ParsedParent()  # type: ignore[assignment]
    _source: Shared[NativeNode | None] = None
    _drift = UNCHANGED
    _index_hint = 0
    _made_subtree: Cache[list[Element] | None] = None
    """What `few_made_elements` has found, until children come or go below it."""
    _has_own_state = False
    """Whether a fork must copy it, and cannot make it again from its source and the document's tables."""
    _manual_slot: SlotElement | None = None

    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def node_name(self) -> str:
        raise NotImplementedError

    @property
    def parent_node(self) -> ParentNode | None:
        return self._parent

    @property
    def parent_element(self) -> Element | None:
        parent = self._parent
        return parent if parent is not None and parent.node_type == 1 else None  # type: ignore[return-value]

    @property
    def flat_parent(self) -> Element | None:
        """The element that it is shown in: its slot, its shadow tree's host, or else its parent."""
        parent: Any = self._parent
        if parent is None or parent.node_type != 1:
            return parent and parent.host  # type: ignore[no-any-return]
        return parent if parent.shadow is None else parent.shadow.slot_for(self) or parent  # type: ignore[no-any-return]

    def flat_ancestors(self) -> Iterator[Element]:
        """Each `flat_parent` in turn, nearest first."""
        node = self.flat_parent
        while node is not None:
            yield node
            node = node.flat_parent

    @property
    def is_left_out(self) -> bool:
        """Whether it is a host's child that no slot shows, or the fallback content of a slot that is filled."""
        parent = self._parent
        if parent is None or not self._document.has_shadow_trees:
            return False
        return bool(parent._slotted()) if parent.shadow is None else parent.shadow.slot_for(self) is None

    @property
    def assigned_slot(self) -> SlotElement | None:
        """The slot that shows it, unless that is in a closed shadow tree."""
        shadow = None if self._parent is None else self._parent.shadow
        return shadow.slot_for(self) if shadow is not None and shadow.mode == "open" else None

    def ancestors(self) -> Iterator[Element]:
        """The elements around this node, nearest first."""
        node = self._parent
        while node is not None and node.node_type == 1:
            yield node  # type: ignore[misc]
            node = node._parent

    def get_root_node(self, composed: bool = False) -> Node:
        """The top of its tree. With `composed`, a shadow root leads on to its host."""
        node: Node = self
        while (parent := node._parent) is not None:
            node = parent
        return node.host.get_root_node(composed=True) if composed and node.host is not None else node

    @property
    def is_connected(self) -> bool:
        return self.get_root_node(composed=True) is self._document

    def contains(self, other: Node | None) -> bool:
        while other is not None and other is not self:
            other = other._parent
        return other is not None

    def flat_contains(self, other: Node | None) -> bool:
        """Whether `other` is this node or is shown inside it."""
        return other is not None and (other is self or any(each is self for each in other.flat_ancestors()))

    def tree_position(self) -> list[int]:
        """A key that sorts the nodes of one tree into tree order."""
        position, node = [], self
        while node._parent is not None:
            position.append(node.child_index())
            node = node._parent
        return position[::-1]

    def flat_position(self) -> list[tuple[bool, int]]:
        """Likewise, for the flat tree."""
        nodes = [self, *self.flat_ancestors()]
        return [(node.is_left_out, node.child_index()) for node in reversed(nodes) if node._parent is not None]

    @property
    def child_nodes(self) -> list[Node]:
        return list(self._child_list())

    def has_child_nodes(self) -> bool:
        return bool(self._child_list())

    @property
    def first_child(self) -> Node | None:
        return next(iter(self._child_list()), None)

    @property
    def last_child(self) -> Node | None:
        return next(reversed(self._child_list()), None)

    def child_index(self) -> int:
        """Its place among its parent's child nodes."""
        siblings = cast("ParentNode", self._parent)._child_list()
        hint = self._index_hint
        if hint >= len(siblings) or siblings[hint] is not self:
            hint = self._index_hint = siblings.index(self)
        return hint

    def siblings(self, step: int) -> Iterator[Node]:
        """The later ones, or with a `step` of -1 the earlier ones, nearest first."""
        if self._parent is not None:
            siblings = self._parent._child_list()
            for index in range(self.child_index() + step, len(siblings) if step > 0 else -1, step):
                siblings[index]._index_hint = index
                yield siblings[index]

    @property
    def next_sibling(self) -> Node | None:
        return next(self.siblings(1), None)

    @property
    def previous_sibling(self) -> Node | None:
        return next(self.siblings(-1), None)

    @property
    def next_element_sibling(self) -> Element | None:
        return cast("Element | None", next((node for node in self.siblings(1) if node.node_type == 1), None))

    @property
    def previous_element_sibling(self) -> Element | None:
        return cast("Element | None", next((node for node in self.siblings(-1) if node.node_type == 1), None))

    @property
    def text_content(self) -> str:
        return ""

    @text_content.setter
    def text_content(self, text: str) -> None:
        """A node that has no text ignores it."""

    def remove(self) -> None:
        if self._parent is not None:
            self._parent.remove_child(self)

    def before(self, *nodes: Node | str) -> None:
        if (parent := self._parent) is not None:
            previous = next((node for node in self.siblings(-1) if node not in nodes), None)
            addition = parent._as_one_node(nodes)
            parent.insert_before(addition, parent.first_child if previous is None else previous.next_sibling)

    def after(self, *nodes: Node | str) -> None:
        if (parent := self._parent) is not None:
            following = next((node for node in self.siblings(1) if node not in nodes), None)
            parent.insert_before(parent._as_one_node(nodes), following)

    def replace_with(self, *nodes: Node | str) -> None:
        if (parent := self._parent) is not None and self not in nodes:
            parent.replace_child(parent._as_one_node(nodes), self)
        else:
            self.after(*nodes)

    def clone_node(self, deep: bool = False) -> Self:
        copy = self._clone()
        pending: list[tuple[Node, Node]] = [(self, copy)]
        while pending:
            original, twin = pending.pop()
            if (shadow := original.shadow) is not None and shadow.clonable:
                pending.append((shadow, shadow._clone_onto(cast("Element", twin))))
            children = original._markup_parent()._child_list() if deep or original is not self else ()
            if children:
                clones = [child._clone() for child in children]
                cast("ParentNode", twin._markup_parent())._adopt_parsed(clones)
                pending.extend(zip(children, clones, strict=True))
        return copy

    def make_twin(self, fork: Fork) -> Self:
        if self._source is None or self._has_own_state:
            return fork.blank(self)
        return cast("Self", fork.twin(self._document).node_for(self._source))

    def _clone(self) -> Self:
        return type(self)(self._document)

    def _markup_parent(self) -> Node:
        """Where the nodes between this one's tags go: in itself, unless it is a template."""
        return self

    def _child_list(self) -> Sequence[Node]:
        return ()

    def _slotted(self) -> Sequence[Node]:
        """What a slot shows of its host's."""
        return ()

    def _event_parent(self, event: Event) -> EventTarget | None:
        parent = self._parent
        return parent if parent is None or parent.shadow is None else parent.shadow.slot_for(self) or parent

    def _will_change(self, drift: int = STATE_CHANGED) -> None:
        if not self._has_own_state:
            self._keep_in_forks()
        if self._drift < drift:
            self._drift_to(drift)

    def _keep_in_forks(self) -> None:
        self._has_own_state = True
        if self._source is not None:
            self._document._stateful.append(self)

    def _drift_to(self, drift: int) -> None:
        node: Node | None = self
        while node is not None and node._drift < drift:
            if node._drift == UNCHANGED:
                node._drift = STATE_CHANGED
                node._fix_parsed_state()
            node._drift = drift
            if drift == RESHAPED and not node._has_own_state:
                node._keep_in_forks()
            elif node._source is not None:
                node._document._drifts[node._source] = drift
            node = node._parent

    def _fix_parsed_state(self) -> None:
        """Runs before the subtree first changes: work out now whatever depends on the markup as it was parsed."""


class CharacterData(Node):
    def __init__(self, document: Document, data: str) -> None:
        self._document, self._parent, self._data = document, None, data

    def __repr__(self) -> str:
        return f"<{self.node_name} {self._data[:40]!r}>"

    @property
    def data(self) -> str:
        return self._data

    @data.setter
    def data(self, data: str) -> None:
        self.replace_data(0, len(self._data), data)

    node_value = text_content = data

    def replace_data(self, offset: int, count: int, data: str) -> None:
        """Put `data` in place of up to `count` characters from `offset` on."""
        old, data = self._data, well_formed(data)
        if not 0 <= offset <= len(old):
            raise DomError("IndexSizeError", f"the offset {offset} is outside the range from 0 to {len(old)}")
        self._will_change(RESHAPED)
        self._data = old[:offset] + data + old[offset + count :]
        if self._parent is not None:
            self._parent._content_changed()
        self._document._report_text(self, TextChange(old, offset, min(count, len(old) - offset), len(data)))

    def _clone(self) -> Self:
        return type(self)(self._document, self._data)


class Text(CharacterData):
    node_type = Node.TEXT_NODE
    node_name = "#text"


class CdataSection(Text):
    node_type = 4
    node_name = "#cdata-section"


class Comment(CharacterData):
    node_type = Node.COMMENT_NODE
    node_name = "#comment"


class ProcessingInstruction(CharacterData):
    node_type = Node.PROCESSING_INSTRUCTION_NODE

    def __init__(self, document: Document, data: str, target: str) -> None:
        super().__init__(document, data)
        self.target = target

    @property
    def node_name(self) -> str:
        return self.target

    def _clone(self) -> Self:
        return type(self)(self._document, self._data, self.target)


class DocumentType(Node):
    node_type = Node.DOCUMENT_TYPE_NODE

    def __init__(self, document: Document, name: str, public_id: str, system_id: str) -> None:
        self._document = document
        self.name, self.public_id, self.system_id = name, public_id, system_id

    @property
    def node_name(self) -> str:
        return self.name

    def _clone(self) -> Self:
        return type(self)(self._document, self.name, self.public_id, self.system_id)
