"""XML that a script parses or writes: https://html.spec.whatwg.org/#dom-domparser-parsefromstring"""

from collections.abc import Sequence
from contextlib import suppress
from xml.parsers import expat

from wci_sim.dom.document import Document
from wci_sim.dom.element import Element
from wci_sim.dom.inert import XmlDocument
from wci_sim.dom.namespaces import XML, declared_by, split_attribute
from wci_sim.dom.node import CdataSection, DocumentType, Node, ProcessingInstruction, Text
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.serializing import VOID, serialize_node
from wci_sim.errors import DomError
from wci_sim.limits import ELEMENT_DEPTH

_SEPARATOR = "\x01"  # XML allows it nowhere.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_IN_VALUES = _IN_TEXT | str.maketrans({'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"})


def parse_xml(owner: Document, text: str, content_type: str = "application/xml") -> XmlDocument:
    """Text that is not well-formed gives a `parsererror` element, which is how scripts expect to be told."""
    root = XmlDocument(owner)
    root.content_type = content_type
    try:
        _Reader(root, text).read()
    except (expat.ExpatError, DomError) as error:
        # As in Chromium, what had been read stays.
        if (holder := root.first_element_child) is None:
            holder = root.append_child(owner.create_element("html")).append_child(owner.create_element("body"))
        holder.prepend(notice := owner.create_element("parsererror"))
        notice.append(f"This page contains the following errors: {error}")
    return root


class _Reader:
    """Expat fetches no external entity unless it is given a handler for them."""

    def __init__(self, root: XmlDocument, text: str) -> None:
        self._owner, self._text = root.owner_document, text
        self._open: list[ParentNode] = [root]
        self._pieces: list[str] = []
        self._declarations: dict[str, str] = {}
        self._room = 5 * len(text) + 1_000_000
        """For the characters that entities expand to."""

    def read(self) -> None:
        owner, parser = self._owner, expat.ParserCreate("UTF-8", _SEPARATOR)
        parser.buffer_text = parser.namespace_prefixes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartNamespaceDeclHandler = self._declare
        parser.CharacterDataHandler = lambda data: self._pieces.append(self._counted(data))
        parser.StartCdataSectionHandler, parser.EndCdataSectionHandler = self._add, self._end_cdata
        parser.CommentHandler = lambda data: self._add(owner.create_comment(self._counted(data)))
        parser.ProcessingInstructionHandler = lambda target, data: self._add(
            ProcessingInstruction(owner, self._counted(data), target)
        )
        parser.StartDoctypeDeclHandler = lambda name, system, public, _: self._add(
            DocumentType(owner, name, public or "", system or "")
        )
        parser.Parse(self._text, True)

    def _counted(self, text: str) -> str:
        self._room -= len(text) + 10
        if self._room < 0:
            raise expat.ExpatError("entities expand too far")
        return text

    def _add(self, *nodes: Node) -> None:
        """After the text that has come since the last."""
        text, self._pieces = "".join(self._pieces), []
        for node in (Text(self._owner, text), *nodes) if text else nodes:
            self._open[-1].append_child(node)

    def _declare(self, prefix: str | None, namespace: str | None) -> None:
        self._declarations[_declaration(prefix or "")] = namespace or ""

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > ELEMENT_DEPTH:
            raise expat.ExpatError(f"elements are nested over {ELEMENT_DEPTH} deep")
        element = self._owner.create_element_ns(*_read_name(name))
        named = self._declarations | {_read_name(key)[1]: value for key, value in attributes.items()}
        for key, value in named.items():
            element.set_attribute(key, self._counted(value))
        self._counted(element.local_name)
        self._add(element)
        self._open.append(element)
        self._declarations = {}

    def _end(self, name: str) -> None:
        self._add()
        self._open.pop()

    def _end_cdata(self) -> None:
        data, self._pieces = self._counted("".join(self._pieces)), []
        self._add(CdataSection(self._owner, data))


def _read_name(name: str) -> tuple[str, str]:
    """The namespace and the qualified name."""
    namespace, *rest = name.split(_SEPARATOR)
    return (namespace, ":".join(reversed(rest))) if rest else ("", name)


def _declaration(prefix: str) -> str:
    return f"xmlns:{prefix}" if prefix else "xmlns"


def parse_xml_content(context: Element, markup: str) -> list[Node]:
    """`markup` as the content of an element, whose prefixes it may use."""
    bound: dict[str, str] = {}
    for each in context.inclusive_ancestors():
        bound = declared_by(each) | {each.prefix: each.namespace_uri} | bound
    declarations = _written({_declaration(prefix): namespace for prefix, namespace in bound.items()})
    root = XmlDocument(context.owner_document)
    with suppress(expat.ExpatError):
        _Reader(root, f"<content{declarations}>{markup}</content>").read()
        return root.children[0].child_nodes
    raise DomError("SyntaxError", "the markup is not well-formed XML")


def serialize_xml(nodes: Sequence[Node]) -> str:
    """https://w3c.github.io/DOM-Parsing/#xml-serialization"""
    parts = []
    pending: list[tuple[Node | str, dict[str, str]]] = [(node, {"": "", "xml": XML}) for node in reversed(nodes)]
    while pending:
        node, bound = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif not isinstance(node, ParentNode):
            parts.append(_leaf(node))
        else:
            children = node._markup_parent().child_nodes
            if isinstance(node, Element):
                start, bound = _start_tag(node, bound)
                if not children and (not node.is_html or node.local_name in VOID):
                    parts.append(start + (" />" if node.is_html else "/>"))
                    continue
                parts.append(f"{start}>")
                pending.append((f"</{node.qualified_name}>", bound))
            pending += [(child, bound) for child in reversed(children)]
    return "".join(parts)


def _start_tag(element: Element, bound: dict[str, str]) -> tuple[str, dict[str, str]]:
    """It declares the prefixes that it uses, unless they are bound already. Gives what is bound inside it too."""
    needed = {element.prefix: element.namespace_uri}
    for name in element.attributes:
        if not name.startswith("xmlns") and (namespace := split_attribute(element, name)[0]):
            needed[name.partition(":")[0]] = namespace
    bound = bound | declared_by(element)
    lacking = {_declaration(prefix): each for prefix, each in needed.items() if bound.get(prefix) != each}
    return f"<{element.qualified_name}{_written(lacking | {**element.attributes} | lacking)}", bound | needed


def _written(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{value.translate(_IN_VALUES)}"' for name, value in attributes.items())


def _leaf(node: Node) -> str:
    match node:
        case CdataSection():
            return f"<![CDATA[{node.data}]]>"
        case Text():
            return node.data.translate(_IN_TEXT)
        case DocumentType() if node.public_id or node.system_id:
            public = f'PUBLIC "{node.public_id}"' if node.public_id else "SYSTEM"
            system = f' "{node.system_id}"' if node.system_id else ""
            return f"<!DOCTYPE {node.name} {public}{system}>"
    return serialize_node(node)
