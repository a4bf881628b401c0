"""The other half of `js/parsing.js` and `js/xpath.js`: XML, namespaces and XPath. Few pages need it."""

from __future__ import annotations

from wci_sim.dom import Element, Node, ParentNode, namespaces, xml
from wci_sim.dom.node import CdataSection, ProcessingInstruction
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.dom.xpath import TreeCopy, read_expression
from wci_sim.forks import Cache
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.service import Service


class Markup(Service):
    _last_copy: Cache[tuple[tuple[Node, int, int, bool], TreeCopy] | None] = None

    # What scripts call

    def parse_xml(self, text: str, content_type: str) -> Node:
        return xml.parse_xml(self.realm.document, text, content_type)

    def serialize_xml(self, node: Node) -> str:
        return xml.serialize_xml([node])

    def create_cdata(self, data: str) -> Node:
        return CdataSection(self.realm.document, data)

    def create_instruction(self, target: str, data: str) -> Node:
        return ProcessingInstruction(self.realm.document, data, target)

    def lookup_namespace(self, node: Node, prefix: str) -> str | None:
        return namespaces.lookup_namespace(node, prefix)

    def lookup_prefix(self, node: Node, namespace: str) -> str | None:
        return namespaces.lookup_prefix(node, namespace)

    def split_attribute(self, element: Element, name: str) -> tuple[str | None, str]:
        return namespaces.split_attribute(element, name)

    def elements_named(self, root: ParentNode, namespace: str, name: str) -> list[Element]:
        found = EVERY_ELEMENT.all(root)
        return [each for each in found if namespace in ("*", each.namespace_uri) and name in ("*", each.local_name)]

    def prefixes_in(self, path: str) -> list[str]:
        return read_expression(path).prefixes

    def evaluate(self, path: str, context: Node, prefixes: object, conversion: str) -> object:
        """A number comes as `{number: text}`, since JSON lacks some."""
        realm, expression = self.realm, read_expression(path)
        root, unparsed = context.get_root_node() if expression.looks_outside else context, realm.loader.parser.unparsed
        stamp = root, realm.document.version, len(unparsed), expression.needs_codes
        if self._last_copy is None or self._last_copy[0] != stamp:
            self._last_copy = stamp, TreeCopy(root, unparsed, codes_all=expression.needs_codes)
        bound = shaped(prefixes, dict[str, str])
        found = self._last_copy[1].evaluate(expression, context, bound, conversion, realm.calls.check_time)
        return {"number": repr(found).replace("inf", "Infinity")} if isinstance(found, float) else found
