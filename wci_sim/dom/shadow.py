"""Shadow trees and their slots: https://dom.spec.whatwg.org/#shadow-trees"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import cast

from wci_sim import limits
from wci_sim.dom.attributes import ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.events import Event, EventTarget, retarget
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.interactive import TemplateElement
from wci_sim.dom.node import RESHAPED, Node
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.dom.search import Search
from wci_sim.dom.serializing import serialize_children
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.dom.walks import shadow_roots
from wci_sim.errors import DomError, LimitError
from wci_sim.forks import Cache

_HOST_TAGS = split_tokens("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span")
_RESERVED_NAMES = re.compile("annotation-xml|color-profile|font-face(-src|-uri|-format|-name)?|missing-glyph")
_SLOTS = Search.for_tags("slot")
_DECLARATIONS = Search("template[shadowrootmode]", html_only=True)


def is_custom_name(name: str) -> bool:
    """Whether a custom element may have this name."""
    return "-" in name and "a" <= name[0] <= "z" and name == ascii_lower(name) and not _RESERVED_NAMES.fullmatch(name)


class ShadowRoot(TreeScope, DocumentFragment):
    """The root of the tree that a host shows in place of its children. `Element.attach_shadow` makes one."""

    host: Element
    mode = "open"
    delegates_focus = clonable = serializable = is_declarative = False
    slot_assignment = "named"

    _announced: dict[SlotElement, list[Node]] = {}  # noqa: RUF012 (replaced, never changed)
    """What each slot held when `slotchange` was last considered."""
    _slots: Cache[dict[str, SlotElement] | None] = None
    """The first of each name."""
    _assigned: Cache[dict[SlotElement | None, list[Node]] | None] = None

    @property
    def active_element(self) -> Element | None:
        """The element of this tree that has the focus, or whose own shadow tree has."""
        element = retarget(self._document.focused_element, self)
        return element if element is not None and element.get_root_node() is self else None

    @property
    def inner_html(self) -> str:
        """Its content as markup."""
        return serialize_children(self)

    @inner_html.setter
    def inner_html(self, markup: str) -> None:
        self.replace_children(self._document.parse_fragment(markup, self.host))

    def slot_for(self, node: Node) -> SlotElement | None:
        """Where a child of the host is shown."""
        if self.slot_assignment == "manual":
            slot = node._manual_slot
            return slot if slot is not None and slot.get_root_node() is self else None
        if self._slots is None:
            self._slots = {slot.name: slot for slot in reversed(self._all_slots())}
        if isinstance(node, Element):
            return self._slots.get(node.slot)
        return self._slots.get("") if node.node_type == Node.TEXT_NODE else None

    def nodes_in(self, slot: SlotElement | None) -> list[Node]:
        """The host's children that a slot shows, or with None those that no slot does. Do not change the list."""
        if self._assigned is None:
            self._assigned = {}
            for node in self.host._child_list():
                self._assigned.setdefault(self.slot_for(node), []).append(node)
            for each, nodes in self._assigned.items() if self.slot_assignment == "manual" else ():
                if each is not None:
                    nodes.sort(key={node: place for place, node in enumerate(each._manual_nodes)}.__getitem__)
        return self._assigned.get(slot, [])

    def take_changed_slots(self) -> list[SlotElement]:
        """The slots that hold other nodes than when this was last asked."""
        before = self._announced
        self._announced = now = {slot: self.nodes_in(slot) or slot.child_nodes for slot in self._all_slots()}
        return [
            slot
            for slot in {**now, **before}
            if now.get(slot, []) != before.get(slot, []) and (slot in before or self.nodes_in(slot))
        ]

    def _all_slots(self) -> list[SlotElement]:
        slots = cast("list[SlotElement]", _SLOTS.all(self))
        for slot in slots:
            slot._will_change(RESHAPED)  # The native tree cannot say what it shows.
        return slots

    def _reassign(self, *, of_slots: bool = False) -> None:
        """Runs when the host's children, or with `of_slots` the slots themselves, have changed."""
        self._assigned = None
        if of_slots:
            self._slots = None
        self._document._report_slots(self)

    def _tree_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        super()._tree_changed(parent, added, removed)
        if isinstance(parent, SlotElement) or any(map(_SLOTS.inclusive, added or removed)):
            self._reassign(of_slots=True)

    def _event_parent(self, event: Event) -> EventTarget | None:
        return self.host if event.composed or event.target.get_root_node() is not self else None

    def _clone_onto(self, host: Element) -> ShadowRoot:
        names = ("delegates_focus", "clonable", "serializable", "is_declarative", "slot_assignment")
        return attach(host, self.mode, **{name: getattr(self, name) for name in names})

    def _clone(self) -> ShadowRoot:
        raise DomError("NotSupportedError", "a shadow root cannot be cloned")


