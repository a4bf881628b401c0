"""Finding things below a node: natively where a subtree is as parsed, in Python where it has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

from wci_sim.dom.node import ATTRIBUTES_CHANGED, STATE_CHANGED, Node, Text

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.native import NativeElement

Handle: TypeAlias = Union["Element", "NativeElement"]
"""Stands for an element without the cost of making one; `Document.element_for` makes it."""


class Query:
    """One test in two forms: CSS for the native tree, and a function for elements. The CSS may match more."""

    def __init__(self, css: str, test: Callable[[Element], object], tolerated_drift: int = STATE_CHANGED) -> None:
        self.css = css
        self.test = test
        self.tolerated_drift = tolerated_drift

    @classmethod
    def for_tags(cls, *names: str) -> Query:
        wanted = frozenset(names)
        return cls(",".join(names), lambda each: each.local_name in wanted and each.is_html, ATTRIBUTES_CHANGED)

    @classmethod
    def for_attributes(cls, *names: str) -> Query:
        """Elements on which one of these attributes is not empty. The CSS also finds those on which all are."""
        return cls(",".join(f"[{name}]" for name in names), lambda each: any(map(each.attr, names)))

    def handles(self, root: Node) -> list[Handle]:
        """The descendants that the CSS finds, in tree order."""
        found = self._natively(root)
        return list(chain.from_iterable(self._batches(root))) if found is None else found

    def elements(self, root: Node) -> Iterator[Element]:
        """The descendants that pass, in tree order."""
        found = self._natively(root)
        handles = chain.from_iterable(self._batches(root)) if found is None else found
        return filter(self.test, map(root._document.element_for, handles))

    def inclusive(self, root: Node) -> list[Element]:
        """As `elements`, with `root` itself."""
        if root.node_type != Node.ELEMENT_NODE:
            return list(self.elements(root))
        element = cast("Element", root)
        return [element, *self.elements(root)] if self.test(element) else list(self.elements(root))

    def first(self, root: Node) -> Element | None:
        return next(self.elements(root), None)

    def _natively(self, root: Node) -> list[Any] | None:
        """None where the subtree has drifted too far."""
        page = root._document._page
        if page is None or root._source is None or root._drift > self.tolerated_drift:
            return None
        return page.select(root._source, self.css)

    def _batches(self, root: Node) -> Iterator[Sequence[Handle]]:
        """Below a root that has drifted too far."""
        test, element_type = self.test, Node.ELEMENT_NODE
        pending: list[Iterator[Any]] = [iter(root._child_list())]
        while pending:
            for node in pending[-1]:
                if node.node_type != element_type:
                    continue
                if test(node):
                    yield (node.handle,)
                if node._source is None or (found := self._natively(node)) is None:
                    pending.append(iter(node._child_list()))
                    break
                if found:
                    yield found
            else:
                pending.pop()


EVERY_ELEMENT = Query("*", lambda _: True, ATTRIBUTES_CHANGED)


def first_with_id(root: Node, name: str) -> Element | None:
    """For a tree that has no index of ids."""
    return Query("[id]", lambda each: each.attr("id") == name).first(root)


def descendant_text(root: Node) -> str:
    page = root._document._page
    parts, pending = [], [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Text):
            parts.append(node.data)
        elif node.node_type == Node.ELEMENT_NODE or node is root:
            as_parsed = node._source if node._drift <= ATTRIBUTES_CHANGED else None
            text = page.text(as_parsed) if page is not None and as_parsed is not None else None
            if text is None:
                pending.extend(reversed(node._child_list()))
            else:
                parts.append(text)
    return "".join(parts)


def inclusive_descendant_nodes(root: Node) -> Iterator[Node]:
    """Every node from `root` down, template content included, in tree order."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        holder = node._markup_parent()
        pending.extend(reversed(node._child_list()) if holder is node else (holder,))
