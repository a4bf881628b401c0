"""Controls that do something when pressed."""

from __future__ import annotations

from collections.abc import Iterator

from wci_sim.dom.attributes import ReflectedFlag, ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.forms.control import Control, SubmittableControl
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.interactive import DialogElement
from wci_sim.dom.text import ascii_lower

_ROLES = ("submit", "reset", "button")
_POPOVER_ACTIONS = {"show": True, "hide": False}
_POPOVER_COMMANDS = {"show-popover": True, "hide-popover": False, "toggle-popover": None}


class PressableControl(SubmittableControl):
    """A button, or an input that may be one."""

    form_no_validate = ReflectedFlag()

    @property
    def is_submit_button(self) -> bool:
        return self._role() == "submit"

    @property
    def is_reset_button(self) -> bool:
        return self._role() == "reset"

    @property
    def commanded_element(self) -> Element | None:
        """The popover or dialog that pressing this opens or closes."""
        name = self.attr("popovertarget")
        return self.element_by_id(name) if name and self._role() else None

    def _role(self) -> str | None:
        """`submit`, `reset` or `button`; None for an input that is no button."""
        raise NotImplementedError

    def _handles_press(self, target: Element) -> bool:
        may_command = self.attr("commandfor") or self.attr("popovertarget")
        return bool(self._ends_click() or (may_command and self.commanded_element)) and not self.is_disabled

    def _ends_click(self) -> bool:
        return self._role() in ("submit", "reset") and self.form is not None

    def _activate(self) -> None:
        role = self._role()
        if role == "submit" and (form := self.form) is not None:
            form.request_submit(self)
        elif role == "reset" and (form := self.form) is not None:
            form.reset()
        elif (element := self.commanded_element) is not None:
            self._command(element)

    def _command(self, element: Element) -> None:
        element.toggle_popover(_POPOVER_ACTIONS.get(ascii_lower(self.attr("popovertargetaction") or "")), self)


class ButtonElement(PressableControl):
    value = ReflectedText()

    @property
    def type(self) -> str:
        return self._role()

    @type.setter
    def type(self, name: str) -> None:
        self.set_attribute("type", name)

    @property
    def will_validate(self) -> bool:
        return self.is_submit_button and super().will_validate

    @property
    def commanded_element(self) -> Element | None:
        if self.attr("commandfor") is None and self.attr("command") is None:
            return super().commanded_element
        if ascii_lower(self.attr("type") or "") != "button" and self.form is not None:
            return None
        name = self.attr("commandfor")
        return self.element_by_id(name) if name else super().commanded_element

    def _role(self) -> str:
        written = self.attr("type") or ""
        if written in _ROLES or (written := ascii_lower(written)) in _ROLES:
            return written
        is_for_something_else = self.attr("commandfor") is not None or self.attr("command") is not None
        return "button" if is_for_something_else else "submit"

    def _is_required(self) -> bool:
        return False

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        if submitter is self and self.name:
            yield Entry(self.name, self.value)

    def _command(self, element: Element) -> None:
        """https://html.spec.whatwg.org/multipage/form-elements.html#attr-button-command"""
        command = ascii_lower(self.attr("command") or "")
        if not self.attr("commandfor"):
            super()._command(element)
        elif command in _POPOVER_COMMANDS:
            element.toggle_popover(_POPOVER_COMMANDS[command], self)
        elif isinstance(element, DialogElement):
            if command == "show-modal" and not element.open:
                element.show_modal()
            elif command in ("close", "request-close"):
                (element.close if command == "close" else element.request_close)(self.attr("value"))
