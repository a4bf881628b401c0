"""Looking at a page cheaply: its text without making text nodes, and what is hidden without asking every element."""

from collections.abc import Callable, Container, Mapping
from operator import attrgetter
from typing import Any, cast

from wci_sim.dom import Document, Element, Text, native
from wci_sim.dom.native import NativeElement
from wci_sim.dom.search import Handle, Query

# Whatever can hide itself or its children, or change their `visibility`.
MAY_HIDE = (
    "[hidden],[style*=display i],[style*=visibility i],[aria-hidden],[inert],[popover],input,"
    "details,dialog,audio,video,iframe,meter,progress,textarea,"
    "base,datalist,link,meta,noembed,noframes,noscript,param,rp,script,style,template,title"
)


class _Anything:
    def __contains__(self, handle: object) -> bool:
        return True


class Reading:
    """Valid until the page changes."""

    def __init__(self, document: Document) -> None:
        root = document.document_element
        self._document, self._style = document, document.styles.of
        self._parts: dict[Element, list[str | Element]] = {}
        self._is_as_parsed = document.version == 0 and root is not None and root.handle is not root
        self._matches: dict[str, dict[Handle, None]] = {}
        self.may_hide = self.matching(MAY_HIDE) if document.styles.sheets is None else _Anything()
        self.parent_of: Callable[[Any], Any] = attrgetter("parent") if self._is_as_parsed else self._parent_of
        """From a handle to its parent's. What it gives for the root element is no handle."""

    def matching(self, css: str) -> Container[Handle]:
        """At least the elements that match. Once the page has changed, asking each is cheaper than a search."""
        return self.as_parsed(css) if self._is_as_parsed else _Anything()

    def as_parsed(self, css: str) -> Mapping[Handle, None]:
        """The elements that match, if the native tree can still stand in for them; otherwise none."""
        if css not in self._matches:
            found = Query(css, lambda _: True).handles(self._document) if self._is_as_parsed else ()
            self._matches[css] = dict.fromkeys(found)
        return self._matches[css]

    def parts(self, element: Element) -> list[str | Element]:
        """The element's text and child elements, in order."""
        parts = self._parts.get(element)
        if parts is None:
            if self._is_as_parsed:
                parts = native.parts_of(cast("NativeElement", element.handle), self._document.element_for)
            else:
                nodes = [node for node in element.child_nodes if isinstance(node, Text | Element)]
                parts = [node.data if isinstance(node, Text) else node for node in nodes]
            self._parts[element] = parts
        return parts

    def children(self, element: Element) -> list[Element]:
        return [part for part in self.parts(element) if not isinstance(part, str)]

    def hides(self, parent: Element, child: Element) -> bool:
        """Whether the child, with all that it holds, is left out of a parent that shows."""
        return self.is_hidden(child) or (
            parent.handle in self.may_hide and self._style(parent).is_rendered > self._style(child).is_rendered
        )

    def is_hidden(self, element: Element) -> bool:
        """Whether the element takes itself and all that it holds out of the accessibility tree."""
        return element.handle in self.may_hide and (
            self._style(element).display == "none"
            or element.local_name == "noscript"
            or element.attr("inert") is not None
            or (element.attr("aria-hidden") or "").lower() == "true"
        )

    def _parent_of(self, handle: Handle) -> Handle | None:
        parent = self._document.element_for(handle).parent_element
        return None if parent is None else parent.handle


def is_inked(element: Element) -> bool:
    """The CSS `visibility`, which a descendant may switch back on."""
    return element.owner_document.styles.of(element).values["visibility"] == "visible"
