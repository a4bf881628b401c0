"""The input element. Whatever depends on its type is asked of `kind`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import TYPE_CHECKING, Self

from wci_sim.dom.attributes import ReflectedFlag, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.forms import secret_fields
from wci_sim.dom.forms.association import FormIndex, RadioGroup
from wci_sim.dom.forms.buttons import PressableControl
from wci_sim.dom.forms.control import Control
from wci_sim.dom.forms.entries import Entry, File
from wci_sim.dom.forms.input_types import Checkable, InputType, declares_secret, input_type
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.forms.validity import Problems
from wci_sim.dom.observers import LiveState
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.syntax.steps import StepRange
from wci_sim.dom.text import as_value
from wci_sim.errors import DomError
from wci_sim.forks import Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document


class InputElement(PressableControl, TextControl):
    default_value = ReflectedText("value")
    default_checked = ReflectedFlag("checked")
    multiple = ReflectedFlag()
    pattern = ReflectedText()
    accept = ReflectedText()
    min = ReflectedText()
    max = ReflectedText()
    step = ReflectedText()

    kind: Shared[InputType]
    times_files_were_set = 0
    _is_fresh_from_reset = False
    _checkedness: bool | None = None
    """None while the `checked` attribute decides."""
    _has_dirty_checkedness = False
    _is_indeterminate = False
    _files: tuple[File, ...] = ()

    def __init__(self, document: Document, local_name: str, attr: Callable[[str], str | None]) -> None:
        super().__init__(document, local_name, attr)
        self.kind = input_type(attr("type"))
        self._is_secret = declares_secret(attr)

    @property
    def holds_secret(self) -> bool:
        """Whether this is or ever was a field for a secret, or stands for one: a "Show" button does not unmask it."""
        if not self._is_secret and self._document.secrets.knows_fields:
            self._is_secret = secret_fields.stands_for_secret_field(self)
        return self._is_secret

    @property
    def type(self) -> str:
        return self.kind.name

    @type.setter
    def type(self, name: str) -> None:
        self.set_attribute("type", name)

    @property
    def value(self) -> str:
        mode = self.kind.mode
        if mode == "value":
            if (text := self._dirty_value) is None:
                read = self.kind.sanitize if self._is_fresh_from_reset else self.kind.read_default
                text = read(self, self.attr("value") or "")
            # Whoever reads it may pass it on.
            if self._is_secret or (self._document.secrets.knows_fields and self.holds_secret):
                self.keep_secret(text)
            return text
        if mode == "filename":
            return f"C:\\fakepath\\{self._files[0].name}" if self._files else ""
        written = self.attr("value")
        return written if written is not None else "on" if mode == "default/on" else ""

    @value.setter
    def value(self, value: str) -> None:
        mode = self.kind.mode
        if mode == "value":
            self._assign(self.kind.sanitize(self, as_value(value)))
        elif mode != "filename":
            self.set_attribute("value", value)
        elif value:
            raise DomError("InvalidStateError", "a file input's value can only be emptied: set `files`")
        else:
            self.files = ()

    @property
    def value_as_number(self) -> float:
        """A number, or a date or time in milliseconds (a month in months). NaN if there is none."""
        number = self.kind.scale and self.kind.scale.parse(self.value)
        return math.nan if number is None else float(number)

    @value_as_number.setter
    def value_as_number(self, number: float | None) -> None:
        scale = self.steps.scale
        self.value = scale.write(Decimal(repr(number))) if number is not None and math.isfinite(number) else ""

    @property
    def steps(self) -> StepRange:
        """The values that a number, a date or a time may take."""
        if self.kind.scale is None:
            raise DomError("InvalidStateError", f"an input of type {self.type} holds no number")
        return StepRange.read(self.kind.scale, self.attr)

    def step_up(self, count: int | None = None) -> None:
        """Add this many steps to the value; by default, one."""
        steps = self.steps
        if steps.step is None:
            raise DomError("InvalidStateError", 'an input with step="any" has no steps')
        value = steps.stepped(steps.scale.parse(self.value) or Decimal(0), 1 if count is None else count)
        if value is not None:
            self.value = steps.scale.write(value)

    def step_down(self, count: int | None = None) -> None:
        """Take this many steps from the value; by default, one."""
        self.step_up(-1 if count is None else -count)

    @property
    def is_typed_into(self) -> bool:  # type: ignore[override]
        return self.kind.is_typed_into

    @property
    def has_selection_range(self) -> bool:  # type: ignore[override]
        return self.kind.has_selection_range

    @property
    def checked(self) -> bool:
        if self.kind.is_exclusive:
            self._document._will_change()
        return self._is_checked()

    @checked.setter
    def checked(self, checked: bool) -> None:
        self._set_checkedness(bool(checked))
        self._has_dirty_checkedness = True

    @property
    def checked_in_group(self) -> InputElement | None:
        """For a radio, the member of its group that is checked."""
        return next(iter(self.radio_group().checked), None) if self.kind.is_exclusive else None

    @property
    def indeterminate(self) -> bool:
        return self._is_indeterminate

    @indeterminate.setter
    def indeterminate(self, indeterminate: bool) -> None:
        self._will_change()
        self._is_indeterminate = bool(indeterminate)
        self.report_state(LiveState.CHECKED)

    @property
    def files(self) -> Sequence[File]:
        return list(self._files)

    @files.setter
    def files(self, files: Sequence[File]) -> None:
        self._value_will_change()
        self._files = tuple(files)
        self.times_files_were_set += 1
        self.report_state(LiveState.VALUE)

    @property
    def live_value(self) -> object:
        if self.kind.is_checkable:
            return self._is_checked()
        return self._files if self.kind.mode == "filename" else self.value

    @property
    def is_empty(self) -> bool:
        return self.kind.is_empty(self)

    @property
    def is_read_only(self) -> bool:
        """Whether `readonly` is set and means something for this type."""
        return self.kind.takes_readonly and self.attr("readonly") is not None

    @property
    def will_validate(self) -> bool:
        # Chromium: `readonly` bars every type from validation, even those that it does not apply to.
        return self.kind.is_validated and self.attr("readonly") is None and super().will_validate

    @property
    def has_box_of_its_own(self) -> bool:
        return self.kind.is_shown

    def has_state(self, name: str) -> bool:
        kind = self.kind
        match name:
            case "checked":
                return kind.is_checkable and self.checked
            case "default" if kind.is_checkable:
                return self.default_checked
            case "indeterminate":
                return self.is_empty if kind.is_exclusive else kind.is_checkable and self.indeterminate
            case "read-write":
                return kind.takes_readonly and not self.read_only and not self.is_disabled
            case "placeholder-shown":
                return kind.takes_placeholder and self.has_attribute("placeholder") and not self.value
            case "in-range" | "out-of-range":
                return self._has_range() and self._is_out_of_range() == (name == "out-of-range")
        return super().has_state(name)

    def _has_range(self) -> bool:
        scale = self.kind.scale
        if scale is None or not self.will_validate:
            return False
        return not self.kind.takes_required or any(scale.parse(limit) is not None for limit in (self.min, self.max))

    def _is_out_of_range(self) -> bool:
        return any(flag in ("range_underflow", "range_overflow") for flag, _ in self._problems())

    def _is_required(self) -> bool:
        return self.kind.takes_required and self.required

    def _role(self) -> str | None:
        return self.kind.role

    def _problems(self) -> Problems:
        if self._typed and self.kind.scale is not None and not self.value:
            yield "bad_input", "Must be a number."
        if self.kind.is_missing(self):
            yield "value_missing", "Must be checked." if self.kind.is_checkable else "Must not be empty."
        if value := self.value:
            yield from self.kind.problems(self, value)
        if self.kind.takes_length:
            yield from self._length_problems()

    def _typed_value(self, text: str) -> str:
        return self.kind.read_typed(self, text)

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        kind, name = self.kind, self.name
        if self._is_secret and (form := self.form) is not None:
            secret_fields.remember(self, form.action)
        own = kind.entries(self, name, charset) if kind.role is None or submitter is self else ()
        direction = self._direction_entries() if kind.sends_direction(name) else ()
        # Chromium sends a submit button's direction first, and whether or not it was pressed.
        return chain(direction, own) if kind.role else chain(own, direction)

    def _reset(self) -> None:
        self._value_will_change()
        self._dirty_value, self._files, self._is_fresh_from_reset = None, (), True
        self.report_state(LiveState.VALUE)
        self._forget_typing()
        if self.kind.is_checkable:
            self._set_checkedness(self.default_checked)
            self._has_dirty_checkedness = False

    def _auto_direction_text(self) -> str | None:
        return self.value if self.kind.takes_dirname or self.kind.role else None

    def _clone(self) -> Self:
        copy = super()._clone()
        copy._dirty_value, copy._checkedness = self._dirty_value, self.checked
        copy._has_dirty_checkedness, copy._is_indeterminate = self._has_dirty_checkedness, self._is_indeterminate
        copy._is_secret = self._is_secret
        return copy

    def keep_secret(self, text: str) -> None:
        """From now on, mask this text as the field's secret."""
        document = self._document
        document.secrets.add(text, self.attr("name"), lambda: f"{document.url} {document.serialize()}")

    # Checkedness

    def _is_checked(self) -> bool:
        return self.attr("checked") is not None if self._checkedness is None else self._checkedness

    def radio_group(self) -> RadioGroup:
        """The radios of which only one is checked, this one included."""
        return FormIndex.around(self).group_of(self)

    def _set_checkedness(self, checked: bool) -> None:
        self._value_will_change()
        self._checkedness = checked
        if self.kind.is_exclusive:
            group = self.radio_group()
            rivals = [radio for radio in group.checked if radio is not self]
            group.checked = [self] if checked else rivals
            self._document.focus_state.forget_visits(group.unordered if checked else ())
            for radio in rivals if checked else ():
                radio._value_will_change()
                radio._checkedness = False
                radio.report_state(LiveState.CHECKED)
        self.report_state(LiveState.CHECKED)

    def _inserted(self, new_parent: ParentNode) -> None:
        self._claim_group()
        if (parent := self._document._parent_of_removed_secret) is not None:
            self._document._parent_of_removed_secret = None
            if self._parent is parent and secret_fields.could_be_for_anything(self):
                self._will_change()
                self._is_secret = True

    def _removed(self, old_parent: ParentNode) -> None:
        super()._removed(old_parent)
        self._document._parent_of_removed_secret = old_parent if self._is_secret and self._parent is None else None
        if self._is_secret:
            secret_fields.remember(self, self._document.url)

    def _claim_group(self) -> None:
        if self.kind.is_exclusive and self._is_checked():
            self._set_checkedness(True)

    def handles_click(self, target: Element) -> bool:
        return target is self and self.kind.is_checkable

    def _presses_ancestors(self) -> bool:
        return not self.kind.is_checkable

    def _before_click(self) -> Callable[[bool], None] | None:
        if not isinstance(self.kind, Checkable):
            return self._ask_for_files if self.kind.mode == "filename" else None
        is_checkbox, was_checked, undo = self.type == "checkbox", self.checked, self.kind.press(self)

        def finish(went_through: bool) -> None:
            if not went_through:
                undo()
            elif self.is_connected and (is_checkbox or (self._is_checked() and not was_checked)):
                self.touch(self.is_touched or self._document.person is not None)
                self.fire("input", bubbles=True, composed=True)
                self.fire("change", bubbles=True)

        return finish

    def _ask_for_files(self, went_through: bool) -> None:
        if went_through and (person := self._document.person) is not None:
            person.file_chooser = self

    # Attributes

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name in ("type", "autocomplete"):
            self._is_secret |= declares_secret(self.attr)
        elif name == "role" and not self.is_connected and not (self._dirty_value or self.attr("value")):
            self._is_secret = declares_secret(self.attr)  # A script is still putting it together.
        elif self._is_secret and name in ("hidden", "style", "class"):
            secret_fields.remember(self, self._document.url)
        super()._attribute_changed(name, old)
        if name == "type":
            self._change_kind(input_type(self.attr("type")))
        if name in ("type", "name", "form"):
            self._claim_group()
        elif name == "checked" and not self._has_dirty_checkedness:
            self._checkedness = old is not None if self._checkedness is None else self._checkedness
            self._set_checkedness(self.default_checked)
        elif name == "value" and self._dirty_value is None and self.kind.mode == "value":
            self._is_fresh_from_reset = False
            self._document.control_changes.setdefault(self, self.kind.read_default(self, old or ""))
        elif name in ("min", "max", "step", "multiple") and self._dirty_value is not None:
            self._set_value(self.kind.sanitize(self, self._dirty_value))

    def _change_kind(self, kind: InputType) -> None:
        """https://html.spec.whatwg.org/multipage/input.html#input-type-change"""
        if kind is self.kind:
            return
        typed, self._dirty_value, self._files = self._dirty_value, None, ()
        self.kind, self._typed = kind, None
        if typed is not None and kind.mode != "filename" and (typed or kind.mode == "value"):
            caret, self.value = self._caret, typed
            self._caret = caret
