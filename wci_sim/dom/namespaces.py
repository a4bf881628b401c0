"""What a prefix stands for: https://dom.spec.whatwg.org/#locate-a-namespace

An attribute is stored under its qualified name, so its namespace is that of its prefix where the element now is.
"""

from collections.abc import Iterator

from wci_sim.dom import native
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node
from wci_sim.dom.parent import ParentNode

HTML, MATHML, SVG = native.HTML, native.MATHML, native.SVG
XML, XMLNS = "http://www.w3.org/XML/1998/namespace", "http://www.w3.org/2000/xmlns/"
RESERVED = {"xml": XML, "xmlns": XMLNS}
_XLINK = "http://www.w3.org/1999/xlink"


def declared_by(element: Element) -> dict[str, str]:
    """The namespace of each prefix that its attributes declare. The default one has the empty prefix."""
    named = element.attributes.items()
    return {name[len("xmlns:") :]: value for name, value in named if name.partition(":")[0] == "xmlns"}


def lookup_namespace(node: Node, prefix: str) -> str | None:
    found = (namespace for each, namespace in _bindings(node) if each == prefix)
    return RESERVED.get(prefix) or next(found, None) or None


def lookup_prefix(node: Node, namespace: str) -> str | None:
    return next((prefix for prefix, each in _bindings(node) if prefix and each == namespace), None)


def split_attribute(element: Element, name: str) -> tuple[str | None, str]:
    """The namespace and the local name. To HTML, a colon is a letter like any other."""
    prefix, colon, local = name.partition(":")
    if not colon or element.is_html:
        return XMLNS if name == "xmlns" and not element.is_html else None, name
    namespace = lookup_namespace(element, prefix) or (_XLINK if prefix == "xlink" else None)
    return (namespace, local) if namespace else (None, name)


def _bindings(node: Node) -> Iterator[tuple[str, str]]:
    """The nearest first."""
    start = node.first_element_child if isinstance(node, ParentNode) and node.node_type == 9 else node
    for each in () if start is None else (start, *start.ancestors()):
        if isinstance(each, Element):
            if each.namespace_uri:
                yield each.prefix, each.namespace_uri
            yield from declared_by(each).items()
