"""The textarea element."""

from collections.abc import Iterator
from typing import Self

from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.forms.validity import Problems
from wci_sim.dom.text import as_value, normalize_newlines


class TextAreaElement(TextControl):
    type = "textarea"

    @property
    def default_value(self) -> str:
        return self.text_content

    @default_value.setter
    def default_value(self, text: str) -> None:
        self.text_content = text

    @property
    def value(self) -> str:
        return normalize_newlines(self.default_value) if self._dirty_value is None else self._dirty_value

    @value.setter
    def value(self, value: str) -> None:
        self._assign(normalize_newlines(as_value(value)))

    @property
    def live_value(self) -> str:
        return self.value

    @property
    def is_empty(self) -> bool:
        return not self.value

    @property
    def is_read_only(self) -> bool:
        return self.read_only

    @property
    def will_validate(self) -> bool:
        return not self.read_only and super().will_validate

    def has_state(self, name: str) -> bool:
        if name == "read-write":
            return not self.read_only and not self.is_disabled
        if name == "placeholder-shown":
            return self.has_attribute("placeholder") and self.is_empty
        return super().has_state(name)

    def _problems(self) -> Problems:
        if self.required and self.is_empty and self.has_state("read-write"):
            yield "value_missing", "Must not be empty."
        yield from self._length_problems()

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        if self.name:
            yield Entry(self.name, self.value)
            yield from self._direction_entries()

    def _reset(self) -> None:
        self._assign(self.default_value)
        self._dirty_value = None
        self._forget_typing()

    def _auto_direction_text(self) -> str:
        return self.value

    def _content_changed(self) -> None:
        if self._dirty_value is None:
            self._document.control_changes.setdefault(self, None)

    def _clone(self) -> Self:
        copy = super()._clone()
        copy._dirty_value = self._dirty_value
        return copy
