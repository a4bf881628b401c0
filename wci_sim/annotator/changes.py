"""From changes to the page, to the elements whose annotations they may have made untrue."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from wci_sim.annotator.contexts import ANY_HEADING, HEADINGS
from wci_sim.annotator.kinds import BY_ID, message_class
from wci_sim.dom import Element, Node, ParentNode
from wci_sim.dom.css.properties import SHOWING, declarations_for
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Forkable

# What descendants inherit something from.
_FAR_REACHING = frozenset(
    ("", "aria-hidden", "aria-label", "aria-labelledby", "aria-live", "class", "disabled", "hidden", "href", "inert")
) | {"onclick", "open", "popover", "role", "style"}


class Changes(Forkable):
    """What has happened since the last update. Hearing of a change only notes it, as most need no work."""

    def __init__(self) -> None:
        self.trees: dict[Element, None] = {}
        """Those that came, went, or changed in a way that reaches all that they hold."""
        self.elements: dict[Element, None] = {}
        """Those whose own attributes or children changed."""
        self.names: dict[str, None] = {}
        """The ids that an element or a label's `for` had before it changed."""
        self.claims: dict[tuple[Element, str], None] = {}
        """The annotations that the page has set for itself."""

    def attribute_changed(self, element: Element, name: str, old: str | None) -> bool:
        """False if the change cannot matter."""
        new = element.attr(name)
        if old == new or _essence(name, old) == _essence(name, new):
            return False
        if name in ("id", "for") and old:
            self.names[old] = None
        if name == "novalidate":
            self.trees[element.owner_document.body or element] = None
        elif name == "class" and "is-invalid" in f"{old} {new}":
            self.trees[element.parent_element or element] = None
        is_far_reaching = name in _FAR_REACHING or (name == "id" and (old in BY_ID or new in BY_ID))
        (self.trees if is_far_reaching else self.elements)[element] = None
        return True

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node]) -> None:
        moved = [node for node in (*added, *removed) if isinstance(node, Element)]
        self.trees.update(dict.fromkeys(moved))
        if isinstance(parent, Element):
            # Which summary or legend is the first decides what shows and what is disabled.
            is_far_reaching = any(each.local_name in ("summary", "legend") for each in moved)
            (self.trees if is_far_reaching else self.elements)[parent] = None

    def affected(self) -> dict[Element, None]:
        """The changed elements, all that is around them, and all that is in the changed trees."""
        found: dict[Element, None] = {}
        for root in self.trees:
            if root not in found:
                found.update(dict.fromkeys(EVERY_ELEMENT.inclusive(root)))
        climbed: set[Element] = set()
        for element in (*self.trees, *self.elements):
            found[element] = None
            for ancestor in element.ancestors():
                if ancestor in climbed:
                    break
                climbed.add(ancestor)
                found[ancestor] = None
        return found

    def keys(self, affected: dict[Element, None]) -> list[Hashable]:
        """What has changed, in the terms of `Namer.reads`."""
        keys: list[Hashable] = [*self.names, *(element.handle for element in affected)]
        keys += [name for element in affected for name in (element.attr("id"), element.attr("for")) if name]
        return [*keys, ANY_HEADING] if any(map(HEADINGS.test, affected)) else keys


def _essence(name: str, value: str | None) -> object:
    """The part of an attribute's value that an annotation can depend on."""
    if name == "style":
        return declarations_for(value or "", SHOWING)
    if name == "class":
        tokens = (value or "").split()
        return message_class(value or ""), "is-invalid" in tokens, "has-error" in tokens, "d-block" in tokens
    return value
