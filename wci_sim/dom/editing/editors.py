"""Which editor works on an element."""

from wci_sim.dom import editability
from wci_sim.dom.editing.editor import Editor
from wci_sim.dom.editing.fields import FieldEditor
from wci_sim.dom.editing.motions import segment_start
from wci_sim.dom.editing.rich_text import RichTextEditor
from wci_sim.dom.element import Element
from wci_sim.dom.forms.text_control import TextControl

# Pressing one of these leaves the selection alone, which is how a toolbar's buttons can work on it.
_KEEPS_SELECTION = frozenset(("a", "button", "img", "input", "select"))


def editor_for(element: Element) -> Editor | None:
    """None for an element that holds no text to edit."""
    if isinstance(element, TextControl):
        return FieldEditor(element) if element.is_typed_into else None
    host = editability.editing_host(element)
    return None if host is None else RichTextEditor(host)


def place_caret(pressed: Element, *, selects_word: bool = False, keeps_selection: bool = False) -> None:
    """Where a press of the mouse leaves the caret. Without layout, that is after the element's text."""
    if (editor := editor_for(pressed)) is not None:
        if keeps_selection and (selected := editor.read()).anchor != selected.focus:
            return
        editor.put_caret_after(pressed)
        if selects_word:
            text, _, end = editor.read()
            editor.select(0 if editor.is_masked else segment_start(text, end), end)
    elif (
        not keeps_selection
        and (selection := pressed.owner_document.get_selection()).range is not None
        and _KEEPS_SELECTION.isdisjoint(each.local_name for each in pressed.flat_lineage())
    ):
        selection.remove_all_ranges()


def take_caret(focused: Element) -> None:
    """Rich text that gains the focus gets the caret at its start, unless it has it."""
    if isinstance(editor := editor_for(focused), RichTextEditor) and not editor.has_caret:
        editor.select(0, 0)
