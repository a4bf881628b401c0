"""One walk down a page, which styles each element, gathers the shown text and infers the nodes on its way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from wci_sim.dom import Element, ElementKey, LabelElement
from wci_sim.dom.css.computed import DETACHED, Style
from wci_sim.dom.native import NativeElement, Text
from wci_sim.reading.blocks import FRAME_TAGS, GENERATED_TAG, Block, block_of_ours
from wci_sim.reading.controls import ControlState
from wci_sim.reading.routes import BLOCK, ELEMENT, HIDDEN, INLINE, Routes, routes_under, special_route
from wci_sim.semantics.kinds import FIELD_TAGS
from wci_sim.semantics.places import NOWHERE, Place, Placed

if TYPE_CHECKING:
    from wci_sim.reading.reading import Reading

_NESTED_BLOCKS = 150
"""Deeper blocks that hold blocks stand before their content, so that printers can recurse."""
_CACHED_DEPTH = 40
"""Every level holds a copy of its parts, which only the upper levels of a very deep page can afford."""

_Open = tuple[Element, Placed | None, str, int, Iterator[str | Element], Routes, Place | None, int]
"""An element that is being read, what sets it apart, where its parts start, and where the walk was in its parent."""


class PageWalk:
    """Reads what a `Reading` lacks into its caches. Valid until the page changes."""

    def __init__(self, reading: Reading) -> None:
        self.new_nodes: list[Block] = []
        self.size = 0
        """The bytes of the lists of parts that it has made for elements, which are long near the top of a page."""
        self._reading, self._document = reading, reading.document
        self._declared = reading.document.styles.declared().get
        self._places = reading.inferrer.places if reading.infers else None

    def read(self, root: Element) -> Block:
        """It keeps a stack, since scripts can make very deep trees. `depth` counts the blocks that are open."""
        reading, declared, parts, depth = self._reading, self._declared, list[Any](), 0
        blocks, runs = reading.blocks, reading.runs
        routes = routes_under(self._document.styles.of(root))
        placed = self._enter(root, routes.style, None)
        children, place = self._children(root, routes, None, placed[2], parts, depth), placed[2]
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
                    route, _, inner = step
                    if route is not ELEMENT:
                        route = ELEMENT if child in reading.modals else special_route(child) or route
                    found = self._placed(child, inner.style, route, place)
                    stack.append((child, found, route, len(parts), children, routes, place, depth))
                    if found is None:
                        parts.append(route)
                    inside, depth = (place, depth) if found is None else (found[2], depth + 1)
                    children, routes, place = self._children(child, inner, place, inside, parts, depth), inner, inside
                    break
            else:
                if not stack:
                    return self._block(root, routes.style, placed, parts)
                style = routes.style
                element, found, route, start, children, routes, place, depth = stack.pop()
                if found is not None:
                    self._close(element, style, route, found, parts, start, depth)
                else:
                    parts.append(route)
                    if len(stack) < _CACHED_DEPTH:
                        runs[element.key] = parts[start:]

    def _children(
        self, element: Element, routes: Routes, place: Place | None, inside: Place | None, parts: list[Any], depth: int
    ) -> Iterator[str | Element]:
        """What is left to read of an element's content."""
        if is_dirty := element.key in self._reading.dirty:
            self._reading.check_inside(element, place, inside)
        if not routes.style.shows_children or element.local_name in FIELD_TAGS:
            return iter(())
        if is_dirty or (source := element.as_parsed) is None:
            return iter(element.flat_parts())
        self._read_parsed(source, routes, inside, parts, depth)
        return iter(())

    def _read_parsed(self, parent: Any, routes: Routes, place: Place | None, parts: list[Any], depth: int) -> None:  # noqa: C901
        """Most of a page's time goes here, so it is one piece. It recurses, since the parser nests only so deep."""
        reading = self._reading
        for node in parent:
            if type(node) is Text:
                if routes.style.shows_text:
                    parts.append(node.data)
                continue
            if type(node) is not NativeElement:
                continue
            route, tag, inner = routes[self._declared(node) or node.tag]
            if route is HIDDEN:
                continue
            if node in reading.special and route is not ELEMENT:
                route = reading.special[node]
            if route is INLINE:
                self._read_parsed(node, inner, place, parts, depth)
            elif route is not BLOCK and route is not ELEMENT:
                parts.append(route)
                self._read_parsed(node, inner, place, parts, depth)
                parts.append(route)
            elif node in reading.blocks and node not in reading.flattened:
                parts.append(reading.blocks[node])
            elif route is BLOCK and depth < _NESTED_BLOCKS:
                style, kind, inside, own = inner.style, None, place, []  # type: ignore[var-annotated]
                if place is not None and tag in place.by_tag and style.is_visible and not style.is_inert:
                    kind, inside = place.by_tag[tag]
                self._read_parsed(node, inner, inside, own, depth + 1)
                block = reading.blocks[node] = Block(node, tag, node.attr, style, own, kind, place, inside)
                parts.append(block)
                if kind is not None:
                    self.new_nodes.append(block)
            else:
                element, start = self._document.element_for(node), len(parts)
                placed = self._enter(element, inner.style, place)
                if inner.style.shows_children and tag not in FIELD_TAGS:
                    self._read_parsed(node, inner, placed[2], parts, depth + 1)
                self._close(element, inner.style, ELEMENT, placed, parts, start, depth)

    def _placed(self, element: Element, style: Style, route: str, place: Place | None) -> Placed | None:
        """None for an element that is only its content."""
        if route is not BLOCK:
            return self._enter(element, style, place) if route is ELEMENT else None
        if place is not None and element.local_name in place.by_tag and style.is_visible and not style.is_inert:
            kind, inside = place.by_tag[element.local_name]
            return kind, place, inside
        return None, place, place

    def _enter(self, element: Element, style: Style, place: Place | None) -> Placed:
        return NOWHERE if self._places is None else self._places.enter(element, style, place)

    def _close(
        self, element: Element, style: Style, route: str, placed: Placed, parts: list[Any], start: int, depth: int
    ) -> None:
        """Put a block in place of the parts from `start` on."""
        if depth >= _NESTED_BLOCKS and any(type(parts[at]) is Block for at in range(start, len(parts))):
            parts.insert(start, self._block(element, style, placed, []))
            self._reading.flattened.add(element.key)
        elif route is ELEMENT or depth >= _NESTED_BLOCKS:
            parts[start:] = (self._block(element, style, placed, parts[start:]),)
        else:
            self.size += 8 * (len(parts) - start)
            block = Block(key := element.key, element.local_name, element.attr, style, parts[start:], *placed)
            self._reading.blocks[key] = block
            parts[start:] = (block,)
            if block.kind is not None:
                self.new_nodes.append(block)

    def _block(self, element: Element, style: Style, placed: Placed, parts: list[Any]) -> Block:
        """That of an element which is looked at closely."""
        reading, key, tag = self._reading, element.key, element.local_name
        self.size += 8 * len(parts)
        if style.has_generated_text:
            before, after = (
                [block_of_ours(GENERATED_TAG, [text])] if text else []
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
