"""XML that a script parses for its own use: https://html.spec.whatwg.org/#dom-domparser-parsefromstring"""

from typing import NoReturn
from xml.parsers import expat

from wci_sim.dom.document import Document
from wci_sim.dom.inert import InertDocument
from wci_sim.dom.parent import ParentNode
from wci_sim.errors import DomError
from wci_sim.limits import ELEMENT_DEPTH


def parse_xml(owner: Document, text: str) -> InertDocument:
    """Text that is not well-formed gives a `parsererror` element, which is how scripts expect to be told."""
    reader = _Reader(owner)
    try:
        reader.parser.Parse(text, True)
    except (expat.ExpatError, DomError) as error:
        reader.root.replace_children()
        reader.root.append_child(owner.create_element("parsererror")).append(str(error))
    return reader.root


class _Reader:
    def __init__(self, owner: Document) -> None:
        self._owner, self.root = owner, InertDocument(owner)
        self._open: list[tuple[ParentNode, dict[str, str]]] = [(self.root, {})]
        """Each with the namespaces in force, by the attributes that declare them."""
        self.parser = parser = expat.ParserCreate("UTF-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, lambda name: self._open.pop()
        parser.CharacterDataHandler = lambda data: self._open[-1][0].append(data)
        parser.CommentHandler = lambda data: self._open[-1][0].append(owner.create_comment(data))
        parser.EntityDeclHandler = _refuse_entities

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > ELEMENT_DEPTH:
            raise expat.ExpatError(f"elements are nested over {ELEMENT_DEPTH} deep")
        parent, namespaces = self._open[-1]
        namespaces = namespaces | {key: value for key, value in attributes.items() if key.startswith("xmlns")}
        declaration = f"xmlns:{name.rpartition(':')[0]}".removesuffix(":")
        element = parent.append_child(self._owner.create_element_ns(namespaces.get(declaration, ""), name))
        for key, value in attributes.items():
            element.set_attribute(key, value)
        self._open.append((element, namespaces))


def _refuse_entities(*declaration: object) -> NoReturn:
    raise expat.ExpatError("entities cannot be declared")
