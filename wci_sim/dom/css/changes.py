"""What has changed in a page, and which elements may match other rules for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias, cast

from wci_sim.dom import native
from wci_sim.dom.css.page_rules import PageRules, class_features, id_feature
from wci_sim.dom.css.rules import SheetIndex
from wci_sim.dom.node import STATE_CHANGED, Text
from wci_sim.dom.search import Search, search_for
from wci_sim.dom.selectors.parts import ANYTHING, TREE, Reach
from wci_sim.dom.selectors.prefilter import by_feature
from wci_sim.dom.walks import ElementKey, shadow_including
from wci_sim.forks import Forkable

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.parent import ParentNode

SLOTS = "*slots"
"""The feature of a host whose slots show other nodes, which may bear on all that it holds."""
UNSETTLED = "*unsettled"
"""The feature of an element that has not been matched where it now is."""
CHANGED = "*changed"
"""The feature of an element that must be matched again in its place, such as one that has a clue and has changed."""
_DISABLED = Search("[disabled]")

Dirty: TypeAlias = dict[str, dict["Element", None]]
"""Each feature that has changed, and on which elements."""


class ChangeLog(Forkable):
    """Changes as the hooks report them. Reading them is put off, since a script makes many in a row."""

    length = 0

    def __init__(self) -> None:
        self.added: dict[Element, None] = {}
        self.attributes: dict[tuple[Element, str], str | None] = {}
        """With the value that each had."""
        self.features: dict[tuple[Element, str], None] = {}

    def children_changed(self, parent: ParentNode) -> None:
        is_element = parent.node_type == parent.ELEMENT_NODE
        element = cast("Element", parent) if is_element else parent.host or parent.first_element_child
        if element is not None:
            self.features[element, TREE] = None
            if element.local_name == "fieldset":  # Its first legend is not disabled.
                self.features[element, "[disabled"] = None

    def since_parsing(self, document: Document) -> None:
        """Log all that sets the page apart from its markup."""
        pending: list[ParentNode] = [document] if document._page is None or document._drift > STATE_CHANGED else []
        if document.custom_control_tags:  # The native engine does not know that these can be disabled.
            self.features |= {(each, "[disabled"): None for each in _DISABLED.all(document)}
        while pending:
            parent = pending.pop()
            if parent._children is not None or any(type(each) is Text and each._drift for each in parent._child_list()):
                self.children_changed(parent)
            if parent.shadow is not None:
                self.added.update(dict.fromkeys(parent.shadow.children))
                self.features[parent.shadow.host, SLOTS] = None
            for child in parent.children:
                if (source := child._source) is None or source in document._displaced:
                    self.added[child] = None
                elif child._drift > STATE_CHANGED:
                    pending.append(child)
                    if source in document._rewritten:
                        for name in (*native.attribute_names(source), *child.attributes):
                            self.attributes[child, name] = source.attr(name)

    def dirty(self, quirks: bool) -> Dirty:
        dirty: defaultdict[str, dict[Element, None]] = defaultdict(dict)
        for element, feature in self.features:
            dirty[feature][element] = dirty[ANYTHING][element] = None
        for (element, name), old in self.attributes.items():
            if (new := element.attr(name)) != old:
                features = {f"[{name.lower()}"} if name.startswith("data-") else {f"[{name.lower()}", ANYTHING}
                if name == "class":
                    features.update(set(class_features(old, quirks)).symmetric_difference(class_features(new, quirks)))
                elif name == "id":
                    features.update((id_feature(old, quirks), id_feature(new, quirks)))
                for feature in features:
                    dirty[feature][element] = None
        return dirty


def affected(document: Document, dirty: Dirty, rules: PageRules) -> Iterator[Element]:
    """The elements to match again. Some may have left the page."""
    yield from dirty.get(UNSETTLED, ())
    yield from dirty.get(CHANGED, ())
    yield from shadow_including(dirty.get(SLOTS, ()))
    searches: defaultdict[Element | None, set[str]] = defaultdict(set)
    for feature in dirty.keys() - {UNSETTLED, CHANGED, SLOTS}:
        for reach, subjects in rules.readers(feature).items():
            if reach is Reach.ITSELF:
                yield from dirty[feature]
            elif reach is Reach.CHILDREN:
                for each in dirty[feature] if subjects else ():
                    yield from _search(subjects).among(each.children + (each.shadow.children if each.shadow else []))
            elif reach is Reach.ANYWHERE:
                searches[document.document_element] |= subjects
            else:
                for element in dirty[feature]:
                    searches[element if reach is Reach.BELOW else _parent(element)] |= subjects
    for root, subjects in searches.items():
        if root is not None and subjects:
            yield from _found(root, _search(subjects))


def subjects_of(document: Document, sheets: Iterable[SheetIndex], present: set[str]) -> list[ElementKey]:
    """The elements that have the subject of any of these sheets' rules."""
    features: set[str] = set()
    for index in sheets:
        features.update(filter(index.entries, (each for each in index.subjects() if each in present or "[" in each)))
    quirks = document.compat_mode == "BackCompat"
    return _search({by_feature(each, quirks) or "*" for each in features}).flat_keys(document) if features else []


def _parent(element: Element) -> Element:
    return element.parent_element or (element._parent and element._parent.host) or element


def _search(subjects: set[str]) -> Search:
    return search_for(",".join(sorted(subjects)))


def _found(root: Element, search: Search) -> Iterable[Element]:
    return search.among(shadow_including((root,))) if root._document.has_shadow_trees else search.inclusive(root)
