"""Whoever works the mouse and the keyboard."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from wci_sim.dom.frames import FrameElement

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.forms.input import InputElement
    from wci_sim.dom.forms.text_control import TextControl


class Person:
    """Someone at a page, while a `with` lasts. A subclass can give the page time to react, and set limits."""

    file_chooser: InputElement | None = None
    """The file input that a click has asked files for."""
    request_count = 0
    """How many requests and socket messages the page's scripts have sent meanwhile."""
    follows_focus = True
    """Whether they type into the field to which the page hands the focus on."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def __enter__(self) -> Self:
        self._earlier, self.document.person = self.document.person, self
        return self

    def __exit__(self, *exception: object) -> None:
        self.document.person = self._earlier

    def pause(self) -> None:
        """Runs between two movements of the hand, when a browser would get on with its tasks."""
        self.document.fix_up_focus()

    def wait(self, seconds: float, condition: Callable[[], bool] | None = None) -> None:
        """Let the page do what falls due in that time, for as long as the condition holds."""

    def type_into(self, field: TextControl, text: str) -> None:
        from wci_sim.dom.person.typing import type_in_runs

        type_in_runs(self, field, text)

    def before_working(self, element: Element, verb: str) -> None:
        """Runs before a key or a listener works on an element as `verb` would. Raise to stop it."""

    @property
    def focused_element(self) -> Element | None:
        """Where keys go, which may be in another frame."""
        element = self.document.top_document.focused_element
        while isinstance(element, FrameElement) and (inner := element.content_document) is not None:
            element = inner.focused_element or inner.body
        return element

    def move_focus(self, target: Element | None, place: Element) -> None:
        """With no target, nothing has the focus, and Tab will set out from `place`."""
        document = place.owner_document
        if target is None and (frame := document.frame_element) is not None:
            frame.owner_document.focus_state.move_to(frame)
        document.focus_state.move_to(target)
        document.focus_state.starting_point = place
