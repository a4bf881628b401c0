"""A script that the parser runs sees only what comes before it.

The page is parsed whole and stays so. What the parser would not have reached is left out of the answers that scripts
get, and what they append goes in before it.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from typing import Any, cast

from wci_sim.dom import Element, Node, ParentNode
from wci_sim.forks import Forkable

_READ_CONTENT = ("Node.textContent", "Node.cloneNode", "Element.innerHTML", "Element.outerHTML")
_REPLACE_CONTENT = ("Node.textContent", "Element.innerHTML", "HTMLElement.innerText", "ParentNode.replaceChildren")


class ParserPosition(Forkable):
    def __init__(self) -> None:
        self.unparsed: set[Node] = set()
        """The nodes that the parser has yet to come to, apart from their descendants."""
        self._ahead: dict[ParentNode, deque[Node]] = {}
        """The same by their parents, which are the elements that are still open, outermost first."""

    def rewind(self, root: Element) -> None:
        """Move to just after the root's start tag."""
        self._ahead[root] = deque(root.child_nodes)
        self.unparsed.update(self._ahead[root])

    def advance(self, script: Element | None) -> Iterator[tuple[ParentNode, list[Node]]]:
        """Move to just after a script, or to the end. Gives what has come into sight, by its parents."""
        line = [] if script is None else [*reversed([*script.ancestors()]), script]
        next_open = dict(pairwise(line))
        for parent, ahead in reversed([*self._ahead.items()]):
            last = next_open.get(cast(Element, parent))
            reached: list[Node] = []
            while ahead and (last is None or last in self.unparsed):
                reached.append(ahead.popleft())
                self.unparsed.remove(reached[-1])
            if last is None:
                del self._ahead[parent]
            if reached:
                yield parent, reached
        for parent, child in next_open.items():
            if parent not in self._ahead:
                self._ahead[parent] = deque(_following(child))
                self.unparsed.update(self._ahead[parent])

    def end_of(self, parent: Node) -> Node | None:
        """The node that stands where a script takes this parent's children to end."""
        ahead = self._ahead.get(cast(ParentNode, parent))
        return ahead[0] if ahead and ahead[0].parent_node is parent else None

    def hides(self, value: object) -> bool:
        return isinstance(value, Node) and (value in self.unparsed or not self.unparsed.isdisjoint(value.ancestors()))

    def run(self, name: str, operation: Callable[..., object], target: Any, *arguments: Any) -> object:
        """Carry out an operation of the table as if the page ended here."""
        if isinstance(target, Element) and target in self._ahead:
            end = self.end_of(target)
            if name in _READ_CONTENT and (not arguments or name == "Node.cloneNode"):
                return operation(self._copy_of_seen(target), *arguments)
            if end is not None and name in _REPLACE_CONTENT and (arguments or name == "ParentNode.replaceChildren"):
                for child in [*takewhile(lambda each: each is not end, target.child_nodes)]:
                    child.remove()
                return _append_before(end, operation, target, arguments)
            is_adjacent = name.startswith("Element.insertAdjacent") and arguments[0].lower() == "beforeend"
            if end is not None and (is_adjacent or name == "ParentNode.append"):
                return _append_before(end, operation, target, arguments)
            if name == "Node.insertBefore" and arguments[1] is None:
                arguments = arguments[0], end
        result = operation(target, *arguments)
        if isinstance(result, list):
            return [each for each in result if not self.hides(each)]
        return None if self.hides(result) else result

    def _copy_of_seen(self, element: Element) -> Element:
        copy = element.clone_node(True)
        pairs: list[tuple[Node, Node]] = [(element, copy)]
        for original, twin in pairs:
            for child, child_twin in zip(original.child_nodes, twin.child_nodes, strict=True):
                if child in self.unparsed:
                    child_twin.remove()
                elif child in self._ahead:
                    pairs.append((child, child_twin))
        return copy


def _append_before(end: Node, operation: Callable[..., object], parent: Element, arguments: tuple[Any, ...]) -> object:
    stand_in = parent.clone_node()
    result = operation(stand_in, *arguments)
    end.before(*stand_in.child_nodes)
    return result


def _following(node: Node) -> Iterator[Node]:
    sibling = node.next_sibling
    while sibling is not None:
        yield sibling
        sibling = sibling.next_sibling
