"""html5lib as a second parser, feeding the same DOM."""

from typing import Any, cast
from xml.dom import minidom

import html5lib
from html5lib.treebuilders import getTreeBuilder

from wci_sim.dom import native
from wci_sim.dom.document import Document
from wci_sim.dom.element import Element
from wci_sim.dom.forms.control import Control
from wci_sim.dom.node import Comment, DocumentType, Node, Text
from wci_sim.dom.parent import ParentNode
from wci_sim.errors import LimitError
from wci_sim.limits import ELEMENT_DEPTH


class _TreeBuilder(getTreeBuilder("dom")):  # type: ignore[misc]
    """Notes on each element the form that was open when it was parsed."""

    def elementClass(self, name: str, namespace: str | None = None) -> Any:  # noqa: N802
        # html5lib takes quadratic time in the depth of a page, and has no cap on it as browsers have.
        if len(self.openElements) > ELEMENT_DEPTH:
            raise LimitError(f"html5lib cannot parse elements nested over {ELEMENT_DEPTH} deep: use the default parser")
        node = super().elementClass(name, namespace)
        node.element.open_form = self.formPointer and self.formPointer.element
        return node


def build(document: Document, markup: str) -> None:
    document._fragment_parser = _parse_fragment
    _copy_children(html5lib.HTMLParser(tree=_TreeBuilder).parse(markup, scripting=True), document)


def _parse_fragment(document: Document, markup: str, context: Element) -> list[Node]:
    holder = document.create_document_fragment()
    parser = html5lib.HTMLParser(tree=_TreeBuilder)
    _copy_children(parser.parseFragment(markup, context.local_name, scripting=True), holder)
    return holder.child_nodes


def _copy_children(root: Any, target: ParentNode) -> None:
    document = target.owner_document
    elements: dict[Any, Element] = {}
    pending = [(root, target)]
    while pending:
        source, parent = pending.pop()
        children: list[Node] = []
        for child in source.childNodes:
            node = _copy(child, document)
            if isinstance(node, Text) and children and isinstance(children[-1], Text):
                children[-1]._data += node.data
                continue
            children.append(node)
            if isinstance(node, Element):
                elements[child] = node
                pending.append((child, cast("ParentNode", node._markup_parent())))
        parent._adopt_parsed(children)
    for source, element in elements.items():
        if isinstance(element, Control) and (form := elements.get(getattr(source, "open_form", None))):
            element._parsed_form = form if form.get_root_node() is element.get_root_node() else None


def _copy(source: Any, document: Document) -> Node:
    if isinstance(source, minidom.Element):
        attributes = dict(source.attributes.items())
        return document._make_element(source.tagName, source.namespaceURI or native.HTML, attributes)
    if isinstance(source, minidom.DocumentType):
        return DocumentType(document, source.name or "", source.publicId or "", source.systemId or "")
    return (Comment if isinstance(source, minidom.Comment) else Text)(document, source.data)
