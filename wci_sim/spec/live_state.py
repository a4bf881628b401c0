"""Keeping `data-wci-state` true to the controls that it describes."""

import msgspec

from wci_sim.dom import PASSWORD_MASK, Control, Document, Element, InputElement
from wci_sim.dom.editability import is_editing_host
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.spec.annotations import read_state
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.verbs import has_checkable_role
from wci_sim.spec.wire import State

_encode = msgspec.json.Encoder().encode


def control_state(control: Element) -> State:
    """The part of a node's state that its control decides."""
    if isinstance(control, InputElement):
        if control.kind.is_checkable:
            return {"checked": control.checked}
        if control.kind.mode == "filename":
            return {"files": [file.name for file in control.files]}
        return {"value": PASSWORD_MASK if control.holds_secret and control.value else control.value}
    value = control.live_value if isinstance(control, Control) else None
    return {} if value is None else {"value": value}


def held_state(element: Element) -> State:
    """As `control_state`, and for what only a person can set: rich text and ARIA's checkboxes."""
    if has_checkable_role(element):
        checked = (element.attr("aria-checked") or "").lower()
        return {"checked": "mixed" if checked == "mixed" else checked == "true"}
    if isinstance(element, Control) or not is_editing_host(element):
        return control_state(element)
    return {"value": held_text(element)}


def held_text(field: Element) -> str:
    """What a field or a piece of rich text holds, secret or not."""
    if isinstance(field, TextControl):
        return field.value
    from wci_sim.dom.editing.rich_text import RichTextEditor

    return RichTextEditor(field).text


def merge_state(element: Element, patch: State, known: State | None = None) -> State:
    """Write `patch` over the element's state, which the caller may have read already, and return the whole."""
    state = (read_state(element.attr) if known is None else known) | patch
    element.change_attribute("data-wci-state", _encode(state).decode())
    return state


def write_live_states(document: Document) -> None:
    """Update the state of the annotated controls that have changed, or gained or lost the focus, since last time."""
    if document.control_changes:
        changes, document.control_changes = document.control_changes, {}
        for control, old_value in changes.items():
            if isinstance(control, Control) and control.live_value != old_value and is_wci_node(control):
                merge_state(control, control_state(control))
    if document.focus_changes:
        elements, document.focus_changes = document.focus_changes, {}
        for element in elements:
            has_focus = element is document.focused_element
            has_key = "focused" in (element.attr("data-wci-state") or "")
            if has_key and read_state(element.attr).get("focused", has_focus) != has_focus:
                merge_state(element, {"focused": has_focus})
