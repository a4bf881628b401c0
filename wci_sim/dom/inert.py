"""A second document that a script parses for its own use, as with `DOMParser`."""

from typing import Self

from wci_sim.dom.document import Document, title_of
from wci_sim.dom.node import Node
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.parsing import parse_html


class InertDocument(ParentNode):
    """The root of a tree that the page owns but is not connected to, so that it is forked like any loose node."""

    node_type = Node.DOCUMENT_NODE
    node_name = "#document"

    doctype = Document.doctype
    document_element = Document.document_element
    head = Document.head
    body = Document.body
    forms = Document.forms
    title = property(title_of)
    _top_level = Document._top_level

    @classmethod
    def parse(cls, owner: Document, markup: str) -> Self:
        inert = cls(owner)
        for node in parse_html(markup).child_nodes:
            inert.append_child(node)
        return inert

    def _accepts(self, node: Node, replaced: Node | None) -> bool:
        return node.node_type not in (Node.DOCUMENT_NODE, Node.TEXT_NODE)


class XmlDocument(InertDocument):
    content_type = "application/xml"
