"""What inputs and textareas share: a caret, and the difference between a typed value and one that was set.

https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#textFieldSelection
"""

from typing import NamedTuple

from wci_sim.dom.attributes import ReflectedCount, ReflectedFlag, ReflectedText
from wci_sim.dom.forms.control import SubmittableControl
from wci_sim.dom.forms.validity import Problems
from wci_sim.dom.observers import LiveState
from wci_sim.dom.ranges import Point
from wci_sim.dom.text import utf16_length, utf16_split
from wci_sim.errors import DomError


class Caret(NamedTuple):
    """The selected part of a field's text, in UTF-16 units."""

    start: int = 0
    end: int = 0
    is_backward: bool = False


class TextControl(SubmittableControl):
    """An input or a textarea."""

    required = ReflectedFlag()
    read_only = ReflectedFlag()
    placeholder = ReflectedText()
    min_length = ReflectedCount(-1)
    max_length = ReflectedCount(-1)

    value: str
    is_typed_into = has_selection_range = True
    _dirty_value: str | None = None
    _caret = Caret()
    _typed: str | None = None
    """What a person left in the field, which need not be a valid value. None once a program has set it."""
    _value_before_typing: str | None = None

    @property
    def shown_text(self) -> str:
        """What the field shows: its value, or what has been typed towards one."""
        return self.value if self._typed is None else self._typed

    @property
    def caret(self) -> Caret:
        """The selection of any field that is typed into, including those that keep it from scripts."""
        start, end, is_backward = self._caret
        length = utf16_length(self.shown_text) if end else 0
        return Caret(min(start, length), min(end, length), is_backward)

    @caret.setter
    def caret(self, caret: Caret) -> None:
        if caret != self._caret:
            self._will_change()
            self._caret = caret
            self.fire("selectionchange", bubbles=True)

    @property
    def selection_start(self) -> int | None:
        """Where the selection starts, in UTF-16 units. None for a type of input that has none."""
        return self.caret.start if self.has_selection_range else None

    @selection_start.setter
    def selection_start(self, start: int | None) -> None:
        start = _unsigned(start)
        self.set_selection_range(start, max(start, self.caret.end), self.selection_direction)

    @property
    def selection_end(self) -> int | None:
        """Where the selection ends."""
        return self.caret.end if self.has_selection_range else None

    @selection_end.setter
    def selection_end(self, end: int | None) -> None:
        self.set_selection_range(self.caret.start, end, self.selection_direction)

    @property
    def selection_direction(self) -> str | None:
        """`forward` or `backward`."""
        return ("backward" if self._caret.is_backward else "forward") if self.has_selection_range else None

    @selection_direction.setter
    def selection_direction(self, direction: str | None) -> None:
        self.set_selection_range(*self.caret[:2], direction)

    def select(self) -> None:
        """Select all the text. As in Chromium, the field also takes the focus."""
        if self.is_typed_into:
            self._select(Caret(0, utf16_length(self.shown_text)))
            self.focus()

    def set_selection_range(self, start: int | None, end: int | None, direction: str | None = None) -> None:
        """Select a part of the text."""
        self._need_selection_range()
        end = min(_unsigned(end), utf16_length(self.shown_text))
        self._select(Caret(min(_unsigned(start), end), end, direction == "backward"))

    def set_range_text(
        self, text: str, start: int | None = None, end: int | None = None, mode: str | None = None
    ) -> None:
        """Replace the selection, or the given part. `mode` is `select`, `start`, `end` or `preserve`."""
        self._need_selection_range()
        old, shown = self.caret, self.shown_text
        if start is None or end is None:
            start, end = old.start, old.end
        elif _unsigned(start) > _unsigned(end):
            raise DomError("IndexSizeError", f"the start, {start}, is after the end, {end}")
        start, end = (min(_unsigned(offset), utf16_length(shown)) for offset in (start, end))
        after = start + utf16_length(text)
        self.value = utf16_split(shown, start)[0] + text + utf16_split(shown, end)[1]

        def moved(offset: int, if_replaced: int) -> int:
            return offset + after - end if offset > end else if_replaced if offset > start else offset

        ranges = {"select": (start, after), "start": (start, start), "end": (after, after)}
        self.set_selection_range(*ranges.get(mode or "", (moved(old.start, start), moved(old.end, after))))

    def take_typing(self, text: str, caret: int) -> None:
        """Hold what a person's edit has left. The caller fires `input`, and `change` waits for `commit_typing`."""
        before = self.value if self._value_before_typing is None else self._value_before_typing
        self._set_value(self._typed_value(text))
        self._typed, self._value_before_typing = text, before
        self.caret = Caret(caret, caret)

    def commit_typing(self) -> None:
        """Fire `change` if typing has changed the value."""
        before = self._value_before_typing
        if before is not None:
            self._value_before_typing = None
            self.touch()
            if before != self.value:
                self.fire("change", bubbles=True)

    def _gaining_focus(self) -> None:
        if self._document._selection is not None and self.is_typed_into:
            self._document._selection.select(here := Point.before(self), here)

    def _losing_focus(self) -> None:
        self.commit_typing()

    def _select(self, caret: Caret) -> None:
        if caret != self.caret:
            self.caret = caret
            self.fire("select", bubbles=True)

    def _need_selection_range(self) -> None:
        if not self.has_selection_range:
            raise DomError("InvalidStateError", f"{self!r} has no selection")

    def _set_value(self, value: str) -> None:
        self._value_will_change()
        self._dirty_value = value
        self.report_state(LiveState.VALUE)

    def _typed_value(self, text: str) -> str:
        return text

    def _assign(self, value: str) -> None:
        """A program sets the value. If that changes it, the caret goes to the end."""
        old = self.value
        self._set_value(value)
        self._typed = None
        if (new := self.value) != old:
            self._caret = Caret(end := utf16_length(new), end)

    def _forget_typing(self) -> None:
        self._typed = self._value_before_typing = None

    def _length_problems(self) -> Problems:
        """Lengths hold only for what was typed."""
        if self._typed and (length := utf16_length(self.value)):
            if 0 <= self.max_length < length:
                yield "too_long", f"Must be {self.max_length} characters or fewer."
            if length < self.min_length:
                yield "too_short", f"Must be {self.min_length} characters or more."


def _unsigned(offset: int | None) -> int:
    return (offset or 0) % 2**32
