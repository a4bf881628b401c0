"""The one way to find elements below a node, which is as quick on a changed page as on one just parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from wci_sim.dom import native
from wci_sim.dom.node import ATTRIBUTES_CHANGED, STATE_CHANGED, Node
from wci_sim.dom.walks import ElementKey, frontier, native_matches

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

_ALTERNATIVES = re.compile(r"""(?:[^,("']|\([^)]*\)|"[^"]*"|'[^']*')+""")
_CLUES = re.compile(r"\s*([a-z][\w-]*)?(?:([.#])([\w-]+)|\[([\w-]+)(\])?)?")


class Search:
    """The elements that match a list of compound selectors, such as `a[href], .price, input:not([name])`.

    A selector may ask only about an element's own tag and attributes. For more, use `query_selector_all`.
    """

    def __init__(self, css: str, *, html_only: bool = False) -> None:
        self.css, self._html_only = css, html_only
        # What an element must have to be worth a full test, which is far slower than looking at these.
        self._tags: set[str] = set()
        self._attributes: set[str] = set()
        self._words: list[tuple[str, str]] = []
        self._takes_any = False
        self._needs_test = False
        for selector in _ALTERNATIVES.findall(css):
            self._add_clue(selector.strip())
        asks_tags_only = not (self._attributes or self._words or self._needs_test)
        self._tolerated_drift = ATTRIBUTES_CHANGED if asks_tags_only else STATE_CHANGED

    @classmethod
    def for_tags(cls, *names: str) -> Search:
        """HTML elements, and not those of the same name in SVG."""
        return cls(",".join(names), html_only=True)

    def matches(self, element: Element) -> bool:
        """Whether the search would find this element."""
        return bool(self.among((element,)))

    def among(self, elements: Iterable[Element]) -> list[Element]:
        """Those that match."""
        tags, names, words = self._tags, self._attributes, self._words
        if self._takes_any:
            found = list(elements)
        elif len(words) == 1 and not (names or tags):
            ((name, word),) = words
            found = [each for each in elements if word in (each.attr(name) or "")]
        elif names or words:
            found = [
                each
                for each in elements
                if (names and not names.isdisjoint(each._attributes or each._attribute_map()))
                or (words and any(word in (each.attr(name) or "") for name, word in words))
                or each.local_name.lower() in tags
            ]
        else:
            found = [
                each for each in elements if (each.local_name if each.is_html else each.local_name.lower()) in tags
            ]
        if found and self._html_only:
            found = [each for each in found if each.is_html]
        return list(filter(self._test, found)) if found and self._needs_test else found

    def all(self, root: Node) -> list[Element]:
        """The descendants that match, in tree order."""
        return root._document.elements_for(self.keys(root))

    def inclusive(self, root: Node) -> list[Element]:
        """As `all`, with `root` itself."""
        if root.node_type == Node.ELEMENT_NODE:
            return self.among((root,)) + self.all(root)  # type: ignore[arg-type]
        return self.all(root)

    def flat(self, root: Node) -> list[Element]:
        """As `all`, in the flat tree: through shadow trees, and with what is slotted in its slot."""
        return root._document.elements_for(self.flat_keys(root))

    def flat_inclusive(self, root: Node) -> list[Element]:
        """As `flat`, with `root` itself."""
        if root.node_type == Node.ELEMENT_NODE:
            return self.among((root,)) + self.flat(root)  # type: ignore[arg-type]
        return self.flat(root)

    def flat_keys(self, root: Node) -> list[ElementKey]:
        """As `flat`, without making the elements."""
        if not root._document.has_shadow_trees:
            return self.keys(root)
        found = self._natively(root)
        return self._within(root._document._flat_frontier(root, self._tolerated_drift)) if found is None else found

    def first(self, root: Node) -> Element | None:
        """The first descendant that matches."""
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
        document = root._document
        if root is not document:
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

    handles, elements, test = keys, each, matches

    def in_source(self, page: native.Source) -> list[Any]:
        """The answer for the page as it was parsed."""
        found = page.select(page.root, self.css)
        return native.html_among(found) if self._html_only else found

    def _natively(self, root: Node) -> list[Any] | None:
        found = native_matches(root, self.css, self._tolerated_drift)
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
        elements, count = frontier(root, self._tolerated_drift), 4
        while batch := list(islice(elements, count)):
            yield from self._within(batch)
            count *= 2

    @cached_property
    def _test(self) -> Callable[[Element], bool]:
        from wci_sim.dom.selectors import compile_selector

        matches = compile_selector(self.css).matches
        return lambda element: matches(element, None)

    def _add_clue(self, selector: str) -> None:
        clue: Any = _CLUES.match(selector)
        tag, sign, word, attribute, is_bare = clue.groups()
        if word:
            self._words.append(("class" if sign == "." else "id", word))
        elif attribute:
            self._attributes.add(attribute)
        elif tag:
            self._tags.add(tag)
        else:
            self._takes_any = True
        is_all_said = clue[0] == selector and not word and (is_bare and not tag if attribute else True)
        self._needs_test |= not is_all_said and selector != "*"


search_for = lru_cache(maxsize=512)(Search)
"""For a selector that is not known until it is used."""

EVERY_ELEMENT = Search("*")


def first_with_id(root: Node, name: str) -> Element | None:
    """For a tree that has no index of ids."""
    return next((each for each in search_for("[id]").each(root) if each.attr("id") == name), None)


# Only the annotator still uses what follows.

Handle: TypeAlias = Any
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
