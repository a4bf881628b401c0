"""The members of `interfaces.idl` that are not simply the Python member of the same name."""

from collections.abc import Callable
from typing import Any

import msgspec

from wci_sim.dom import Element, FormElement, InputElement, Node, OptionElement, ParentNode, boxes, comparing, tables
from wci_sim.dom.attributes import Dataset
from wci_sim.dom.forms.custom import CustomControl
from wci_sim.dom.inert import XmlDocument
from wci_sim.dom.node import CharacterData
from wci_sim.dom.search import Search
from wci_sim.dom.shadow import ShadowRoot, attach_declared
from wci_sim.dom.style import InlineStyle
from wci_sim.errors import DomError
from wci_sim.scripts.selections import SELECTION_MEMBERS


def as_custom_control(element: Element) -> CustomControl:
    if not isinstance(element, CustomControl):
        raise DomError("NotSupportedError", f"{element!r} is not a form-associated custom element")
    return element


VIEWS: dict[str, Callable[[Element], object]] = {
    "CSSStyleDeclaration": InlineStyle,
    "DOMStringMap": Dataset,
    "ElementInternals": as_custom_control,
}


def _having(attribute: str, root: ParentNode, value: str) -> list[Element]:
    return [each for each in Search(f"[{attribute}]").all(root) if each.attr(attribute) == value]


def _as_parent(node: Node) -> ParentNode:
    if not isinstance(node, ParentNode):
        raise DomError("HierarchyRequestError", f"{node!r} can have no children")
    return node


def _set_node_value(node: Node, text: str) -> None:
    if isinstance(node, CharacterData):
        node.data = text


def _text_content(node: Node) -> str | None:
    return None if node.node_type in (Node.DOCUMENT_NODE, Node.DOCUMENT_TYPE_NODE) else node.text_content


def _set_text_content(node: Node, text: str) -> None:
    if node.node_type != Node.DOCUMENT_NODE:
        node.text_content = text


def _insert_adjacent_element(element: Element, position: str, other: Element) -> Element:
    element.insert_adjacent_element(position, other)
    return other


def _set_label(option: OptionElement, label: str) -> None:
    option.set_attribute("label", label)


def _content_editable(element: Element) -> str:
    written = element.attr("contenteditable")
    state = "inherit" if written is None else written.lower() or "true"
    return state if state in ("true", "false", "plaintext-only") else "inherit"


def _set_content_editable(element: Element, state: str) -> None:
    if state.lower() == "inherit":
        element.remove_attribute("contenteditable")
    else:
        element.set_attribute("contenteditable", state.lower())


def _suggestions(field: InputElement) -> Element | None:
    named = field.owner_document.get_element_by_id(field.attr("list") or "")
    return named if named is not None and named.local_name == "datalist" else None


def _validity(control: Any) -> dict[str, bool]:
    return {**msgspec.structs.asdict(control.validity), "valid": control.validity.valid}


def _set_validity(control: CustomControl, flags: object, message: str) -> None:
    names: dict[str, Any] = {name.replace("_", ""): name for name in control.validity.__struct_fields__}
    given = (flag.lower() for flag in flags if isinstance(flag, str)) if isinstance(flags, list) else ()
    control.set_validity([names[flag] for flag in given if flag in names], message)


def _attach_shadow(host: Element, mode: str, delegates: bool, clonable: bool, serializable: bool, slots: str) -> Node:
    return host.attach_shadow(
        mode, delegates_focus=delegates, clonable=clonable, serializable=serializable, slot_assignment=slots
    )


def _set_html_unsafe(parent: Element | ShadowRoot, markup: str) -> None:
    parent.inner_html = markup
    attach_declared(parent)


def _is_in_xml(element: Element) -> bool:
    return not element.is_html and isinstance(element.get_root_node(), XmlDocument)


