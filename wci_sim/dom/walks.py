"""Going through a tree: in Python where it has changed, and natively where it has not."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from wci_sim.dom import native
from wci_sim.dom.node import ATTRIBUTES_CHANGED, RESHAPED, Node, Text

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.parent import ParentNode
    from wci_sim.dom.shadow import ShadowRoot

_FEW = 400

ElementKey: TypeAlias = Hashable
"""Names an element without the cost of making it, for `Document.element_for` and `Document.readers`.

A parsed element has the same key in every fork, so a `Shallow` table by key costs a fork next to nothing.
"""


def frontier(
    root: Node, tolerated_drift: int, children: Callable[[Any], Iterable[Node]] = methodcaller("_child_list")
) -> Iterator[Element]:
    """The elements below `root` in tree order, except those inside one that the native tree still answers for."""
    pending: list[Iterator[Any]] = [iter(children(root))]
    while pending:
        for node in pending[-1]:
            if node.node_type == 1:
                yield node
                if node._source is None or node._drift > tolerated_drift:
                    pending.append(iter(children(node)))
                    break
        else:
            pending.pop()


def few_made_elements(root: Node) -> list[Element] | None:
    """The elements from `root` down in tree order, if they are few and none was parsed, as in most that scripts add.

    Several indexes ask this of each tree that comes or goes, so the list is shared: do not change it.
    """
    if root.node_type != 1:
        return None if root._child_list() else []
    if root._made_subtree is None:
        found, pending = list[Any](), list[Any]((root,))
        while pending:
            node = pending.pop()
            if node.node_type == 1:
                if node._source is not None or len(found) == _FEW:
                    return None
                found.append(node)
                if node._children:
                    pending += node._children[::-1]
        root._made_subtree = found
    return root._made_subtree


def inclusive_keys(root: Element) -> Sequence[ElementKey]:
    """Of the element and all those below it, in tree order."""
    return few_made_elements(root) or [root.key, *descendant_keys(root)]


def flat_children(node: Node) -> Iterable[Node]:
    """The nodes whose `flat_parent` it is. Those that are left out come last."""
    if node.shadow is not None:
        return chain(node.shadow._child_list(), node.shadow.nodes_in(None))
    return chain(slotted, node._child_list()) if (slotted := node._slotted()) else node._child_list()


def shadow_roots(root: Node) -> list[ShadowRoot]:
    """Those of the hosts from `root` down, without looking inside them."""
    if not root._document.has_shadow_trees:
        return []
    return [each.shadow for each in (root, *frontier(root, ATTRIBUTES_CHANGED)) if each.shadow is not None]


def shadow_including(roots: Iterable[Node]) -> list[Element]:
    """The elements from these nodes down, with a host's shadow tree before its children."""
    found, pending = list[Any](), list[Any](roots)[::-1]
    while pending:
        node = pending.pop()
        if node.node_type != 1:
            continue
        if node._made_subtree and not node._document.has_shadow_trees:
            found += node._made_subtree
        elif node._source is not None and (keys := _parsed_descendants(node)) is not None:
            found += (node, *node._document.elements_for(keys))
        else:
            found.append(node)
            pending += node._child_list()[::-1]
            if node.shadow is not None:
                pending += node.shadow._child_list()[::-1]
    return found


def _parsed_descendants(root: Node) -> list[Any] | None:
    """The native tree's answer, or None where the subtree has been reshaped."""
    if root._source is None or root._drift == RESHAPED:
        return None
    return root._document._page.select(root._source, "*")  # type: ignore[union-attr]


def descendant_keys(root: Node) -> list[ElementKey]:
    """Of all the elements below `root`, in tree order."""
    keys = _parsed_descendants(root)
    if keys is not None:
        return keys
    document, keys, pending = root._document, [], [_children_unmade(cast("ParentNode", root))]
    while pending:
        for node in pending[-1]:
            if type(node) is native.NativeElement:
                if node not in document._made:  # What has been reshaped has been made, even in a fork.
                    keys += (node, *document._page.select(node, "*"))  # type: ignore[union-attr]
                    continue
                node = document.element_for(node)
            elif getattr(node, "node_type", 0) != 1:
                continue
            keys.append(node.key)
            if node._source is None or node._drift == RESHAPED:
                pending.append(_children_unmade(node))
                break
            keys += document._page.select(node._source, "*")  # type: ignore[union-attr]
        else:
            pending.pop()
    return keys


def _children_unmade(parent: ParentNode) -> Iterator[Any]:
    """Its child nodes, as native ones while they are those that it was parsed with."""
    if parent._children is not None or parent._source is None:
        return iter(parent._children or ())
    return iter(native.children_of(parent._source))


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