class SlotElement(Element):
    """The place in a shadow tree where some of its host's children are shown."""

    name = ReflectedText()

    _manual_nodes: tuple[Node, ...] = ()

    def assigned_nodes(self, flatten: bool = False) -> list[Node]:
        """What it shows of its host's. With `flatten`, else its own children, and each slot gives way to its nodes."""
        found, pending = [], self._slotted(with_fallback=flatten)[::-1]
        while pending:
            node = pending.pop()
            if flatten and isinstance(node, SlotElement) and node._shadow_around() is not None:
                pending += node._slotted(with_fallback=True)[::-1]
            elif node.node_type in (Node.ELEMENT_NODE, Node.TEXT_NODE):
                found.append(node)
        return found

    def assigned_elements(self, flatten: bool = False) -> list[Element]:
        """The elements among `assigned_nodes`."""
        return [node for node in self.assigned_nodes(flatten) if isinstance(node, Element)]

    def assign(self, *nodes: Node) -> None:
        """Choose what it shows, in a shadow tree whose `slot_assignment` is `manual`."""
        losers = {node._manual_slot: None for node in nodes if node._manual_slot is not None}
        for node, slot in (dict.fromkeys(self._manual_nodes) | dict.fromkeys(nodes, self)).items():
            node._will_change()
            node._manual_slot = slot
        self._will_change()
        self._manual_nodes = tuple(dict.fromkeys(nodes))
        for each in {**losers, self: None}:
            each._manual_nodes = tuple(node for node in each._manual_nodes if node._manual_slot is each)
            if (shadow := each._shadow_around()) is not None:
                shadow._reassign()

    def _shadow_around(self) -> ShadowRoot | None:
        root = self.get_root_node()
        return root if isinstance(root, ShadowRoot) else None

    def _slotted(self, *, with_fallback: bool = False) -> list[Node]:
        shadow = self._shadow_around()
        return [] if shadow is None else shadow.nodes_in(self) or (self._child_list() if with_fallback else [])

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name == "name" and (shadow := self._shadow_around()) is not None:
            shadow._reassign(of_slots=True)


def attach(host: Element, mode: str, **options: object) -> ShadowRoot:
    """https://dom.spec.whatwg.org/#concept-attach-a-shadow-root"""
    if mode not in ("open", "closed"):
        raise DomError("TypeError", f"a shadow root's mode is open or closed, not {mode!r}")
    if not _can_host(host):
        raise DomError("NotSupportedError", f"{host!r} cannot have a shadow root")
    if (shadow := host.shadow) is not None:
        if not shadow.is_declarative or shadow.mode != mode:
            raise DomError("NotSupportedError", f"{host!r} already has a shadow root")
        shadow.replace_children()
        shadow.is_declarative = False
        return shadow
    _check_depth(_depth(host) + 1)
    host._will_change(RESHAPED)
    host.shadow = shadow = ShadowRoot(host._document)
    vars(shadow).update(options, host=host, mode=mode)
    host._document.has_shadow_trees = True
    shadow._reassign()
    return shadow


def attach_declared(root: ParentNode) -> None:
    """Turn each `<template shadowrootmode>` below `root` into its parent's shadow tree."""
    pending = [root]
    while pending:
        for template in cast("list[TemplateElement]", _DECLARATIONS.all(pending.pop())):
            host, mode = template.parent_element, ascii_lower(template.attr("shadowrootmode") or "")
            if host is not None and host.shadow is None and _can_host(host) and mode in ("open", "closed"):
                names = ("delegates_focus", "clonable", "serializable")
                flags = {name: template.has_attribute("shadowroot" + name.replace("_", "")) for name in names}
                pending.append(shadow := attach(host, mode, is_declarative=True, **flags))
                template.remove()
                shadow.append(template.content)


def check_nesting(parent: ParentNode, node: Node) -> None:
    """Refuse to put `node` in `parent` if that would nest shadow trees past the limit."""
    if depth := _depth(parent):
        level = [node]
        while level := [shadow for root in level for shadow in shadow_roots(root)]:
            depth += 1
        _check_depth(depth)


def _can_host(element: Element) -> bool:
    return element.is_html and (element.local_name in _HOST_TAGS or is_custom_name(element.local_name))


def _depth(node: Node) -> int:
    depth = 0
    while (host := node.get_root_node().host) is not None:
        depth, node = depth + 1, host
    return depth


def _check_depth(depth: int) -> None:
    if depth > limits.SHADOW_DEPTH:
        raise LimitError(f"shadow trees are nested over {limits.SHADOW_DEPTH} deep")
