"""Copying, cutting and pasting, in an editor or outside one: https://w3c.github.io/clipboard-apis/#clipboard-actions"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom.event_types import ClipboardEvent, DataTransfer

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.editing.editor import Editor


def copy(document: Document, editor: Editor | None, type: str = "copy") -> None:
    if not _fire(document, editor, type, data := DataTransfer()):
        if data.types:
            document.clipboard.take_from(data)
    elif text := document.get_selection().to_string() if editor is None else _selected_text(editor):
        document.clipboard.clear_data()
        document.clipboard.set_data("text/plain", text)
        if type == "cut" and editor is not None:
            editor.delete(is_forward=False, input_type="deleteByCut")


def paste(document: Document, editor: Editor | None) -> None:
    (data := DataTransfer()).take_from(document.clipboard)
    if _fire(document, editor, "paste", data) and editor and (text := document.clipboard.get_data("text/plain")):
        editor.insert(text, "insertFromPaste")


def _selected_text(editor: Editor) -> str:
    selected = editor.read()
    return "" if editor.is_masked else selected.text[slice(*selected.span)]


def _fire(document: Document, editor: Editor | None, type: str, data: DataTransfer) -> bool:
    target = editor.element if editor else document.focused_element or document.body or document
    return target.fire(type, ClipboardEvent, clipboard_data=data, bubbles=True, cancelable=True, composed=True)
