"""From changes to the page, to the elements whose annotations they may have made untrue."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from wci_sim.annotator.contexts import ANY_HEADING
from wci_sim.annotator.kinds import BY_ID, HEADINGS, message_class
from wci_sim.dom import Element, Node, ParentNode, ShadowRoot
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Forkable

# What descendants inherit something from, other than through their styles.
_FAR_REACHING = frozenset(
    (
        "aria-hidden",
        "aria-label",
        "aria-labelledby",
        "aria-live",
        "class",
        "contenteditable",
        "disabled",
        "href",
        "role",
    )
)


class Changes(Forkable):
    """What has happened since the last update. Hearing of a change only notes it, as most need no work."""

    def __init__(self) -> None:
        self.trees: dict[Element, None] = {}
        """Those that came, went, or changed in a way that reaches all that they hold."""
        self.elements: dict[Element, None] = {}
        """Those whose own attributes, children, style or listeners changed."""
        self.names: dict[str, None] = {}
        """The ids that an element or a label's `for` had before it changed."""
        self.claims: dict[tuple[Element, str], None] = {}
        """The annotations that the page has set for itself."""

    def __bool__(self) -> bool:
        return bool(self.elements or self.trees)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        new = element.attr(name)
        if old == new or name == "style" or (name == "class" and _meaning(old) == _meaning(new)):
            return
        if name in ("id", "for") and old:
            self.names[old] = None
        if name == "novalidate":
            self.trees[element.owner_document.body or element] = None
        elif name == "class" and "is-invalid" in f"{old} {new}":
            self.trees[element.parent_element or element] = None
        elif name == "open":
            self.elements.update(dict.fromkeys(element.children))  # A summary tells whether it is open.
        is_far_reaching = name in _FAR_REACHING or (name == "id" and (old in BY_ID or new in BY_ID))
        (self.trees if is_far_reaching else self.elements)[element] = None

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        moved = [node for node in (*added, *removed) if isinstance(node, Element)]
        self.trees.update(dict.fromkeys(moved))
        if isinstance(parent, ShadowRoot):
            self.elements[parent.host] = None
        elif isinstance(parent, Element):
            # Which summary or legend is the first decides what is a toggle and what is disabled.
            is_far_reaching = any(each.local_name in ("summary", "legend") for each in moved)
            (self.trees if is_far_reaching else self.elements)[parent] = None

    def affected(self) -> dict[Element, None]:
        """The changed elements, all that is around them, and all that is in the changed trees."""
        found: dict[Element, None] = {}
        for root in self.trees:
            if root not in found:
                found.update(dict.fromkeys(EVERY_ELEMENT.flat_inclusive(root)))
        climbed: set[Element] = set()
        for element in (*self.trees, *self.elements):
            found[element] = None
            for ancestor in element.flat_ancestors():
                if ancestor in climbed:
                    break
                climbed.add(ancestor)
                found[ancestor] = None
        return found

    def sources(self, affected: dict[Element, None]) -> list[Hashable]:
        """What has changed, in the terms of `Namer.reads`."""
        sources: list[Hashable] = [*self.names, *(element.key for element in affected)]
        sources += [name for element in affected for name in (element.attr("id"), element.attr("for")) if name]
        return [*sources, ANY_HEADING] if HEADINGS.among(affected) else sources


def _meaning(classes: str | None) -> object:
    """The part of a `class` that a kind can depend on."""
    tokens = (classes or "").split()
    return message_class(classes or ""), "is-invalid" in tokens, "has-error" in tokens, "d-block" in tokens
