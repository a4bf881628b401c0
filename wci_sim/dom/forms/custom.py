"""What the DOM knows of custom elements. Their classes and callbacks belong to whoever defines them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from wci_sim.dom.element import Element
from wci_sim.dom.forms.control import Control, DisableableControl
from wci_sim.dom.forms.entries import Entry, File
from wci_sim.dom.forms.validity import Flag, Problems
from wci_sim.dom.observers import LiveState


class CustomControl(DisableableControl):
    """A form-associated custom element, with the members of its `ElementInternals`."""

    _form_value: str | File | tuple[Entry, ...] | None = None
    _flags: tuple[Flag, ...] = ()
    _message = ""

    @property
    def live_value(self) -> str | None:
        return self._form_value if isinstance(self._form_value, str) else None

    @property
    def will_validate(self) -> bool:
        return self.attr("readonly") is None and not self._is_barred()

    def set_form_value(self, value: str | File | Sequence[Entry] | None) -> None:
        """What its form sends for it: one value under its `name`, entries with names of their own, or nothing."""
        self._value_will_change()
        self._form_value = value if isinstance(value, str | File | None) else tuple(value)
        self.report_state(LiveState.VALUE)

    def set_validity(self, flags: Iterable[Flag], message: str = "") -> None:
        """Make it invalid for these reasons, such as `value_missing`, or valid with none."""
        self._will_change()
        self._flags, self._message = tuple(flags), message
        self.report_state(LiveState.VALIDITY)

    def has_state(self, name: str) -> bool:
        if name in ("valid", "invalid"):
            return self.will_validate and bool(self._flags) == (name == "invalid")
        return super().has_state(name)

    def _problems(self) -> Problems:
        return ((flag, self._message or "Must be valid.") for flag in self._flags)

    def entries(self, submitter: Control | None, charset: str) -> Iterator[Entry]:
        if isinstance(self._form_value, str | File):
            yield from [Entry(self.name, self._form_value)] if self.name else ()
        else:
            yield from self._form_value or ()

    def _reset(self) -> None:
        for observer in self._document.observers:
            observer.custom_control_reset(self)


def upgrade(element: Element, *, is_form_associated: bool = False) -> None:
    """Mark a custom element as defined. One that is form-associated becomes a `CustomControl`."""
    element._will_change()
    element.is_upgraded = True
    if is_form_associated:
        element.__class__ = CustomControl
        element._document.custom_control_tags |= {element.local_name}
        element._forget_controls((element,), (element,))
    element.report_state(LiveState.DEFINED)


def set_custom_states(element: Element, states: Iterable[str]) -> None:
    """The names that `:state()` matches."""
    element._will_change()
    element.custom_states = frozenset(states)
    element.report_state(LiveState.DEFINED)
