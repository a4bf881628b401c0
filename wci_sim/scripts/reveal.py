"""A script that the parser runs sees only what comes before it. The page is parsed whole, so the rest is held back."""

from collections import deque
from typing import Self

from wci_sim.dom import Element, Node, ParentNode


class Reveal:
    def __init__(self) -> None:
        self._held: deque[tuple[ParentNode, Node]] = deque()
        """The nodes that are out of the page, in tree order, each with its parent."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._restore(None)

    def up_to(self, script: Element, *, hides_rest: bool) -> None:
        """Put back all that precedes the script, and take out what follows it."""
        root = script.get_root_node()
        is_held = any(node is root for _, node in self._held)
        rest = _following(script) if hides_rest else []
        # The usual script, at the end of the body, would only hide white space.
        if not any(isinstance(node, Element) for _, node in rest):
            rest = []
        for _, node in reversed(rest):
            node.remove()
        if is_held:
            self._restore(root)
        self._held.extendleft(reversed(rest))

    def _restore(self, last: Node | None) -> None:
        restored: dict[ParentNode, list[Node]] = {}
        while self._held:
            parent, node = self._held.popleft()
            restored.setdefault(parent, []).append(node)
            if node is last:
                break
        for parent, nodes in restored.items():
            parent.append(*nodes)


def _following(node: Node) -> list[tuple[ParentNode, Node]]:
    rest = []
    while (parent := node.parent_node) is not None:
        sibling = node.next_sibling
        while sibling is not None:
            rest.append((parent, sibling))
            sibling = sibling.next_sibling
        node = parent
    return rest
