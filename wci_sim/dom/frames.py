"""Elements that hold a page of their own. A session loads it: https://html.spec.whatwg.org/#the-iframe-element"""

from __future__ import annotations

import re
from itertools import chain, count
from typing import TYPE_CHECKING

from wci_sim.dom import urls
from wci_sim.dom.attributes import ReflectedText
from wci_sim.dom.element import Element
from wci_sim.dom.text import ASCII_WHITESPACE, ascii_lower, split_tokens

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.parent import ParentNode

BLANK, SRCDOC = "about:blank", "about:srcdoc"
_LONGEST_LABEL = 24


class FrameElement(Element):
    """An `iframe`, or a `frame` of a frameset."""

    name = ReflectedText()

    content_document: Document | None = None
    """The page in it, once a session has loaded one."""
    failure: str | None = None
    """Why its page could not be loaded."""
    label = ""
    """What the ids of its nodes begin with. It is unique in its page, and stays the same."""
    needs_load = True

    @property
    def source_url(self) -> str:
        """What its attributes ask it to show."""
        if self.local_name == "iframe" and self.has_attribute("srcdoc"):
            return SRCDOC
        address = (self.attr("src") or "").strip(ASCII_WHITESPACE)
        url = self._document.resolve_url(address) if address else None
        return BLANK if url is None or url.startswith(("about:", "javascript:")) else url

    def begin_load(self) -> None:
        self._will_change()
        self.needs_load = False

    def show(self, document: Document) -> None:
        self._will_change()
        self.content_document, self.failure, document.frame_element = document, None, self
        self._take_label()

    def fail(self, reason: str) -> None:
        self._will_change()
        self.failure = reason
        self._take_label()
        self.fire("load")  # A browser would have loaded its error page.

    def _take_label(self) -> None:
        self._document.has_frames = True
        if not self.label:
            stem = "-".join(re.findall(r"\w+", self.name or self.id))[:_LONGEST_LABEL] or "frame"
            taken = {each.label for each in self._document.frame_elements}
            numbered = (f"{stem}-{number}" for number in count(2))
            self.label = next(each for each in chain([stem], numbered) if each not in taken)

    def _attribute_changed(self, name: str, old: str | None) -> None:
        if name == "srcdoc" or (name == "src" and not self.has_attribute("srcdoc")):
            self.needs_load = self._document.has_frame_changes = True

    def _losing_focus(self) -> None:
        if self.content_document is not None:
            self.content_document.focus_state.move_to(None)

    def _inserted(self, new_parent: ParentNode) -> None:
        self._document.has_frame_changes = True

    def _removed(self, old_parent: ParentNode) -> None:
        self._will_change()
        self.content_document, self.failure, self.label = None, None, ""
        self.needs_load = self._document.has_frame_changes = True


def sandbox_allows(document: Document, feature: str) -> bool:
    """Whether the `sandbox` of each frame around a page leaves it a feature such as `scripts`."""
    while (frame := document.frame_element) is not None:
        sandbox, document = frame.attr("sandbox"), frame.owner_document
        tokens = split_tokens(ascii_lower(sandbox or ""))
        if sandbox is not None and not any(token.startswith(f"allow-{feature}") for token in tokens):
            return False
    return True


def origin_of(document: Document) -> str:
    """As scripts know it. That of a sandbox, a `data:` URL or a failed load is `null`, and the same as no other."""
    frame = document.frame_element
    is_opaque = frame is not None and (frame.failure or document.url.startswith("data:"))
    return urls.origin(document.effective_url) if sandbox_allows(document, "same-origin") and not is_opaque else "null"


def may_look_into(document: Document, other: Document) -> bool:
    """Whether scripts take the two pages to be of one origin."""
    return document is other or origin_of(document) == origin_of(other) != "null"