def _markup(name: str) -> property:
    """`inner_html` or `outer_html`, which in an XML document are XML."""

    def read(element: Element) -> object:
        if not _is_in_xml(element):
            return getattr(element, name)
        from wci_sim.dom.xml import serialize_xml

        return serialize_xml(element.child_nodes if name == "inner_html" else [element])

    def write(element: Element, markup: str) -> None:
        if not _is_in_xml(element):
            return setattr(element, name, markup)
        from wci_sim.dom.xml import parse_xml_content

        if name == "inner_html":
            return element.replace_children(*parse_xml_content(element, markup))
        return element.replace_with(*parse_xml_content(element.parent_element or element, markup))

    return property(read, write)


def _table_part(name: str) -> property:
    return property(lambda table: table.first_child_named(name))


_ROWS = {
    "rows": property(tables.rows),
    "insertRow": tables.insert_row,
    "deleteRow": tables.delete_row,
}

MEMBERS: dict[str, Any] = {
    **SELECTION_MEMBERS,
    "Node.baseURI": property(lambda node: node.owner_document.base_uri),
    "Node.compareDocumentPosition": comparing.compare_document_position,
    "Node.insertBefore": lambda parent, node, child: _as_parent(parent).insert_before(node, child),
    "Node.normalize": lambda node: node.normalize() if isinstance(node, ParentNode) else None,
    "Node.removeChild": lambda parent, child: _as_parent(parent).remove_child(child),
    "Node.replaceChild": lambda parent, node, child: _as_parent(parent).replace_child(node, child),
    "Node.isEqualNode": comparing.is_equal_node,
    "Node.nodeValue": property(lambda node: getattr(node, "node_value", None), _set_node_value),
    "Node.textContent": property(_text_content, _set_text_content),
    "Document.getElementsByName": lambda document, name: _having("name", document, name),
    "Element.innerHTML": _markup("inner_html"),
    "Element.outerHTML": _markup("outer_html"),
    "Element.insertAdjacentElement": _insert_adjacent_element,
    "Offsets.offsetParent": property(boxes.offset_parent),
    "Points.elementFromPoint": lambda root, x, y: next(iter(boxes.elements_at(root, x, y)), None),
    "Points.elementsFromPoint": boxes.elements_at,
    "Element.attachShadow": _attach_shadow,
    "Element.setHTMLUnsafe": _set_html_unsafe,
    "ShadowRoot.setHTMLUnsafe": _set_html_unsafe,
    "ElementInternals.setValidity": _set_validity,
    "ElementInternals.validity": property(_validity),
    "Control.validity": property(_validity),
    "HTMLDataListElement.options": property(lambda suggestions: suggestions.query_selector_all("option")),
    "HTMLElement.contentEditable": property(_content_editable, _set_content_editable),
    "HTMLFormElement.encoding": FormElement.enctype,
    "HTMLInputElement.list": property(_suggestions),
    "HTMLInputElement.stepDown": lambda field, count: field.step_down(1 if count is None else count),
    "HTMLInputElement.stepUp": lambda field, count: field.step_up(1 if count is None else count),
    "HTMLOptionElement.label": property(lambda option: option.label, _set_label),
    "HTMLTitleElement.text": property(_text_content, _set_text_content),
    "HTMLScriptElement.text": property(_text_content, _set_text_content),
    "HTMLTableElement.createTBody": tables.create_body,
    "HTMLTableElement.createTFoot": tables.create_foot,
    "HTMLTableElement.createTHead": tables.create_head,
    "HTMLTableElement.tBodies": property(lambda table: tables.children_named(table, "tbody")),
    "HTMLTableElement.caption": _table_part("caption"),
    "HTMLTableElement.tFoot": _table_part("tfoot"),
    "HTMLTableElement.tHead": _table_part("thead"),
    **{f"HTMLTableElement.{name}": member for name, member in _ROWS.items()},
    **{f"HTMLTableSectionElement.{name}": member for name, member in _ROWS.items()},
    "HTMLTableRowElement.cells": property(tables.cells),
    "HTMLTableRowElement.deleteCell": tables.delete_cell,
    "HTMLTableRowElement.insertCell": tables.insert_cell,
    "HTMLTableRowElement.rowIndex": property(tables.row_index),
    "HTMLTableRowElement.sectionRowIndex": property(tables.section_row_index),
    "HTMLTableCellElement.cellIndex": property(tables.cell_index),
    "DOMStringMap.names": list,
}
