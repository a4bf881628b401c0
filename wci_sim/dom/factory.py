"""The part of a document that makes nodes: from the native tree on first use, from markup, or from nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from wci_sim.dom import native
from wci_sim.dom.element import Element
from wci_sim.dom.forms.buttons import ButtonElement
from wci_sim.dom.forms.form import FormElement
from wci_sim.dom.forms.grouping import FieldSetElement, LabelElement, ObjectElement, OutputElement
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import OptGroupElement, OptionElement, SelectElement
from wci_sim.dom.forms.textarea import TextAreaElement
from wci_sim.dom.interactive import AnchorElement, DetailsElement, DialogElement, SummaryElement, TemplateElement
from wci_sim.dom.node import STATE_CHANGED, Comment, DocumentType, Node, ProcessingInstruction, Text
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.dom.search import Handle, inclusive_descendant_nodes
from wci_sim.dom.text import ascii_lower, well_formed
from wci_sim.errors import DomError
from wci_sim.forks import Cache, Fork, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_HTML_CLASSES: dict[str, type[Element]] = {
    "a": AnchorElement,
    "area": AnchorElement,
    "button": ButtonElement,
    "details": DetailsElement,
    "dialog": DialogElement,
    "fieldset": FieldSetElement,
    "form": FormElement,
    "input": InputElement,
    "label": LabelElement,
    "object": ObjectElement,
    "optgroup": OptGroupElement,
    "option": OptionElement,
    "output": OutputElement,
    "select": SelectElement,
    "summary": SummaryElement,
    "template": TemplateElement,
    "textarea": TextAreaElement,
}
_LEAF_CLASSES: dict[int, Callable[..., Node]] = {
    kind.node_type: kind for kind in (Text, Comment, ProcessingInstruction, DocumentType)
}
_ELEMENT_NAME = re.compile(r"[A-Za-z][^ \t\n\f\r\0/>]*|[:_\x80-\U0010ffff][-.:\w\x80-\U0010ffff]*")


class NodeFactory(ParentNode):
    _page: Shared[native.Source | None]
    _made: Cache[dict[object, Node]]
    """The Python node of each native node that has one."""
    _changed_nodes: Cache[list[Node]]
    """Those of them that differ from their source, which is all that a fork copies."""
    _fragment_parser: Callable[[Document, str, Element], list[Node]] | None = None
    """Set when the page came from the second parser."""

    def __init__(self, page: native.Source | None) -> None:
        self._document = cast("Document", self)
        self._page = page
        self._source = None if page is None else page.root
        self._made = {}
        self._changed_nodes = []

    def make_twin(self, fork: Fork) -> Self:
        twin = fork.blank(self)
        if self._page is not None:
            self._page.is_shared = True
        changed = [node for node in self._changed_nodes if node._document is self and node is not self]
        twin._document, twin._changed_nodes = cast("Document", twin), list(map(fork.twin, changed))
        twin._made = dict(zip([node._source for node in changed], twin._changed_nodes, strict=True))
        return twin

    @property
    def is_as_parsed(self) -> bool:
        """Whether the native tree alone still answers for the whole page."""
        return self._page is not None and not self._changed_nodes

    def create_element(self, name: str) -> Element:
        return self.create_element_ns(native.HTML, ascii_lower(name))

    def create_element_ns(self, namespace: str, name: str) -> Element:
        if not _ELEMENT_NAME.fullmatch(name):
            raise DomError("InvalidCharacterError", f"{name!r} is not a valid element name")
        return self._make_element(well_formed(name), namespace, {})

    def create_text_node(self, data: str) -> Text:
        return Text(self._document, well_formed(data))

    def create_comment(self, data: str) -> Comment:
        return Comment(self._document, well_formed(data))

    def create_document_fragment(self) -> DocumentFragment:
        return DocumentFragment(self._document)

    def parse_fragment(self, markup: str, context: Element | None = None) -> DocumentFragment:
        """The nodes of `markup`, parsed as the content of `context` (by default, of a body)."""
        context, markup = context or self.create_element("body"), well_formed(markup)
        fragment = self.create_document_fragment()
        if self._fragment_parser is not None:
            fragment._adopt_parsed(self._fragment_parser(self._document, markup, context))
        else:
            self._copy_children(native.parse_fragment(markup, context.local_name, context.namespace_uri), fragment)
        return fragment

    def element_for(self, handle: Handle) -> Element:
        element = self._made.get(handle)
        if element is not None:
            return element  # type: ignore[return-value]
        if isinstance(handle, Element):
            return handle
        made, lineage, above = self._made, [handle], handle.parent
        while type(above) is native.NativeElement and above not in made:
            lineage.append(above)
            above = above.parent
        parent: Any = made.get(above, self)
        for source in reversed(lineage):
            element = made[source] = self._new_element(source.tag, native.namespace_of(source), source.attr)
            element._source, element._parent, parent = source, parent, element
        return parent  # type: ignore[no-any-return]

    def attribute_reader(self, handle: Handle) -> Callable[[str], str | None]:
        """The `attr` of the handle's element, without making that element."""
        return self._made.get(handle, handle).attr  # type: ignore[union-attr]

    def readable(self, handles: Sequence[Handle]) -> Sequence[Handle]:
        """For each handle, something whose `attr` is current: the handle itself, until the page changes."""
        if self.is_as_parsed:
            return handles
        return list(map(self._made.get, handles, handles))  # type: ignore[arg-type]

    def set_data_attributes(self, handle: Handle, values: Mapping[str, str]) -> None:
        """Set several `data-*` attributes: in the parsed tree while no fork shares it, which keeps forks cheap."""
        document, made = self._document, self._made.get(handle, handle)
        has_own_copy = isinstance(made, Element) and made._attributes is not None
        # The native tree never frees an old value, so it takes writes only until the page starts to change.
        if has_own_copy or self._page is None or self._page.is_shared or self._drift > STATE_CHANGED:
            for name, value in values.items():
                self.element_for(handle).set_attribute(name, value)
            return
        old_values = [(name, handle.attr(name)) for name in values] if document.observers else ()
        native.set_attributes(handle, values)  # type: ignore[arg-type]
        document.version += 1
        for name, old in old_values:
            document._report_attribute(self.element_for(handle), name, old)

    def node_for(self, source: native.NativeNode) -> Node:
        parent = native.as_element(source.parent)
        return self._node_for(source, self if parent is None else self.element_for(parent))

    def _node_for(self, source: native.NativeNode, parent: ParentNode) -> Node:
        node = self._made.get(source)
        if node is None:
            element = native.as_element(source)
            if element is None:
                node = self._make_leaf(source)
            else:
                node = self._new_element(element.tag, native.namespace_of(element), element.attr)
            node._source, node._parent = source, parent
            self._made[source] = node
        return node

    def _make_leaf(self, source: native.NativeNode) -> Node:
        node_type, fields = native.leaf_of(source)
        return _LEAF_CLASSES[node_type](self, *fields)

    def _make_element(self, name: str, namespace: str, attributes: dict[str, str]) -> Element:
        element = self._new_element(name, namespace, attributes.get)
        element._attributes = attributes
        return element

    def _new_element(self, name: str, namespace: str, attr: Callable[[str], str | None]) -> Element:
        if namespace == native.HTML:
            return _HTML_CLASSES.get(name, Element)(self._document, name, attr)
        kind = AnchorElement if (namespace, name) == (native.SVG, "a") else Element
        element = kind(self._document, name, attr)
        element.namespace_uri, element.is_html = namespace, False
        return element

    def _copy_children(self, source: native.NativeNode, parent: ParentNode) -> None:
        """Give `parent` Python copies of everything below `source`, which need not be part of the page."""
        pending = [(source, parent)]
        while pending:
            source, parent = pending.pop()
            children = []
            for child in native.content_of(source) or source:
                if (element := native.as_element(child)) is None:
                    children.append(self._make_leaf(child))
                else:
                    copy = self._make_element(element.tag, native.namespace_of(element), native.attributes_of(element))
                    children.append(copy)
                    pending.append((element, cast("ParentNode", copy._markup_parent())))
            parent._adopt_parsed(children)

    def _adopt(self, root: Node) -> None:
        """Make a subtree from another document this one's, cutting it loose from that document's source."""
        if root._document is self:
            return
        for node in list(inclusive_descendant_nodes(root)):
            if isinstance(node, Element):
                node._attribute_map()
            if isinstance(node, ParentNode):
                node._own_children()
            node._document, node._source = self._document, None
            self._document._heard_types.update(node._listeners)
