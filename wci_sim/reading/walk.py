"""One walk down a page, which styles each element, gathers the shown text and infers the nodes on its way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wci_sim.dom import Element, ElementKey, LabelElement, Search
from wci_sim.dom.css.computed import DETACHED, Style
from wci_sim.dom.native import NativeElement, Text
from wci_sim.reading.blocks import FRAME_TAGS, GENERATED_TAG, Block
from wci_sim.reading.controls import FIELD_TAGS, ControlState
from wci_sim.reading.routes import BLOCK, ELEMENT, HIDDEN, INLINE, Routes, routes_under
from wci_sim.semantics.places import TELLING, Place, Placed, is_telling

if TYPE_CHECKING:
    from wci_sim.reading.reading import Reading

_ELEMENT_TAGS = frozenset(("fieldset", "label", "meter", "progress", *FRAME_TAGS))
_NOTED = frozenset(
    ("inert", "title", *(f"aria-{name}" for name in ("invalid", "readonly", "required", "valuenow", "valuetext")))
)
ANNOTATIONS = frozenset(
    f"data-wci-{name}"
    for name in ("id", "role", "desc", "action", "state", "options", "required", "scope", "priority", "hidden")
) | {"data-wci-precondition", "data-wci-emit"}

NEED_ELEMENTS = Search(",".join([TELLING.css, *sorted(_ELEMENT_TAGS), *(f"[{name}]" for name in sorted(ANNOTATIONS))]))
"""The rest of a parsed page is read without being made into elements."""
NEED_BLOCKS = Search(",".join(f"[{name}]" for name in sorted(_NOTED)))
"""Beside those that do by their tag."""

_NESTED_BLOCKS = 150
"""Deeper blocks that hold blocks stand before their content, so that printers can recurse."""
_CACHED_DEPTH = 40
"""Every level holds a copy of its parts, which only the upper levels of a very deep page can afford."""

_Open = tuple[Element, Placed | None, str, Iterator[str | Element], Routes, Place | None, int]
"""An element that is being read, what sets it apart, and where the walk was in its parent."""


class Walk:
    """Reads what a `Reading` lacks into its caches. Valid until the page changes."""

    def __init__(self, reading: Reading) -> None:
        self.new_nodes: list[Block] = []
        self.size = 0
        """The bytes of the lists of parts that it has made for elements, which are long near the top of a page."""
        self._reading, self._document = reading, reading.document
        self._declared = reading.document.styles.declared().get
        self._places = reading.inferrer.places if reading.infers else None
        self._parts: list[Any] = []
        self._open_blocks = 0

    def read(self, root: Element) -> Block:
        """It keeps a stack, since scripts can make very deep trees."""
        reading, parts, declared = self._reading, self._parts, self._declared
        blocks, runs = reading.blocks, reading.runs
        routes = routes_under(self._document.styles.of(root))
        placed = self._enter(root, routes.style, None)
        children, place = self._children(root, routes, None, placed[2]), placed[2]
        stack: list[_Open] = []
        while True:
            for child in children:
                if isinstance(child, str):
                    parts.append(child if routes.style.shows_text else "")
                elif (key := child.key) in blocks and key not in reading.flattened:
                    parts.append(blocks[key])
                elif key in runs:
                    parts += runs[key]
                elif (step := routes[declared(key) or child.local_name])[0] is not HIDDEN:
                    route, inner = step
                    route = self._route_of(child, route)
                    found = self._placed(child, inner.style, route, place)
                    stack.append((child, found, route, children, routes, place, len(parts)))
                    if found is None:
                        parts.append(route)
                    inside = place if found is None else found[2]
                    children, routes, place = self._children(child, inner, place, inside), inner, inside
                    break
            else:
                if not stack:
                    return self._leave(root, routes.style, placed, 0)
                style = routes.style
                element, found, route, children, routes, place, start = stack.pop()
                if found is not None:
                    self._close_block(element, style, route, found, start)
                else:
                    parts.append(route)
                    if len(stack) < _CACHED_DEPTH:
                        runs[element.key] = parts[start:]

    def _children(
        self, element: Element, routes: Routes, place: Place | None, inside: Place | None
    ) -> Iterator[str | Element]:
        """What is left to read of an element's content."""
        if is_dirty := element.key in self._reading.dirty:
            self._reading.check_inside(element, place, inside)
        if not routes.style.shows_children or element.local_name in FIELD_TAGS:
            return iter(())
        if is_dirty or (source := element.as_parsed) is None:
            return iter(element.flat_parts())
        self._read_parsed(source, routes, inside, self._open_blocks)
        return iter(())

    def _read_parsed(self, parent: Any, routes: Routes, place: Place | None, depth: int) -> None:  # noqa: C901
        """Most of a page's time goes here, so it is one piece. It recurses, since the parser nests only so deep."""
        reading, parts, declared, shows_text = self._reading, self._parts, self._declared, routes.style.shows_text
        for node in parent:
            if type(node) is Text:
                if shows_text:
                    parts.append(node.data)
                continue
            if type(node) is not NativeElement:
                continue
            route, inner = routes[declared(node) or node.tag]
            if route is HIDDEN:
                continue
            if route is not ELEMENT and node in reading.special:
                route = reading.special[node]
            if route is INLINE:
                self._read_parsed(node, inner, place, depth)
            elif route is not BLOCK and route is not ELEMENT:
                parts.append(route)
                self._read_parsed(node, inner, place, depth)
                parts.append(route)
            elif node in reading.blocks and node not in reading.flattened:
                parts.append(reading.blocks[node])
            elif route is BLOCK and depth < _NESTED_BLOCKS:
                tag, style, kind, inside, start = node.tag, inner.style, None, place, len(parts)
                if place is not None and tag in place.by_tag and style.is_visible and not style.is_inert:
                    kind, inside = place.by_tag[tag]
                self._read_parsed(node, inner, inside, depth + 1)
                block = reading.blocks[node] = Block(node, tag, node.attr, style, parts[start:], kind, place, inside)
                parts[start:] = (block,)
                if kind is not None:
                    self.new_nodes.append(block)
            else:
                element, start = self._document.element_for(node), len(parts)
                placed = self._enter(element, inner.style, place)
                if inner.style.shows_children and element.local_name not in FIELD_TAGS:
                    self._read_parsed(node, inner, placed[2], depth + 1)
                self._close_element(element, inner.style, placed, start, depth)

    def _route_of(self, element: Element, route: str) -> str:
        """What `Reading.special` holds for parsed elements."""
        tag, names = element.local_name, element.attributes
        if route is ELEMENT or tag in _ELEMENT_TAGS or is_telling(element, names) or element in self._reading.modals:
            return ELEMENT
        if tag in self._document.custom_control_tags or (names and not ANNOTATIONS.isdisjoint(names)):
            return ELEMENT
        return BLOCK if names and not _NOTED.isdisjoint(names) else route

    def _placed(self, element: Element, style: Style, route: str, place: Place | None) -> Placed | None:
        """None for an element that is only its content."""
        if route is not BLOCK and route is not ELEMENT:
            return None
        self._open_blocks += 1
        if route is ELEMENT:
            return self._enter(element, style, place)
        if place is not None and element.local_name in place.by_tag and style.is_visible and not style.is_inert:
            kind, inside = place.by_tag[element.local_name]
            return kind, place, inside
        return None, place, place

    def _close_block(self, element: Element, style: Style, route: str, placed: Placed, start: int) -> None:
        parts, key = self._parts, element.key
        self._open_blocks -= 1
        if route is ELEMENT or self._open_blocks >= _NESTED_BLOCKS:
            self._close_element(element, style, placed, start, self._open_blocks)
        else:
            block = Block(key, element.local_name, element.attr, style, parts[start:], *placed)
            self.size += 8 * (len(parts) - start)
            parts[start:] = (self._reading.blocks.setdefault(key, block),)
            if block.kind is not None:
                self.new_nodes.append(block)

    def _close_element(self, element: Element, style: Style, placed: Placed, start: int, depth: int) -> None:
        parts = self._parts
        if depth >= _NESTED_BLOCKS and any(type(parts[at]) is Block for at in range(start, len(parts))):
            parts.insert(start, self._leave(element, style, placed, len(parts)))
            self._reading.flattened.add(element.key)
        else:
            parts.append(self._leave(element, style, placed, start))

    def _enter(self, element: Element, style: Style, place: Place | None) -> Placed:
        return (None, None, None) if self._places is None else self._places.enter(element, style, place)

    def _leave(self, element: Element, style: Style, placed: Placed, start: int) -> Block:
        """Make a block of the parts from `start` on."""
        reading, key, tag = self._reading, element.key, element.local_name
        parts = self._parts[start:]
        del self._parts[start:]
        self.size += 8 * len(parts)
        if style.has_generated_text:
            before, after = (
                [Block(None, GENERATED_TAG, dict[str, str]().get, DETACHED, [text])] if text else []
                for text in self._document.styles.generated_text(element)
            )
            parts = [*before, *parts, *after]
        if tag in FRAME_TAGS:
            parts = list(reading.framed.get(element, ()))
        elif type(element) is LabelElement:
            parts[:0] = self._stand_in(element, style)
        block = reading.blocks[key] = Block(key, tag, element.attr, style, parts, *placed, False)
        self._complete(block, element)
        return block

    def _complete(self, block: Block, element: Element) -> None:
        block.control = ControlState.of(element)
        if block.kind is not None and self._reading.node(block) is not None:
            self.new_nodes.append(block)

    def _stand_in(self, label: LabelElement, style: Style) -> list[Block]:
        """A control that does not show stands in its label."""
        reading, control = self._reading, label.control
        reading.dependencies.add(label.key, filter(None, [label.attr("for"), control and control.key]))
        if control is None or not style.is_visible or self._document.styles.of(control).is_visible:
            return []
        key: ElementKey = control.key
        if key not in reading.stand_ins:
            block = reading.stand_ins[key] = Block(key, control.local_name, control.attr, DETACHED, (), is_plain=False)
            reading.dependencies.add(key, [label.key])
            if self._places is not None and (place := self._places.of(control)[1]) is not None:
                block.kind, block.place = reading.inferrer.kind_by_label(control), place
            self._complete(block, control)
        return [reading.stand_ins[key]]
