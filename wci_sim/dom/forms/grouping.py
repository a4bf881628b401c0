"""The parts of a form that hold no value to send: fieldset, label, output and object."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom.activation import is_shielded
from wci_sim.dom.attributes import ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.forms.association import controls_in
from wci_sim.dom.forms.control import Control, DisableableControl
from wci_sim.dom.node import Node
from wci_sim.dom.observers import LiveState
from wci_sim.dom.search import Search

if TYPE_CHECKING:
    from wci_sim.dom.forms.form import FormElement

_LABELABLE = Search.for_tags("button", "input", "meter", "output", "progress", "select", "textarea")


class FieldSetElement(DisableableControl):
    type = "fieldset"
    _may_disable = True

    @property
    def elements(self) -> list[Control]:
        return controls_in(self)[1:]

    @property
    def is_focusable(self) -> bool:
        """In Chromium, being disabled takes the focus only from what is inside."""
        return self.wants_focus and self._is_reachable()

    def has_state(self, name: str) -> bool:
        if name in ("valid", "invalid"):
            return any(control.validation_message for control in self.elements) == (name == "invalid")
        return super().has_state(name)

    def _disables(self, child: Node) -> bool:
        return self.attr("disabled") is not None and child is not self.first_child_named("legend")


class LabelElement(Element):
    html_for = ReflectedText("for")

    @property
    def control(self) -> Element | None:
        name = self.attr("for")
        labelable = self._document.with_custom_controls(_LABELABLE)
        candidates = labelable.each(self) if name is None else labelable.among(filter(None, [self.element_by_id(name)]))
        return next((each for each in candidates if each.has_box_of_its_own), None)

    @property
    def form(self) -> FormElement | None:
        control = self.control
        return control.form if isinstance(control, Control) else None

    def handles_click(self, target: Element) -> bool:
        control = self.control
        return control is not None and not control.flat_contains(target) and not is_shielded(target, self)

    def _passes_click_to(self) -> Element | None:
        return self.control

    def focus(self) -> None:
        if self.is_focusable:
            super().focus()
        elif (control := self.control) is not None:
            control.focus()


class OutputElement(Control):
    type = "output"
    _default_value: str | None = None

    @property
    def value(self) -> str:
        return self.text_content

    @value.setter
    def value(self, value: str) -> None:
        self._value_will_change()
        self._default_value = self.default_value
        self.text_content = str(value)
        self.report_state(LiveState.VALUE)

    @property
    def default_value(self) -> str:
        return self.text_content if self._default_value is None else self._default_value

    @property
    def live_value(self) -> str:
        return self.value

    def _reset(self) -> None:
        if self._default_value is not None:
            self.value = self._default_value
            self._default_value = None


class ObjectElement(Control):
    """Listed in `form.elements`, and nothing more: plug-ins do not run."""

    def _presses_ancestors(self) -> bool:
        return False
