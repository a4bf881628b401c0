"""The one way to find elements below a node, which is as quick on a changed page as on one just parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, cast

from wci_sim.dom import native
from wci_sim.dom.node import ATTRIBUTES_CHANGED, STATE_CHANGED, Node
from wci_sim.dom.walks import ElementKey, few_made_elements, frontier

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element

_ALTERNATIVES = re.compile(r"""(?:[^,("']|\([^)]*\)|"[^"]*"|'[^']*')+""")
_START = re.compile(
    r"""(?P<tag>[a-z][\w-]*+(?!\\))?(?:(?P<sign>[.#])(?P<name>[\w-]++)(?!\\)"""
    r"""|\[(?P<attribute>[\w-]++)(?!\\)(?:[*^$~|]?="?(?P<value>[\w-]+)"?\])?)?"""
)


class _Alternative:
    """One compound selector, and what its start gives away, which is far quicker to look at than a full test."""

    def __init__(self, css: str) -> None:
        self.css = css
        start = cast("re.Match[str]", _START.match(css))
        self.attribute = {".": "class", "#": "id"}.get(start["sign"]) or start["attribute"]
        self.word = ((start["name"] or start["value"] if self.attribute else start["tag"]) or "").lower()
        """What that attribute, or else the tag, must hold in some letter case."""
        if start["sign"] == ".":
            self.clue = f".{start['name']}"
        else:
            self.clue = f"[{self.attribute}" if self.attribute else self.word or "*"

    @cached_property
    def test(self) -> Callable[[Element], bool]:
        from wci_sim.dom.selectors import compile_selector

        return partial(compile_selector(self.css).matches, scope=None)


class Search:
    """The elements that match a list of compound selectors, such as `a[href], .price, input:not([name])`.

    A selector may ask only about an element's own tag and attributes. For more, use `query_selector_all`.
    """

    def __init__(self, css: str, *, html_only: bool = False) -> None:
        self.css, self._html_only = css, html_only
        alternatives = [_Alternative(each.strip()) for each in _ALTERNATIVES.findall(css)]
        self.clues = frozenset(each.clue for each in alternatives)
        """A tag, `[attribute`, `.class` or `*`, of which every match has one."""
        self._names = frozenset((each.attribute or each.word or "*").lower() for each in alternatives)
        self._tags = frozenset(each.css for each in alternatives if each.css == each.clue and not each.attribute)
        self._attributes = frozenset(each.clue[1:] for each in alternatives if each.css == f"{each.clue}]")
        self._others: dict[str | None, list[_Alternative]] = {}
        """By the attribute that they start with, so that each is read once."""
        for each in alternatives:
            if each.css not in self._tags and each.css != f"{each.clue}]":
                self._others.setdefault(each.attribute, []).append(each)
        self._tolerated_drift = STATE_CHANGED if self._attributes or self._others else ATTRIBUTES_CHANGED

    @classmethod
    def for_tags(cls, *names: str) -> Search:
        """HTML elements, and not those of the same name in SVG."""
        return cls(",".join(names), html_only=True)

    def matches(self, element: Element) -> bool:
        """Whether the search would find this element."""
        if self._html_only and not element.is_html:
            return False
        if self._tags and (element.local_name.lower() in self._tags or "*" in self._tags):
            return True
        if self._attributes and not self._attributes.isdisjoint(element._attributes or element._attribute_map()):
            return True
        for attribute, alternatives in self._others.items():
            if (text := element.attr(attribute) if attribute else element.local_name) is not None:
                text = text.lower()
                for each in alternatives:
                    if each.word in text and each.test(element):
                        return True
        return False

    def among(self, elements: Iterable[Element]) -> list[Element]:
        """Those that match."""
        if not (self._tags or self._others or self._html_only):
            lacks = self._attributes.isdisjoint
            return [each for each in elements if not lacks(each._attributes or each._attribute_map())]
        if self is EVERY_ELEMENT:
            return list(elements)
        if "*" in self._tags and not self._html_only:
            return list(elements)
        if self._tolerated_drift == STATE_CHANGED or "*" in self._tags:
            return list(filter(self.matches, elements))
        tags, takes_foreign = self._tags, not self._html_only
        return [
            each
            for each in elements
            if (each.local_name in tags if each.is_html else takes_foreign and each.local_name.lower() in tags)
        ]

    def all(self, root: Node) -> list[Element]:
        """The descendants that match, in tree order."""
        return root._document.elements_for(self.keys(root))

    def inclusive(self, root: Node) -> list[Element]:
        """As `all`, with `root` itself."""
        few = few_made_elements(root)
        return self._itself(root) + self.all(root) if few is None else self._among_made(root, few)

    def flat(self, root: Node) -> list[Element]:
        """As `all`, in the flat tree: through shadow trees, and with what is slotted in its slot."""
        return root._document.elements_for(self.flat_keys(root))

    def flat_inclusive(self, root: Node) -> list[Element]:
        """As `flat`, with `root` itself."""
        return self._itself(root) + self.flat(root) if root._document.has_shadow_trees else self.inclusive(root)

    def flat_keys(self, root: Node) -> list[ElementKey]:
        """As `flat`, without making the elements."""
        if not root._document.has_shadow_trees:
            return self.keys(root)
        found = self._natively(root)
        return self._within(root._document._flat_frontier(root, self._tolerated_drift)) if found is None else found

    def first(self, root: Node) -> Element | None:
        """The first descendant that matches."""
        if root._source is not None and root._drift <= self._tolerated_drift:
            found = root._source.select_one(self.css)
            if found is None or (found.namespace is native.HTML_NAMESPACE and not root._document._page.has_templates):  # type: ignore[union-attr]
                return None if found is None else root._document.element_for(found)
        return next(self.each(root), None)

    def each(self, root: Node) -> Iterator[Element]:
        """As `all`, for a caller that may stop early. The tree must not change meanwhile."""
        is_quick = root is root._document or (root._source is not None and root._drift <= self._tolerated_drift)
        return map(root._document.element_for, self.keys(root) if is_quick else self._walk(root))

    def keys(self, root: Node) -> list[ElementKey]:
        """As `all`, without making the elements."""
        found = self._natively(root)
        if found is not None:
            return found
        if root._source is None and (few := few_made_elements(root)) is not None:
            return self._among_made(root, few[1:])  # type: ignore[return-value]
        document = root._document
        if root is not document and not (document._change_index and root is document.body):
            if not root._child_list():
                return []
            affordable = document._affordable_walk()
            elements = list(islice(frontier(root, self._tolerated_drift), affordable))
            if len(elements) == affordable:
                if root.get_root_node() is document:
                    return document._changes().find(self, root)
                elements = list(frontier(root, self._tolerated_drift))
            return self._within(elements)
        return document._changes().find(self, root)

    def as_parsed(self, document: Document) -> list[ElementKey]:
        """The answer for a page before it was changed."""
        return [] if document._page is None else self.in_source(document._page)

    def in_source(self, page: native.Source) -> list[Any]:
        """The answer for the page as it was parsed."""
        found = page.select(page.root, self.css)
        return native.html_among(found) if self._html_only else found

    def _itself(self, root: Any) -> list[Element]:
        return [root] if root.node_type == Node.ELEMENT_NODE and self.matches(root) else []

    def _among_made(self, root: Node, elements: list[Element]) -> list[Element]:
        return [] if self._names.isdisjoint(root._document._made_names) else self.among(elements)

    def _natively(self, root: Node) -> list[Any] | None:
        if root._source is None or root._drift > self._tolerated_drift:
            return None
        found = root._document._page.select(root._source, self.css)  # type: ignore[union-attr]
        return native.html_among(found) if found and self._html_only else found

    def _within(self, frontier: list[Element]) -> list[Any]:
        matching = self.among(frontier)
        if not any(each._source for each in frontier):
            return matching
        found, wanted = list[Any](), set(matching)
        for element in frontier:
            if element in wanted:
                found.append(element.key)
            found += self._natively(element) or ()
        return found

    def _walk(self, root: Node) -> Iterator[ElementKey]:
        """Look at the first few elements, as the first match is often among them, and then search for the rest."""
        elements, found = frontier(root, self._tolerated_drift), 0
        for count in (4, 16):
            keys = self._within(batch := list(islice(elements, count)))
            yield from keys
            found += len(keys)
            if len(batch) < count:
                return
        yield from self.keys(root)[found:]


search_for = lru_cache(maxsize=512)(Search)
"""For a selector that is not known until it is used."""

EVERY_ELEMENT = Search("*")
