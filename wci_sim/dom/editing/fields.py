"""Editing an input or a textarea."""

from wci_sim.dom.editing.editor import Editor, Selected
from wci_sim.dom.editing.motions import Unit
from wci_sim.dom.element import Element
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.text_control import Caret, TextControl
from wci_sim.dom.text import normalize_newlines, utf16_length, utf16_split


class FieldEditor(Editor):
    element: TextControl

    @property
    def is_writable(self) -> bool:  # type: ignore[override]
        return self.element.attr("readonly") is None

    @property
    def is_masked(self) -> bool:  # type: ignore[override]
        return isinstance(self.element, InputElement) and self.element.kind.is_secret

    def read(self) -> Selected:
        text, caret = self.element.shown_text, self.element.caret
        start, end = len(utf16_split(text, caret.start)[0]), len(utf16_split(text, caret.end)[0])
        return Selected(text, end, start) if caret.is_backward else Selected(text, start, end)

    def select(self, anchor: int, focus: int) -> None:
        text = self.element.shown_text
        start, end = sorted((anchor, focus))
        self.element.caret = Caret(utf16_length(text[:start]), utf16_length(text[:end]), focus < anchor)

    def replace_all(self, text: str) -> bool:
        """Without any event. False if that changes nothing."""
        end = len(self.element.shown_text)
        return self.is_writable and self.replace(0, end, normalize_newlines(text)) is not None

    def moved(self, text: str, index: int, unit: Unit, *, is_forward: bool) -> int:
        return super().moved(text, index, "text" if unit == "word" and self.is_masked else unit, is_forward=is_forward)

    def put_caret_after(self, element: Element) -> None:
        old, end = self.element.caret, utf16_length(self.element.shown_text)
        only_deselects = not self.is_writable and old.start < old.end == end
        self.element.caret = Caret() if only_deselects else Caret(end, end)

    def replace(self, start: int, end: int, text: str, *, is_soft: bool = False) -> str | None:
        field, shown = self.element, self.element.shown_text
        before, after, has_limit = shown[:start], shown[end:], field.attr("maxlength") is not None
        if isinstance(field, InputElement):
            text, has_limit = field.kind.typable(text, before, after), has_limit and field.kind.takes_length
        if has_limit and field.max_length >= 0:
            text = utf16_split(text, max(0, field.max_length - utf16_length(before + after)))[0]
        if start == end and not text:
            return None
        field.take_typing(before + text + after, utf16_length(before + text))
        return text
