"""What editing a field and editing rich text have in common: https://w3c.github.io/input-events/"""

from __future__ import annotations

from typing import NamedTuple

from wci_sim.dom.editing.motions import Unit, moved
from wci_sim.dom.element import Element
from wci_sim.dom.event_types import InputEvent, TextEvent
from wci_sim.dom.text import normalize_newlines

_DELETED = {"character": "Content", "word": "Word", "line end": "SoftLine"}


class Selected(NamedTuple):
    """An editor's content as plain text, with the two ends of the selection as indexes into it."""

    text: str
    anchor: int
    focus: int

    @property
    def span(self) -> tuple[int, int]:
        return min(self.anchor, self.focus), max(self.anchor, self.focus)


class Editor:
    """Edits by a person can be cancelled at `beforeinput`. Those by a script, with `is_scripted`, only fire `input`."""

    is_scripted = False
    is_writable = True
    has_paragraphs = False
    is_masked = False
    """Whether it shows dots, which form one word and cannot be copied."""

    def __init__(self, element: Element) -> None:
        self.element = element

    def select_all(self) -> None:
        self.select(0, len(self.read().text))

    def move(self, unit: Unit, *, is_forward: bool, extends: bool) -> None:
        selected = self.read()
        text, anchor, focus = selected
        if not self.is_writable and (anchor == focus or not extends):
            return  # A read-only field has no caret.
        if not extends and anchor != focus and unit in ("character", "line"):
            focus = selected.span[is_forward]
        if extends or selected.anchor == selected.focus or unit != "character":
            focus = self.moved(text, focus, unit, is_forward=is_forward)
        self.select(anchor if extends else focus, focus)

    def insert(self, text: str, input_type: str = "insertText") -> None:
        if self.announce(input_type, text) and self._announce_text(text) and self.is_writable:
            typed = self.replace(*self.read().span, normalize_newlines(text))
            if typed is not None:
                self.report(input_type, typed)

    def break_line(self, *, is_soft: bool) -> None:
        input_type = "insertParagraph" if self.has_paragraphs and not is_soft else "insertLineBreak"
        goes_ahead = self.is_writable and self.announce(input_type) and self._announce_text("\n")
        if goes_ahead and self.replace(*self.read().span, "\n", is_soft=is_soft) is not None:
            self.report(input_type)

    def delete(self, unit: Unit = "character", *, is_forward: bool, input_type: str | None = None) -> None:
        selected = self.read()
        unit = unit if selected.anchor == selected.focus else "character"
        input_type = input_type or f"delete{_DELETED[unit]}{'Forward' if is_forward else 'Backward'}"
        if self.is_writable and self.announce(input_type):
            text, anchor, focus = self.read()
            if anchor == focus:
                focus = self.moved(text, focus, unit, is_forward=is_forward)
            if anchor == focus and unit == "word":  # Only line breaks are left on that side.
                focus = self.moved(text, focus, "character", is_forward=is_forward)
            if anchor != focus:
                self.replace(min(anchor, focus), max(anchor, focus), "")
            if anchor != focus or (not is_forward and self.delete_at_start()):
                self.report(input_type)

    def announce(self, input_type: str, data: str | None = None) -> bool:
        """Whether the page lets an edit go ahead."""
        fields = {"input_type": input_type, "data": data}
        return self.is_scripted or self._fire("beforeinput", InputEvent, cancelable=True, **fields)

    def report(self, input_type: str, data: str | None = None) -> None:
        self._fire("input", InputEvent, input_type=input_type, data=data)

    def _announce_text(self, text: str) -> bool:
        return self.is_scripted or self._fire("textInput", TextEvent, data=text, cancelable=True)

    def _fire(self, type: str, kind: type[InputEvent | TextEvent], **fields: object) -> bool:
        return self.element.fire(type, kind, bubbles=True, composed=True, **fields)

    # What the two kinds of editor supply

    def moved(self, text: str, index: int, unit: Unit, *, is_forward: bool) -> int:
        return moved(text, index, unit, is_forward=is_forward)

    def delete_at_start(self) -> bool:
        """Whether Backspace changes anything where there is no text before the caret."""
        return False

    def read(self) -> Selected:
        raise NotImplementedError

    def select(self, anchor: int, focus: int) -> None:
        raise NotImplementedError

    def put_caret_after(self, element: Element) -> None:
        raise NotImplementedError

    def replace(self, start: int, end: int, text: str, *, is_soft: bool = False) -> str | None:
        """Returns the part of `text` that went in, or None if nothing changed."""
        raise NotImplementedError
