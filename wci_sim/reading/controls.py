"""What a control shows that its attributes do not say."""

from __future__ import annotations

from typing import NamedTuple

from wci_sim.dom import Control, Element, OptionElement, SelectElement
from wci_sim.semantics.states import is_partly_checked
from wci_sim.spec.live_state import control_state
from wci_sim.spec.wire import State


class Option(NamedTuple):
    value: str
    label: str
    group: str | None
    is_selected: bool
    is_disabled: bool
    hidden: str | None

    @classmethod
    def of(cls, option: OptionElement) -> Option:
        group = option.parent_element
        label = group.attr("label") if group is not None and group.local_name == "optgroup" else None
        return cls(option.value, option.label, label, option.selected, option.is_disabled, option.attr("hidden"))


class ControlState(NamedTuple):
    held: State
    """Its value, checkedness or files."""
    is_disabled: bool
    options: tuple[Option, ...]

    @classmethod
    def of(cls, element: Element) -> ControlState | None:
        if not isinstance(element, Control):
            return None
        options = tuple(map(Option.of, element.options)) if isinstance(element, SelectElement) else ()
        held = control_state(element)
        return cls(held | {"indeterminate": True} if is_partly_checked(element) else held, element.is_disabled, options)
