"""What the elements that belong to a form have in common."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from wci_sim.dom.attributes import ReflectedFlag, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.forms.validity import Problems, ValidityState
from wci_sim.dom.ids import TreeScope
from wci_sim.dom.observers import LiveState
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.search import Search
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom.forms.form import FormElement

_LABELS = Search.for_tags("label")


class Control(Element):
    """A listed element: https://html.spec.whatwg.org/multipage/forms.html#category-listed"""

    name = ReflectedText()
    is_touched = False
    """Whether a person has finished changing it, or its form was submitted. `:user-invalid` waits for that."""

    _is_listed = True
    _custom_error = ""
    _parsed_form: Element | None = None
    _has_left_parsed_form = False

    @property
    def form(self) -> FormElement | None:
        """https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#reset-the-form-owner"""
        form_id = self.attr("form")
        owner = self._form_by_position() if form_id is None or not self.is_connected else self.element_by_id(form_id)
        return cast("FormElement", owner) if owner is not None and _is_form(owner) else None

    @property
    def labels(self) -> list[Element]:
        root = self.get_root_node()
        if isinstance(root, TreeScope):
            candidates = _LABELS.among({*self.ancestors(), *root._with("for", self.id)})
        else:
            candidates = _LABELS.inclusive(root)
        labels = [label for label in candidates if label._passes_click_to() is self]
        return sorted(labels, key=Element.tree_position) if len(labels) > 1 else labels

    @property
    def live_value(self) -> object:
        """What a user can have changed: the text, the checkedness, the chosen values or the files."""
        return None

    @property
    def is_empty(self) -> bool:
        """Whether the control would be missing its value if it were required."""
        return False

    @property
    def is_submit_button(self) -> bool:
        return False

    @property
    def is_reset_button(self) -> bool:
        return False

    @property
    def will_validate(self) -> bool:
        return False

    @property
    def validity(self) -> ValidityState:
        return ValidityState(**{flag: True for flag, _ in self._all_problems()})

    @property
    def validation_message(self) -> str:
        """Empty when the control is valid or is not validated."""
        return next((message for _, message in self._all_problems()), "") if self.will_validate else ""

    def set_custom_validity(self, message: str) -> None:
        self._will_change()
        self._custom_error = message
        self.report_state(LiveState.VALIDITY)

    def check_validity(self) -> bool:
        is_valid = not self.validation_message
        if not is_valid:
            self.fire("invalid", cancelable=True)
        return is_valid

    def report_validity(self) -> bool:
        is_valid = not self.validation_message
        if not is_valid and self.fire("invalid", cancelable=True):
            self.focus()
        return is_valid

    def _all_problems(self) -> Problems:
        if self._custom_error:
            yield "custom_error", self._custom_error
        yield from self._problems()

    def touch(self, is_touched: bool = True) -> None:
        """https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#user-validity"""
        if is_touched != self.is_touched:
            self._will_change()
            self.is_touched = is_touched
            self.report_state(LiveState.VALIDITY)

    def _problems(self) -> Problems:
        return iter(())

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        return iter(())

    def _reset(self) -> None:
        pass

    def _value_will_change(self) -> None:
        self._will_change()
        self._document._pattern_time, changes = None, self._document.control_changes
        if self not in changes:
            changes[self] = self.live_value

    def _form_by_position(self) -> Element | None:
        return self._form_from_parser() or next(filter(_is_form, self.ancestors()), None)

    def _form_from_parser(self) -> Element | None:
        """The form that misnested markup left open around this control, while both stay in one tree."""
        form, page = self._parsed_form, self._document._page
        if page is not None and self._source is not None and (source := page.form_pointers.get(self._source)):
            form = self._document.element_for(source)
        if form is None or self._has_left_parsed_form:
            return None
        return form if form.get_root_node() is self.get_root_node() else None

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name in ("form", "name", "type", "required"):
            self._forget_controls((self,), (self,))

    def _removed(self, old_parent: ParentNode) -> None:
        if self._form_from_parser() is None:
            self._will_change()
            self._has_left_parsed_form = True


class DisableableControl(Control):
    disabled = ReflectedFlag()

    @property
    def is_disabled(self) -> bool:
        """https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#concept-fe-disabled"""
        if self.attr("disabled") is not None:
            return True
        if not self._may_be_inside("fieldset"):
            return False
        child: ParentNode = self
        while (parent := child._parent) is not None:
            if parent._may_disable and parent._disables(child):
                return True
            child = parent
        return False

    def _is_barred(self) -> bool:
        """From constraint validation."""
        return self.is_disabled or any(each.local_name == "datalist" for each in self.ancestors())

    def has_state(self, name: str) -> bool:
        if name in ("disabled", "enabled"):
            return self.is_disabled == (name == "disabled")
        return super().has_state(name)


class SubmittableControl(DisableableControl):
    """`button`, `input`, `select` and `textarea`."""

    @property
    def will_validate(self) -> bool:
        return not self._is_barred()

    def has_state(self, name: str) -> bool:
        if name in ("valid", "invalid"):
            return self.will_validate and bool(self.validation_message) == (name == "invalid")
        if name in ("user-valid", "user-invalid"):
            return self.is_touched and self.live_value is not None and self.has_state(name.removeprefix("user-"))
        if name in ("required", "optional"):
            return self._is_required() == (name == "required")
        if name == "default" and self.is_submit_button:
            return (form := self.form) is not None and form.submit_buttons[0] is self
        return super().has_state(name)

    def _is_required(self) -> bool:
        return self.attr("required") is not None

    def _takes_focus(self) -> bool:
        return True

    def _direction_entries(self) -> Iterator[Entry]:
        if (name := self.attr("dirname")) is not None:
            # Chromium sends a `dir` of ltr or rtl in the letter case that it was written in.
            written = next(filter(None, (each.attr("dir") for each in self.inclusive_ancestors())), "")
            direction = self.direction
            yield Entry(name, written if ascii_lower(written) == direction else direction)


def _is_form(element: Element) -> bool:
    return element.local_name == "form" and element.is_html
