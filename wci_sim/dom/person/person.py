"""Whoever works the mouse and the keyboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element


class Person:
    """Someone at a page. A subclass can give the page time to react, and hold the person back."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def pause(self) -> None:
        """Runs between two movements of the hand, when a browser would get on with its tasks."""
        self.document.fix_up_focus()

    def before_working(self, element: Element, verb: str) -> None:
        """Runs before a key works on an element as `verb` would. Raise to stop it."""
