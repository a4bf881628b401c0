"""Editing commands, by their keys and by their names: https://w3c.github.io/editing/docs/execCommand/"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from wci_sim.dom import editability
from wci_sim.dom.editing import clipboard, formatting
from wci_sim.dom.editing.editor import Editor
from wci_sim.dom.editing.editors import editor_for
from wci_sim.dom.editing.formatting import LIST_TAGS, STYLE_TAGS
from wci_sim.dom.editing.motions import Unit
from wci_sim.dom.editing.rich_text import RichTextEditor
from wci_sim.dom.editing.shapes import block_around
from wci_sim.dom.forms.text_control import TextControl

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element

Command = Callable[[Editor], object]


def _format(editor: Editor, input_type: str, change: Callable[[Element], None]) -> bool:
    if not (isinstance(editor, RichTextEditor) and editor.has_paragraphs and editor.has_caret):
        return False
    if editor.announce(input_type):
        _, anchor, focus = editor.read()
        version = editor.document.version
        change(editor.element)
        if editor.document.version != version:
            editor.select(anchor, focus)
        editor.report(input_type)
    return True


def _style(editor: Editor, command: str) -> bool:
    return _format(
        editor, f"format{command.title().replace('through', 'Through')}", lambda host: formatting.toggle(host, command)
    )


_MOTIONS: dict[tuple[str, str], Unit] = {
    ("ArrowLeft", "ArrowRight"): "character",
    ("Control+ArrowLeft", "Control+ArrowRight"): "word",
    ("ArrowUp", "ArrowDown"): "line",
    ("Home", "End"): "line end",
    ("Control+Home", "Control+End"): "text",
}
_BY_KEY: dict[str, Command] = {
    **{
        f"{modifier}{plus}{shift}{key}": partial(Editor.move, unit=unit, is_forward=bool(way), extends=bool(shift))
        for chords, unit in _MOTIONS.items()
        for way, (modifier, plus, key) in enumerate(chord.rpartition("+") for chord in chords)
        for shift in ("", "Shift+")
    },
    "Backspace": partial(Editor.delete, is_forward=False),
    "Shift+Backspace": partial(Editor.delete, is_forward=False),
    "Delete": partial(Editor.delete, is_forward=True),
    "Control+Backspace": partial(Editor.delete, unit="word", is_forward=False),
    "Control+Delete": partial(Editor.delete, unit="word", is_forward=True),
    "Control+a": Editor.select_all,
    "Control+b": partial(_style, command="bold"),
    "Control+i": partial(_style, command="italic"),
    "Control+u": partial(_style, command="underline"),
}
key_command = _BY_KEY.get


def _insert_html(editor: Editor, markup: str) -> None:
    fragment = editor.element.owner_document.parse_fragment(markup, None)
    if not (isinstance(editor, RichTextEditor) and editor.has_paragraphs):
        editor.insert(fragment.text_content)
        return
    editor.replace(*editor.read().span, "")
    caret = editor.selection.get_range_at(0)
    caret.insert_node(fragment)
    editor.selection.select(caret.end, caret.end)
    editor.report("")


def _create_link(editor: Editor, url: str) -> bool:
    if (selected := editor.read()).anchor == selected.focus:
        editor.replace(*selected.span, url)
        editor.select(selected.anchor, selected.anchor + len(url))
    return _format(editor, "insertLink", partial(formatting.wrap, tags=("a",), href=url))


def _list(editor: Editor, command: str) -> bool:
    input_type = "insertOrderedList" if LIST_TAGS[command] == "ol" else "insertUnorderedList"
    return _format(editor, input_type, lambda host: formatting.toggle_list(host, command))


_BY_NAME: dict[str, Callable[[Editor, str], object]] = {
    "inserttext": Editor.insert,
    "inserthtml": _insert_html,
    "insertparagraph": lambda editor, _: editor.break_line(is_soft=False),
    "insertlinebreak": lambda editor, _: editor.break_line(is_soft=True),
    "delete": lambda editor, _: editor.delete(is_forward=False),
    "forwarddelete": lambda editor, _: editor.delete(is_forward=True),
    "selectall": lambda editor, _: editor.select_all(),
    "createlink": _create_link,
    "unlink": lambda editor, _: _format(editor, "", partial(formatting.unwrap, tags=("a",))),
    "removeformat": lambda editor, _: _format(
        editor, "formatRemove", partial(formatting.unwrap, tags=sum(STYLE_TAGS.values(), ("font", "span")))
    ),
    "formatblock": lambda editor, tag: _format(editor, "", partial(formatting.format_blocks, tag=tag.strip("<>"))),
}
_GRANULARITIES: dict[str, Unit] = {
    "character": "character", "word": "word", "line": "line", "paragraph": "line", "lineboundary": "line end",
    "paragraphboundary": "line end", "documentboundary": "text",
}  # fmt: skip
_COPYING = ("copy", "cut")
_SETTINGS = ("defaultparagraphseparator", "stylewithcss")


def is_supported(command: str) -> bool:
    return command.lower() in (*_BY_NAME, *STYLE_TAGS, *LIST_TAGS, *_SETTINGS, *_COPYING)


def is_enabled(document: Document, command: str) -> bool:
    return command.lower() == "copy" or (is_supported(command) and current_editor(document) is not None)


def move_selection(document: Document, direction: str, granularity: str, *, extends: bool) -> None:
    """https://w3c.github.io/selection-api/#dom-selection-modify"""
    if (editor := current_editor(document)) is not None and (unit := _GRANULARITIES.get(granularity.lower())):
        editor.move(unit, is_forward=direction.lower() in ("forward", "right"), extends=extends)


def execute(document: Document, command: str, value: str) -> bool:
    command, editor = command.lower(), current_editor(document)
    if command == "defaultparagraphseparator" and value.lower() in ("div", "p"):
        document.paragraph_tag = value.lower()
    if editor is not None:
        editor.is_scripted = True
    if command in _COPYING:
        clipboard.copy(document, editor, command)
        return True
    if command in _SETTINGS or editor is None or not is_supported(command):
        return command in _SETTINGS
    if command in _BY_NAME:
        return _BY_NAME[command](editor, value) is not False
    return (_style if command in STYLE_TAGS else _list)(editor, command)


def state_of(document: Document, command: str) -> bool:
    command, editor = command.lower(), current_editor(document)
    has_state = isinstance(editor, RichTextEditor) and (command in STYLE_TAGS or command in LIST_TAGS)
    return has_state and editor is not None and formatting.is_applied(editor.element, command)


def value_of(document: Document, command: str) -> str:
    command, editor = command.lower(), current_editor(document)
    if command == "formatblock" and isinstance(editor, RichTextEditor):
        block = block_around(editor.selection.anchor_node, editor.element)
        return "" if block is editor.element else block.local_name
    if command == "defaultparagraphseparator":
        return document.paragraph_tag
    return str(state_of(document, command)).lower() if command in STYLE_TAGS or command in LIST_TAGS else ""


def current_editor(document: Document) -> Editor | None:
    """That of the focused field, or of the rich text that holds the selection."""
    if isinstance(field := document.focused_element, TextControl) and field.is_typed_into:
        return editor_for(field)
    selected = document.get_selection().range
    host = None if selected is None else editability.editing_host(selected.common_ancestor_container)
    return None if host is None else RichTextEditor(host)
