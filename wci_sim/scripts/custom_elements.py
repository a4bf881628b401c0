"""The other half of `js/custom-elements.js`: the elements to upgrade, and what their classes must hear."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from wci_sim.dom import Element, Node, Observer, ParentNode, Search
from wci_sim.dom.forms import custom
from wci_sim.dom.forms.custom import CustomControl
from wci_sim.dom.shadow import is_custom_name
from wci_sim.errors import DomError
from wci_sim.forks import Cache
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

Reaction = tuple[object, ...]
"""An element, the name of a callback, and its arguments."""


class CustomElements(Service, Observer):
    _defined: Cache[Search | None] = None

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.reactions: list[Reaction] = []
        """They travel with the next message."""
        self._tags: dict[str, str] = {}
        """For each defined name, the tag of its elements, which is another for a customized built-in."""
        self._observed: set[str] = set()

    def parsed(self, nodes: Iterable[Node]) -> None:
        """The parser has come to these."""
        for node in nodes if self._tags else ():
            self.reactions += [(each, "upgrade") for each in self.candidates(node)]

    def connected(self, element: Element) -> None:
        if element.is_upgraded:
            self.reactions += (element, "connectedCallback"), *_place_in_form(element)
        elif self._name_of(element):
            self.reactions.append((element, "upgrade"))

    def disconnected(self, element: Element) -> None:
        if element.is_upgraded:
            self.reactions += (element, "disconnectedCallback"), *_place_in_form(element)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name in self._observed and element.is_upgraded:
            self.reactions.append((element, "attributeChangedCallback", name, old, element.attr(name), None))
        if name in ("disabled", "form") and (tags := self.realm.document.custom_control_tags):
            is_group = element.local_name == "fieldset"
            for each in Search.for_tags(*tags).all(element) if is_group else (element,):
                self.reactions += _place_in_form(each)

    def custom_control_reset(self, control: Element) -> None:
        self.reactions.append((control, "formResetCallback"))

    def _name_of(self, element: Element) -> str | None:
        tag = element.local_name
        name = tag if "-" in tag else element.attr("is")
        return name if name and self._tags.get(name) == tag and element.is_html else None

    def _awaiting(self, elements: Iterable[Element]) -> list[Element]:
        parser = self.realm.loader.parser
        found = (each for each in elements if not each.is_upgraded and self._name_of(each))
        return [each for each in found if not (parser.unparsed and parser.hides(each))]

    # What scripts call

    def check_name(self, name: str) -> None:
        if not is_custom_name(name):
            raise DomError("SyntaxError", f'"{name}" is not a valid name for a custom element')

    def define(self, name: str, tag: str, observed: object) -> None:
        document = self.realm.document
        if not self._tags:
            document.observe(self)
        self._tags[name], self._defined = tag, None
        self._observed.update(shaped(observed, list[str]))
        self.reactions += [(each, "upgrade") for each in self._awaiting(Search.for_tags(tag).flat(document))]

    def candidates(self, root: Node) -> list[Element]:
        if self._defined is None:
            self._defined = Search.for_tags(*set(self._tags.values()))
        if not isinstance(root, ParentNode):
            return []
        return self._awaiting(self._defined.flat_inclusive(root))

    def adopt(self, element: Element, is_form_associated: bool) -> None:
        custom.upgrade(element, is_form_associated=is_form_associated)

    def upgrade(self, element: Element, is_form_associated: bool) -> list[Reaction]:
        """What its class must hear once the constructor has run."""
        self.adopt(element, is_form_associated)
        attributes = [(name, value) for name, value in element.attributes.items() if name in self._observed]
        due: list[Reaction] = [
            (element, "attributeChangedCallback", name, None, value, None) for name, value in attributes
        ]
        return due + ([(element, "connectedCallback")] if element.is_connected else []) + _place_in_form(element)

    def shadow_of(self, element: Element) -> Node | None:
        return element.shadow

    def set_states(self, element: Element, states: object) -> None:
        custom.set_custom_states(element, shaped(states, list[str]))


def _place_in_form(element: Element) -> list[Reaction]:
    """JavaScript knows what it has told the element, and calls back only for what differs."""
    return [(element, "form", element.form, element.is_disabled)] if isinstance(element, CustomControl) else []
