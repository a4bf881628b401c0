"""The blocks and lines of rich text."""

from itertools import chain, takewhile

from wci_sim.dom.editing.flow import is_block, is_object
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.ranges import Point
from wci_sim.dom.text import ASCII_WHITESPACE


def within(node: Node, host: Element) -> list[Node]:
    """A node and its ancestors, up to the host and without it."""
    return list(takewhile(lambda each: each is not host, chain([node], node.ancestors())))


def block_around(node: Node, host: Element) -> Element:
    return next((each for each in within(node, host) if isinstance(each, Element) and is_block(each)), host)


def is_break(node: Node) -> bool:
    return isinstance(node, Element) and node.local_name == "br"


def is_empty(node: ParentNode) -> bool:
    """Whether it shows nothing but line breaks."""
    return not node.text_content.strip(ASCII_WHITESPACE) and not any(map(is_object, node.descendants()))


def line_end(point: Point, block: Element) -> Point:
    """Where the run of inline content that holds a point ends, among the block's children."""
    index = point.offset if point.node is block else within(point.node, block)[-1].child_index() + 1
    return Point(block, index + sum(1 for _ in takewhile(lambda each: not is_block(each), block.child_nodes[index:])))


def prune(node: Node, host: Element) -> None:
    """Remove a node that an edit has emptied, with the ancestors that held nothing else."""
    for each in within(node, host) if host.contains(node) else ():
        if each.data if isinstance(each, Text) else any(not _is_blank(child) for child in each.child_nodes):
            return
        each.remove()


def _is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.data.strip(ASCII_WHITESPACE)
